#pragma once

#define LANES 8
#define TARGET WP_TARGET_AVX2
#define FORM(name) name##_avx2
#include "lanes.h"

TARGET static inline floats lesser(floats a, floats b) { return _mm256_min_ps(a, b); }
TARGET static inline floats root(floats a) { return _mm256_sqrt_ps(a); }

// The first and second four bytes at each lane's offset.
TARGET static inline void gather_pairs(const void *base, ints byte, ints *pair) {
    __m256 low = (__m256)_mm256_i32gather_epi64(base, _mm256_castsi256_si128((__m256i)byte), 1);
    __m256 high = (__m256)_mm256_i32gather_epi64(base, _mm256_extracti128_si256((__m256i)byte, 1), 1);
    pair[0] = (ints)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(low, high, 0x88), 0xd8);
    pair[1] = (ints)_mm256_permute4x64_pd((__m256d)_mm256_shuffle_ps(low, high, 0xdd), 0xd8);
}
