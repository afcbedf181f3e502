// The view from above, rendered backwards so that it has no gaps. Each pixel's ray is followed to the surface: take
// the ray's point at the depth found so far, look it up in the frame, and take the depth of the surface seen there.
#include "render.h"

#include <math.h>

#include "isa.h"
#include "lens.h"

typedef struct {
    int32_t top_left;  // of the four pixels round a position in the frame
    float weights[4];
} footing;

static int look_up(const wp_frame *frame, float x, float y, footing *found) {
    LENS_TERMS(float, frame, x, y);
    float u = frame->fx * (x * radial + shift_x) + frame->cx, v = frame->fy * (y * radial + shift_y) + frame->cy;
    if (!(square < WIDEST_RAY && u >= 0 && v >= 0 && u < frame->width - 1 && v < frame->height - 1)) return 0;
    float right = u - (int32_t)u, below = v - (int32_t)v;
    *found = (footing){(int32_t)v * frame->width + (int32_t)u,
                       {(1 - right) * (1 - below), right * (1 - below), (1 - right) * below, right * below}};
    return 1;
}

static void render_pixel(const render_job *job, int32_t row, int32_t column) {
    const wp_frame *frame = job->frame;
    const wp_view *view = job->view;
    const int32_t steps[4] = {0, 1, frame->width, frame->width + 1};
    float ground[3], ray[3], depth = 0, result = NAN;
    for (int i = 0; i < 3; i++) {
        ground[i] = view->corner[i] + row * view->along[i] + column * view->across[i];
        ray[i] = (ground[i] - job->eye[i]) * (1 / view->altitude);
    }
    footing at = {0};
    for (int32_t round = 0; round < view->rounds; round++) {
        float nearness = 1 / (ground[2] + depth * ray[2]);
        float x = (ground[0] + depth * ray[0]) * nearness, y = (ground[1] + depth * ray[1]) * nearness;
        if (!(nearness > 0 && look_up(frame, x, y, &at))) at = (footing){0};
        float sum = 0, cover = 0;
        for (int i = 0; i < 4; i++) {
            float z = frame->depth[at.top_left + steps[i]];
            if (z > 0 && z < FARTHEST) sum += at.weights[i] * z, cover += at.weights[i];
        }
        result = NAN;
        if (cover < LEAST_COVER) continue;
        result = sum / cover * (view->down[0] * x + view->down[1] * y + view->down[2]) - job->ground;
        if (result > -DEEPEST && result < DEEPEST) depth = result;
    }
    int32_t pixel = row * view->size + column;
    job->depth_out[pixel] = result;
    for (int channel = 0; job->color && channel < 3; channel++) {
        float sum = 0.5f;
        for (int i = 0; i < 4; i++) sum += at.weights[i] * job->color[3 * (at.top_left + steps[i]) + channel];
        job->color_out[3 * pixel + channel] = (uint8_t)sum;
    }
}

void wp_render(const wp_frame *frame, const wp_view *view, const uint8_t *color, float *depth_out, uint8_t *color_out) {
    render_job job = {frame, view, color, depth_out, color_out, {0}, 0};
    for (int i = 0; i < 3; i++) {
        float centre = view->corner[i] + (view->size - 1) * 0.5f * (view->across[i] + view->along[i]);
        job.eye[i] = centre - view->altitude * view->down[i];
        job.ground += view->down[i] * centre;
    }
    for (int32_t row = 0; row < view->size; row++) {
        int32_t column = 0;
#if defined(__x86_64__)
        if (wp_isa_in_use() == WP_AVX512) column = wp_render_row_avx512(&job, row);
        if (wp_isa_in_use() == WP_AVX2) column = wp_render_row_avx2(&job, row);
#endif
        for (; column < view->size; column++) render_pixel(&job, row, column);
    }
}
