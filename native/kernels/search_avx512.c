#include "search_forms.h"

#if defined(__x86_64__)
// A lane is a query. Sixteen registers hold the products of 4 rows with the tile's 64 queries.
WP_TARGET_AVX512 void wp_search_avx512(const int8_t *tile, const int32_t *offsets, const uint8_t *rows,
                                       int32_t count, int32_t *best) {
    __m512i top[4];
    for (int q = 0; q < 4; q++) top[q] = _mm512_set1_epi32(INT32_MIN);
    for (int32_t first = 0; first < count; first += 4) {
        __m512i sums[4][4];
        const uint8_t *row[4];
        for (int r = 0; r < 4; r++) {
            row[r] = rows + row_or_last(first + r, count) * DIMS;
            __builtin_prefetch((const void *)((uintptr_t)row[r] + 32 * DIMS));
            for (int q = 0; q < 4; q++) sums[r][q] = _mm512_loadu_si512(offsets + 16 * q);
        }
        for (size_t d = 0; d < DIMS; d += 4) {
            __m512i queries[4];
            for (int q = 0; q < 4; q++) queries[q] = _mm512_loadu_si512(tile + d * WP_SEARCH_TILE + 64 * q);
            for (int r = 0; r < 4; r++) {
                __m512i values = _mm512_set1_epi32(four_bytes(row[r] + d));
                for (int q = 0; q < 4; q++) sums[r][q] = add_products_avx512(sums[r][q], values, queries[q]);
            }
        }
        for (int r = 0; r < 4; r++) {
            __m512i number = _mm512_set1_epi32(row_or_last(first + r, count));
            for (int q = 0; q < 4; q++)
                top[q] = _mm512_max_epi32(top[q], _mm512_slli_epi32(sums[r][q], WP_SEARCH_ROW_BITS) | number);
        }
    }
    for (int q = 0; q < 4; q++) _mm512_storeu_si512(best + 16 * q, top[q]);
}

WP_TARGET_AVX512 uint64_t wp_search_peak_avx512(uint64_t rounds) {
    __m512i sums[12], ones = _mm512_set1_epi8(1);
    for (int s = 0; s < 12; s++) sums[s] = _mm512_set1_epi32(s);
    for (uint64_t round = 0; round < rounds; round++)
        for (int s = 0; s < 12; s++) sums[s] = add_products_avx512(sums[s], ones, ones);
    for (int s = 0; s < 12; s++) __asm__ volatile("" : : "v"(sums[s]));
    return rounds * 12 * 64;
}
#endif
