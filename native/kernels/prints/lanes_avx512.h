#pragma once

#define LANES 16
#define TARGET WP_TARGET_AVX512
#define FORM(name) name##_avx512
#include "lanes.h"

TARGET static inline floats lesser(floats a, floats b) { return _mm512_min_ps(a, b); }
TARGET static inline floats root(floats a) { return _mm512_sqrt_ps(a); }
TARGET static inline ints gather(const void *base, ints byte) { return (ints)_mm512_i32gather_epi32((__m512i)byte, base, 1); }
