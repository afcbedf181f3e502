// Each lane holds the same cell of another reference's table, so the lanes never depend on each other.
#include "stripe_forms.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "../targets.h"

enum { A_AND_NOT_B_OR_C = 0xBA };

WP_TARGET_AVX512 void wp_stripe_block_avx512(const stripe_query *query, const float *ratios, const uint8_t *colours,
                                             int rows, int32_t *totals) {
    const __m512i bonus = _mm512_set1_epi32(query->bonus);
    const __m512i count_bits = _mm512_set1_epi32(COUNT_BITS), one = _mm512_set1_epi32(1);
    const int runs = query->runs;
    __m512i best[WP_STRIPE_MAX_RUNS], left = _mm512_setzero_si512();
    for (int i = 0; i < runs; i++) best[i] = left;

    for (int at = 0; at < rows * WP_STRIPE_LANES; at += WP_STRIPE_LANES) {
        const __m512 ratio = _mm512_loadu_ps(ratios + at), inverse = _mm512_div_ps(_mm512_set1_ps(1), ratio);
        const __m512i colour = _mm512_cvtepu8_epi32(_mm_loadu_si128((const __m128i *)(colours + at)));
        __m512i diagonal = left = _mm512_setzero_si512();
        for (int i = 0; i < runs; i++) {
            const __m512 likeness = _mm512_min_ps(_mm512_mul_ps(_mm512_set1_ps(query->ratios[i]), inverse),
                                                  _mm512_mul_ps(_mm512_set1_ps(query->inverses[i]), ratio));
            const __m512i gain = _mm512_add_epi32(_mm512_cvttps_epi32(likeness), bonus);
            const __m512i step = _mm512_ternarylogic_epi32(gain, count_bits, one, A_AND_NOT_B_OR_C);
            const __mmask16 agree = _mm512_cmpeq_epi32_mask(colour, _mm512_set1_epi32(query->colours[i]));
            const __m512i above = best[i];
            const __m512i total = _mm512_mask_max_epi32(above, agree, above, _mm512_add_epi32(diagonal, step));
            best[i] = left = _mm512_max_epi32(total, left);
            diagonal = above;
        }
    }
    _mm512_storeu_si512(totals, left);
}
#endif
