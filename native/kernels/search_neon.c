#include "search_forms.h"

#if defined(__aarch64__)
// A lane is a query. Sixteen registers hold the products of one row with the tile's 64 queries.
// Rows are made signed by flipping their top bit, so the offsets are not needed.
void wp_search_neon(const int8_t *tile, const int32_t *offsets, const uint8_t *rows, int32_t count,
                    int32_t *best) {
    (void)offsets;
    for (int q = 0; q < 16; q++) vst1q_s32(best + 4 * q, vdupq_n_s32(INT32_MIN));
    for (int32_t row = 0; row < count; row++) {
        int32x4_t sums[16];
        for (int q = 0; q < 16; q++) sums[q] = vdupq_n_s32(0);
        for (size_t d = 0; d < DIMS; d += 4) {
            int8x16_t values = vreinterpretq_s8_s32(vdupq_n_s32(four_bytes(rows + row * DIMS + d))) ^ vdupq_n_s8(INT8_MIN);
            for (int q = 0; q < 16; q++)
                sums[q] = add_products_neon(sums[q], values, vld1q_s8(tile + d * WP_SEARCH_TILE + 16 * q));
        }
        for (int q = 0; q < 16; q++) {
            int32x4_t packed = vorrq_s32(vshlq_n_s32(sums[q], WP_SEARCH_ROW_BITS), vdupq_n_s32(row));
            vst1q_s32(best + 4 * q, vmaxq_s32(vld1q_s32(best + 4 * q), packed));
        }
    }
}
#endif
