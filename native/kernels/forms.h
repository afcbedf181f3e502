// Compiles one plain loop nest for every instruction set, and chooses among the copies at run time.
// The copies do the same arithmetic in the same order, so they agree to the bit.
#pragma once

#include "isa.h"
#include "targets.h"

#define WP_LOOPS static inline __attribute__((always_inline)) void

// Defines `void name parameters`, which runs `loops arguments`.
#if defined(__x86_64__)
#define WP_IN_EVERY_FORM(name, loops, parameters, arguments)                       \
    WP_TARGET_AVX512 static void name##_avx512 parameters { loops arguments; }     \
    WP_TARGET_AVX2 static void name##_avx2 parameters { loops arguments; }         \
    void name parameters {                                                         \
        if (wp_isa_in_use() == WP_AVX512) name##_avx512 arguments;                 \
        else if (wp_isa_in_use() == WP_AVX2) name##_avx2 arguments;                \
        else loops arguments;                                                      \
    }
#else
#define WP_IN_EVERY_FORM(name, loops, parameters, arguments) \
    void name parameters { loops arguments; }
#endif
