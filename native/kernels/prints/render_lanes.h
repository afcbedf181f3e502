// render.c's render_pixel, for LANES neighbours in a row at once. Lanes outside the frame read its first pixels, with
// no weight.
#include <math.h>
#include <string.h>

#include "lens.h"
#include "render.h"

typedef struct {
    ints top_left;
    floats weights[4];
} footings;

TARGET static inline footings look_up(const wp_frame *frame, floats x, floats y, ints in_front) {
    LENS_TERMS(floats, frame, x, y);
    floats u = frame->fx * (x * radial + shift_x) + frame->cx, v = frame->fy * (y * radial + shift_y) + frame->cy;
    ints inside = in_front & (square < WIDEST_RAY) & (u >= 0) & (v >= 0) & (u < (float)(frame->width - 1)) &
                  (v < (float)(frame->height - 1));
    u = where(inside, u), v = where(inside, v);
    floats right = u - to_floats(to_ints(u)), below = v - to_floats(to_ints(v));
    return (footings){
        to_ints(v) * frame->width + to_ints(u),
        {where(inside, (1 - right) * (1 - below)), right * (1 - below), (1 - right) * below, right * below}};
}

TARGET static inline void render_color(const render_job *job, const footings *at, uint8_t *out) {
    // Eight bytes are read for two pixels' six: the lower two's from two bytes before, so as to stay inside the
    // picture.
    ints bytes[4], rgb = {0};
    gather_pairs(job->color, 3 * at->top_left, bytes);
    gather_pairs(job->color, 3 * (at->top_left + job->frame->width) - 2, bytes + 2);
    static const int first_byte[4] = {0, 3, 10, 13};
    for (int channel = 0; channel < 3; channel++) {
        floats sum = spread(0.5f);
        for (int i = 0; i < 4; i++) {
            int byte = first_byte[i] + channel;
            sum += at->weights[i] * to_floats((bytes[byte / 4] >> 8 * (byte % 4)) & 255);
        }
        rgb |= to_ints(sum) << 8 * channel;
    }
    int32_t pixels[LANES];
    *(ints *)pixels = rgb;
    for (int lane = 0; lane < LANES - 1; lane++) memcpy(out + 3 * lane, pixels + lane, 4);
    memcpy(out + 3 * (LANES - 1), pixels + LANES - 1, 3);
}

TARGET int32_t FORM(wp_render_row)(const render_job *job, int32_t row) {
    const wp_frame frame = *job->frame;
    const wp_view view = *job->view;
    floats lanes = {0};
    for (int lane = 0; lane < LANES; lane++) lanes[lane] = (float)lane;
    if (view.size < LANES) return 0;
    for (int32_t next = 0; next < view.size; next += LANES) {
        int32_t column = next + LANES > view.size ? view.size - LANES : next;  // the last vector overlaps
        floats ground[3], ray[3], depth = {0}, result = spread(NAN);
        for (int i = 0; i < 3; i++) {
            ground[i] = view.corner[i] + row * view.along[i] + (lanes + (float)column) * view.across[i];
            ray[i] = (ground[i] - job->eye[i]) * (1 / view.altitude);
        }
        footings at = {0};
        for (int32_t round = 0; round < view.rounds; round++) {
            floats nearness = 1 / (ground[2] + depth * ray[2]);
            floats x = (ground[0] + depth * ray[0]) * nearness, y = (ground[1] + depth * ray[1]) * nearness;
            at = look_up(&frame, x, y, nearness > 0);
            floats sum = {0}, cover = {0};
            ints corners[4];
            gather_pairs(frame.depth, 4 * at.top_left, corners);
            gather_pairs(frame.depth + frame.width, 4 * at.top_left, corners + 2);
            for (int i = 0; i < 4; i++) {
                floats z = (floats)corners[i];
                ints measured = (z > 0) & (z < FARTHEST);
                sum += where(measured, at.weights[i] * z), cover += where(measured, at.weights[i]);
            }
            result = sum / cover * (view.down[0] * x + view.down[1] * y + view.down[2]) - job->ground;
            result = choose(cover < LEAST_COVER, spread(NAN), result);
            depth = choose((result > -DEEPEST) & (result < DEEPEST), result, depth);
        }
        int32_t pixel = row * view.size + column;
        *(floats *)(job->depth_out + pixel) = result;
        if (job->color) render_color(job, &at, job->color_out + 3 * pixel);
    }
    return view.size;
}
