#pragma once

#define LANES 16
#define TARGET WP_TARGET_AVX512
#define FORM(name) name##_avx512
#include "lanes.h"

TARGET static inline floats lesser(floats a, floats b) { return _mm512_min_ps(a, b); }
TARGET static inline floats root(floats a) { return _mm512_sqrt_ps(a); }

// The first and second four bytes at each lane's offset.
TARGET static inline void gather_pairs(const void *base, ints byte, ints *pair) {
    __m512i low = _mm512_i32gather_epi64(_mm512_castsi512_si256((__m512i)byte), base, 1);
    __m512i high = _mm512_i32gather_epi64(_mm512_extracti64x4_epi64((__m512i)byte, 1), base, 1);
    const ints even = {0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30};
    pair[0] = (ints)_mm512_permutex2var_epi32(low, (__m512i)even, high);
    pair[1] = (ints)_mm512_permutex2var_epi32(low, (__m512i)(even + 1), high);
}
