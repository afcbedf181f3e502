#include "search_forms.h"

#if defined(__aarch64__)
#include <arm_neon.h>

// A lane is a query. Rows are made signed by flipping their top bit, so the offsets are not needed.
static inline int32x4_t add_products(int32x4_t sums, int8x16_t row, int8x16_t queries) {
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, row, queries);
#else
    return vpadalq_s16(sums, vpaddq_s16(vmull_s8(vget_low_s8(row), vget_low_s8(queries)), vmull_high_s8(row, queries)));
#endif
}

// Sixteen registers hold the products of one row with the tile's 64 queries.
void wp_search_neon(const int8_t *tile, const int32_t *offsets, size_t dims, const uint8_t *rows, int32_t count,
                    int32_t *best) {
    (void)offsets;
    for (int q = 0; q < 16; q++) vst1q_s32(best + 4 * q, vdupq_n_s32(INT32_MIN));
    for (int32_t row = 0; row < count; row++) {
        int32x4_t sums[16];
        for (int q = 0; q < 16; q++) sums[q] = vdupq_n_s32(0);
        for (size_t d = 0; d < dims; d += 4) {
            int8x16_t values = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(rows + row * dims + d))) ^ vdupq_n_s8(INT8_MIN);
            for (int q = 0; q < 16; q++)
                sums[q] = add_products(sums[q], values, vld1q_s8(tile + d * WP_SEARCH_TILE + 16 * q));
        }
        for (int q = 0; q < 16; q++) {
            int32x4_t packed = vorrq_s32(vshlq_n_s32(sums[q], WP_SEARCH_ROW_BITS), vdupq_n_s32(row));
            vst1q_s32(best + 4 * q, vmaxq_s32(vld1q_s32(best + 4 * q), packed));
        }
    }
}
#endif
