// OpenCV's lens model, for floats and for vectors of them alike.
#pragma once

// Where the lens of `frame` moves the ray (x, y, 1): to (x * radial + shift_x, y * radial + shift_y).
#define LENS_TERMS(type, frame, x, y)                                                         \
    type square = x * x + y * y;                                                              \
    type radial = 1 + square * ((frame)->k1 + square * ((frame)->k2 + square * (frame)->k3)); \
    type shift_x = 2 * (frame)->p1 * x * y + (frame)->p2 * (square + 2 * x * x);              \
    type shift_y = 2 * (frame)->p2 * x * y + (frame)->p1 * (square + 2 * y * y)
