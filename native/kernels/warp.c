#include "warp.h"

#include <stddef.h>
#include <string.h>

#include "forms.h"

// One coordinate along a row, in 256ths of a pixel, kept short of the last pixel so that it has a neighbour.
WP_LOOPS positions(const float *restrict factors, const float *restrict profiles, int width, int pixels,
                   int32_t *restrict fixed) {
    float last = (float)(256 * (pixels - 1) - 1);
    for (int x = 0; x < width; x++) {
        float position = 0;
#pragma GCC unroll 16
        for (int p = 0; p < WP_WARP_PROFILES; p++) position += factors[p] * profiles[p * width + x];
        position = position > 0 ? 256 * position + 0.5f : 0;
        fixed[x] = (int32_t)(position < last ? position : last);
    }
}

WP_LOOPS warp(const uint8_t *image, int image_width, int image_height, const float *factors, const float *profiles,
              int width, int height, uint8_t *warped) {
    int32_t across[WP_WARP_MAX_WIDTH], down[WP_WARP_MAX_WIDTH], offsets[WP_WARP_MAX_WIDTH];
    uint8_t upper[WP_WARP_MAX_WIDTH][2], lower[WP_WARP_MAX_WIDTH][2];
    for (int y = 0; y < height; y++, warped += width) {
        positions(factors + y * WP_WARP_PROFILES, profiles, width, image_width, across);
        positions(factors + (height + y) * WP_WARP_PROFILES, profiles, width, image_height, down);
        for (int x = 0; x < width; x++) offsets[x] = (down[x] >> 8) * image_width + (across[x] >> 8);
        for (int x = 0; x < width; x++) {
            memcpy(upper[x], image + offsets[x], 2);
            memcpy(lower[x], image + offsets[x] + image_width, 2);
        }
        for (int x = 0; x < width; x++) {
            int32_t right = across[x] & 255, below = down[x] & 255;
            int32_t top = upper[x][0] * 256 + (upper[x][1] - upper[x][0]) * right;
            int32_t bottom = lower[x][0] * 256 + (lower[x][1] - lower[x][0]) * right;
            warped[x] = (uint8_t)((top * 256 + (bottom - top) * below + 32768) >> 16);
        }
    }
}

WP_IN_EVERY_FORM(wp_warp, warp,
                 (const uint8_t *image, int image_width, int image_height, const float *factors, const float *profiles,
                  int width, int height, uint8_t *warped),
                 (image, image_width, image_height, factors, profiles, width, height, warped))
