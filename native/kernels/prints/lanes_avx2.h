#pragma once

#define LANES 8
#define TARGET WP_TARGET_AVX2
#define FORM(name) name##_avx2
#include "lanes.h"

TARGET static inline floats lesser(floats a, floats b) { return _mm256_min_ps(a, b); }
TARGET static inline floats root(floats a) { return _mm256_sqrt_ps(a); }
TARGET static inline ints gather(const void *base, ints byte) { return (ints)_mm256_i32gather_epi32(base, (__m256i)byte, 1); }
