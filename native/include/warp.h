// Resampling a picture through a warp that is a sum of separable terms.
#pragma once

#include <stdint.h>

enum { WP_WARP_PROFILES = 13, WP_WARP_MAX_WIDTH = 1024 };

// warped[y][x] is `image` at the position whose coordinate c (0 across, 1 down) is the sum over p of
// factors[c][y][p] * profiles[p][x]. Bilinear; a position outside takes the nearest edge. `image` is at least 2 x 2.
void wp_warp(const uint8_t *image, int image_width, int image_height, const float *factors, const float *profiles,
             int width, int height, uint8_t *warped);
