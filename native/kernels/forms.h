// Choosing among a kernel's forms at run time.
#pragma once

#include "isa.h"
#include "targets.h"

#define WP_LOOPS static inline __attribute__((always_inline)) void

// Defines `void name parameters`, which runs `loops arguments`: one plain loop nest, compiled for every instruction set.
// The copies do the same arithmetic in the same order, so they agree to the bit.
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

// The hand-written form in use: name_avx512, name_avx2, name_neon or `scalar`.
#if defined(__x86_64__)
#define WP_FORM_IN_USE(name, scalar) \
    (wp_isa_in_use() == WP_AVX512 ? name##_avx512 : wp_isa_in_use() == WP_AVX2 ? name##_avx2 : scalar)
#elif defined(__aarch64__)
#define WP_FORM_IN_USE(name, scalar) (wp_isa_in_use() == WP_NEON ? name##_neon : scalar)
#else
#define WP_FORM_IN_USE(name, scalar) scalar
#endif
