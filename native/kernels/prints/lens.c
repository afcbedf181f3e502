#include "lens.h"

#include "level.h"

enum { UNDISTORT_ROUNDS = 6 };

void wp_back_project(const wp_frame *frame, float *points, int32_t count) {
    int distorted = frame->k1 != 0 || frame->k2 != 0 || frame->k3 != 0 || frame->p1 != 0 || frame->p2 != 0;
    for (float *point = points; point < points + 3 * (int64_t)count; point += 3) {
        float seen_x = (point[0] - frame->cx) / frame->fx, seen_y = (point[1] - frame->cy) / frame->fy;
        float x = seen_x, y = seen_y;
        for (int round = 0; distorted && round < UNDISTORT_ROUNDS; round++) {
            LENS_TERMS(float, frame, x, y);
            x = (seen_x - shift_x) / radial;
            y = (seen_y - shift_y) / radial;
        }
        point[0] = x * point[2];
        point[1] = y * point[2];
    }
}

void wp_project(const wp_frame *frame, float *points, int32_t count) {
    for (float *point = points; point < points + 3 * (int64_t)count; point += 3) {
        float x = point[0] / point[2], y = point[1] / point[2];
        LENS_TERMS(float, frame, x, y);
        point[0] = frame->fx * (x * radial + shift_x) + frame->cx;
        point[1] = frame->fy * (y * radial + shift_y) + frame->cy;
    }
}
