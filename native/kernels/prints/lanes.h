// Vectors of LANES floats, so that the AVX2 and AVX-512 forms of a print kernel share one text. The file of an
// instruction set includes lanes_avx2.h or lanes_avx512.h, which adds what the compiler's vector types lack.
#pragma once

#include <immintrin.h>
#include <stdint.h>

#include "../targets.h"

typedef float floats __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t ints __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

// `value` where a comparison's `mask` holds, else zero.
TARGET static inline floats where(ints mask, floats value) { return (floats)(mask & (ints)value); }
TARGET static inline floats choose(ints mask, floats yes, floats no) {
    return (floats)((mask & (ints)yes) | (~mask & (ints)no));
}
TARGET static inline floats spread(float value) { return value - (floats){0}; }
TARGET static inline floats to_floats(ints value) { return __builtin_convertvector(value, floats); }
TARGET static inline ints to_ints(floats value) { return __builtin_convertvector(value, ints); }
