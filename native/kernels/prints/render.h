#pragma once

#include "level.h"

// Beyond this squared tangent (50 degrees off the axis) a lens polynomial may fold back into the frame.
#define WIDEST_RAY 1.4f
// Farther than this, in millimetres, is no measurement; it also keeps infinity out of the sums.
#define FARTHEST 1e5f
// A pixel needs this much of its interpolation weight on measured depths.
#define LEAST_COVER 0.25f
// A ray is followed no farther from the ground than this.
#define DEEPEST 60.0f

typedef struct {
    const wp_frame *frame;
    const wp_view *view;
    const uint8_t *color;
    float *depth_out;
    uint8_t *color_out;
    float eye[3];  // the view's camera
    float ground;  // down . point, for any point on the ground
} render_job;

// Each renders the start of a row, in whole vectors, and returns how many pixels it did.
int32_t wp_render_row_avx2(const render_job *job, int32_t row);
int32_t wp_render_row_avx512(const render_job *job, int32_t row);
