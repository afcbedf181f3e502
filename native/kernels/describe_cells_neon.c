#include "describe_cells.h"

#if defined(__aarch64__)
// A lane is one dimension. Sixteen registers hold one descriptor. Cells are below 128, so they pass as signed.
void wp_project_neon(const uint8_t *const first[BATCH], size_t pitch, const int8_t *weights, const float *scales,
                     uint8_t descriptors[BATCH][DIMS]) {
    for (int b = 0; b < BATCH; b++) {
        int32x4_t sums[16] = {{0}};
        for (size_t i = 0; i < RAW; i += 4) {
            int8x16_t values = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(first[b] + i / RUN * pitch + i % RUN)));
            for (int v = 0; v < 16; v++) sums[v] = add_products_neon(sums[v], values, vld1q_s8(weights + i * DIMS + 16 * v));
        }
        int32_t stored[DIMS];
        for (int v = 0; v < 16; v++) vst1q_s32(stored + 4 * v, sums[v]);
        normalise(stored, scales, descriptors[b]);
    }
}
#endif
