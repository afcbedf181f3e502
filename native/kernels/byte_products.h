// The step that the byte kernels share: each 32-bit lane gains the inner product of its four bytes in two vectors.
// On x86 the first vector is unsigned and the second signed, and AVX2 needs two products to sum within 16 bits.
#pragma once

#include <stdint.h>
#include <string.h>

#include "targets.h"

static inline int32_t four_bytes(const uint8_t *bytes) {
    int32_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

#if defined(__x86_64__)
#include <immintrin.h>

// As assembly, because GCC 12 copies the sums before and after each use of the intrinsic.
WP_TARGET_AVX512 static inline __m512i add_products_avx512(__m512i sums, __m512i first, __m512i second) {
    __asm__("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(first), "v"(second));
    return sums;
}

WP_TARGET_AVX2 static inline __m256i add_products_avx2(__m256i sums, __m256i first, __m256i second) {
    return _mm256_add_epi32(sums, _mm256_madd_epi16(_mm256_maddubs_epi16(first, second), _mm256_set1_epi16(1)));
}
#elif defined(__aarch64__)
#include <arm_neon.h>

static inline int32x4_t add_products_neon(int32x4_t sums, int8x16_t first, int8x16_t second) {
#if defined(__ARM_FEATURE_DOTPROD)
    return vdotq_s32(sums, first, second);
#else
    return vpadalq_s16(sums, vpaddq_s16(vmull_s8(vget_low_s8(first), vget_low_s8(second)), vmull_high_s8(first, second)));
#endif
}
#endif
