#include "search_forms.h"

#if defined(__x86_64__)
// A lane is a query. Eight registers hold the products of 4 rows with 16 of the tile's queries.
WP_TARGET_AVX2 void wp_search_avx2(const int8_t *tile, const int32_t *offsets, const uint8_t *rows,
                                   int32_t count, int32_t *best) {
    for (size_t part = 0; part < WP_SEARCH_TILE; part += 16) {
        __m256i top[2] = {_mm256_set1_epi32(INT32_MIN), _mm256_set1_epi32(INT32_MIN)};
        for (int32_t first = 0; first < count; first += 4) {
            __m256i sums[4][2];
            const uint8_t *row[4];
            for (int r = 0; r < 4; r++) {
                row[r] = rows + row_or_last(first + r, count) * DIMS;
            __builtin_prefetch((const void *)((uintptr_t)row[r] + 32 * DIMS));
                for (int q = 0; q < 2; q++) sums[r][q] = _mm256_loadu_si256((const void *)(offsets + part + 8 * q));
            }
            for (size_t d = 0; d < DIMS; d += 4) {
                const int8_t *queries = tile + d * WP_SEARCH_TILE + 4 * part;
                for (int r = 0; r < 4; r++) {
                    __m256i values = _mm256_set1_epi32(four_bytes(row[r] + d));
                    for (int q = 0; q < 2; q++)
                        sums[r][q] = add_products_avx2(sums[r][q], values, _mm256_loadu_si256((const void *)(queries + 32 * q)));
                }
            }
            for (int r = 0; r < 4; r++) {
                __m256i number = _mm256_set1_epi32(row_or_last(first + r, count));
                for (int q = 0; q < 2; q++)
                    top[q] = _mm256_max_epi32(top[q], _mm256_slli_epi32(sums[r][q], WP_SEARCH_ROW_BITS) | number);
            }
        }
        for (int q = 0; q < 2; q++) _mm256_storeu_si256((void *)(best + part + 8 * q), top[q]);
    }
}

WP_TARGET_AVX2 uint64_t wp_search_peak_avx2(uint64_t rounds) {
    __m256i sums[12], ones = _mm256_set1_epi8(1);
    for (int s = 0; s < 12; s++) sums[s] = _mm256_set1_epi32(s);
    for (uint64_t round = 0; round < rounds; round++)
        for (int s = 0; s < 12; s++) {
            __asm__ volatile("" : "+x"(ones));  // or the product would be computed once
            sums[s] = add_products_avx2(sums[s], ones, ones);
        }
    for (int s = 0; s < 12; s++) __asm__ volatile("" : : "x"(sums[s]));
    return rounds * 12 * 32;
}
#endif
