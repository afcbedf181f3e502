// As the AVX-512 form, with a block in two vectors whose chains of maxima overlap.
#include "stripe_forms.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "../targets.h"

enum { HALVES = WP_STRIPE_LANES / 8 };

WP_TARGET_AVX2 void wp_stripe_block_avx2(const stripe_query *query, const float *ratios, const uint8_t *colours,
                                         int rows, int32_t *totals) {
    const __m256i bonus = _mm256_set1_epi32(query->bonus), zero = _mm256_setzero_si256();
    const __m256i gain_and_one = _mm256_set1_epi32(~COUNT_BITS | 1), one = _mm256_set1_epi32(1);
    const int runs = query->runs;
    int palette = 0;
    __m256i best[WP_STRIPE_MAX_RUNS][HALVES], left[HALVES] = {zero, zero};
    for (int i = 0; i < runs; i++) {
        best[i][0] = best[i][1] = zero;
        if (query->colours[i] >= palette) palette = query->colours[i] + 1;
    }

    for (int at = 0; at < rows * WP_STRIPE_LANES; at += WP_STRIPE_LANES) {
        __m256 ratio[HALVES], inverse[HALVES];
        // For each colour of the query, the bits of a step: none where the colours differ, and a step of 0 never wins.
        __m256i kept[WP_STRIPE_PADDING][HALVES], diagonal[HALVES];
        for (int half = 0; half < HALVES; half++) {
            ratio[half] = _mm256_loadu_ps(ratios + at + 8 * half);
            inverse[half] = _mm256_div_ps(_mm256_set1_ps(1), ratio[half]);
            diagonal[half] = left[half] = zero;
            const __m256i colour = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(colours + at + 8 * half)));
            for (int c = 0; c < palette; c++)
                kept[c][half] = _mm256_and_si256(gain_and_one, _mm256_cmpeq_epi32(colour, _mm256_set1_epi32(c)));
        }
        for (int i = 0; i < runs; i++) {
            const __m256 over = _mm256_set1_ps(query->ratios[i]), under = _mm256_set1_ps(query->inverses[i]);
            const __m256i *const bits = kept[query->colours[i]];
            for (int half = 0; half < HALVES; half++) {
                const __m256 likeness =
                    _mm256_min_ps(_mm256_mul_ps(over, inverse[half]), _mm256_mul_ps(under, ratio[half]));
                const __m256i gain = _mm256_add_epi32(_mm256_cvttps_epi32(likeness), bonus);
                const __m256i step = _mm256_and_si256(_mm256_or_si256(gain, one), bits[half]);
                const __m256i above = best[i][half], matched = _mm256_add_epi32(diagonal[half], step);
                best[i][half] = left[half] = _mm256_max_epi32(_mm256_max_epi32(above, matched), left[half]);
                diagonal[half] = above;
            }
        }
    }
    for (int half = 0; half < HALVES; half++) _mm256_storeu_si256((__m256i *)totals + half, left[half]);
}
#endif
