// The forms differ in how they project a batch of descriptors, and share the rest.
#pragma once

#include <math.h>

#include "byte_products.h"
#include "descriptors.h"
#include "forms.h"

enum { DIMS = WP_DESCRIPTOR_DIMS, RUN = WP_CELLS_ACROSS * WP_ORIENTATIONS, RAW = WP_CELLS_ACROSS * RUN, BATCH = 4 };

// Value i of a descriptor lies at first[i / RUN * pitch + i % RUN].
typedef void wp_project_form(const uint8_t *const first[BATCH], size_t pitch, const int8_t *weights, const float *scales,
                             uint8_t descriptors[BATCH][DIMS]);

wp_project_form wp_project_avx2, wp_project_avx512, wp_project_neon;

WP_LOOPS normalise(const int32_t *sums, const float *scales, uint8_t *restrict descriptor) {
    float values[DIMS], squares[16];
    for (int d = 0; d < DIMS; d++) values[d] = (float)sums[d] * scales[d];
#pragma GCC unroll 1
    for (int i = 0; i < 16; i++)
        squares[i] = values[i] * values[i] + values[i + 16] * values[i + 16] + values[i + 32] * values[i + 32] +
                     values[i + 48] * values[i + 48];
    float total = 1e-9f;  // so a blank patch resembles nothing
    for (int i = 0; i < 4; i++) total += squares[i] + squares[i + 4] + squares[i + 8] + squares[i + 12];
    float scale = WP_DESCRIPTOR_LENGTH / sqrtf(total);
    for (int d = 0; d < DIMS; d++) {
        int32_t value = (int32_t)(values[d] * scale + 128.5f);
        value = value > 128 - 63 ? value : 128 - 63;
        descriptor[d] = (uint8_t)(value < 128 + 63 ? value : 128 + 63);
    }
}
