// Levelling a depth frame: the ground's plane, and the view from straight above it. Lengths are in millimetres.
#pragma once

#include <stdint.h>

// A depth frame and its camera, with OpenCV's lens model. A depth that is not a positive number is a hole.
typedef struct {
    const float *depth;
    int32_t width, height;  // at least 2 each
    float fx, fy, cx, cy;
    float k1, k2, p1, p2, k3;
} wp_frame;

// A square picture taken by a camera `altitude` above the ground, in the coordinates of the frame's camera.
typedef struct {
    float corner[3];            // the ground under the top left pixel
    float across[3], along[3];  // from one pixel's ground to the next, in a row and in a column
    float down[3];              // the ground's unit normal
    float altitude;
    int32_t size;
    int32_t rounds;  // of following each ray to the surface; one ignores parallax
} wp_view;

// Undistorts `count` pixel positions (u, v) with their depths (u, v, z) into points (x, y, z), in place.
void wp_back_project(const wp_frame *frame, float *points, int32_t count);

// The inverse of wp_back_project.
void wp_project(const wp_frame *frame, float *points, int32_t count);

// Fits the plane that most points lie on: plane[0..2] . point = plane[3] > 0. `points` holds `count` x, then y, then z,
// then weights. `tolerance` is how rough the ground may be. Returns the share of the weight on the plane, 0 for none.
float wp_fit_ground(const float *points, int32_t count, float tolerance, float *plane);

// Renders how far the surface lies below the ground, NaN where the frame does not show it. With `color` (RGB,
// registered to the frame) it also renders `color_out`; both may be null.
void wp_render(const wp_frame *frame, const wp_view *view, const uint8_t *color, float *depth_out, uint8_t *color_out);
