// As the AVX-512 form, for one half of a block's references at a time.
#include "stripe_forms.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "../targets.h"

WP_TARGET_AVX2 void wp_stripe_block_avx2(const stripe_query *query, const float *ratios, const uint8_t *colours,
                                         int rows, int32_t *totals) {
    const __m256i bonus = _mm256_set1_epi32(query->bonus);
    const __m256i count_bits = _mm256_set1_epi32(COUNT_BITS), one = _mm256_set1_epi32(1);
    const int runs = query->runs;
    for (int lane = 0; lane < WP_STRIPE_LANES; lane += 8) {
        __m256i best[WP_STRIPE_MAX_RUNS], left = _mm256_setzero_si256();
        for (int i = 0; i < runs; i++) best[i] = left;

        for (int at = lane; at < rows * WP_STRIPE_LANES; at += WP_STRIPE_LANES) {
            const __m256 ratio = _mm256_loadu_ps(ratios + at), inverse = _mm256_div_ps(_mm256_set1_ps(1), ratio);
            const __m256i colour = _mm256_cvtepu8_epi32(_mm_loadl_epi64((const __m128i *)(colours + at)));
            __m256i diagonal = left = _mm256_setzero_si256();
            for (int i = 0; i < runs; i++) {
                const __m256 likeness = _mm256_min_ps(_mm256_mul_ps(_mm256_set1_ps(query->ratios[i]), inverse),
                                                      _mm256_mul_ps(_mm256_set1_ps(query->inverses[i]), ratio));
                const __m256i gain = _mm256_add_epi32(_mm256_cvttps_epi32(likeness), bonus);
                const __m256i step = _mm256_or_si256(_mm256_andnot_si256(count_bits, gain), one);
                const __m256i agree = _mm256_cmpeq_epi32(colour, _mm256_set1_epi32(query->colours[i]));
                const __m256i above = best[i];
                // Totals are never negative, so a match cleared to 0 never wins.
                const __m256i matched = _mm256_and_si256(agree, _mm256_add_epi32(diagonal, step));
                best[i] = left = _mm256_max_epi32(_mm256_max_epi32(above, matched), left);
                diagonal = above;
            }
        }
        _mm256_storeu_si256((__m256i *)(totals + lane), left);
    }
}
#endif
