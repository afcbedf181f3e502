// Shared by the check_*.c programs, which test_c_programs.py runs under sanitizers and on 64-bit Arm.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

#include "isa.h"

#define CHECK(condition)                                                                                   \
    do {                                                                                                   \
        if (!(condition)) {                                                                                \
            fprintf(stderr, "%s:%d: form %d: %s\n", __FILE__, __LINE__, (int)wp_isa_in_use(), #condition); \
            exit(1);                                                                                       \
        }                                                                                                  \
    } while (0)

// Runs the next statement once in each form that this processor supports.
#define FOR_EACH_FORM for (wp_isa form = WP_SCALAR; form < WP_ISA_COUNT; form++) if (wp_isa_force(form))

// A seeded generator: uniform from 0 to limit - 1.
static inline uint32_t random_below(uint32_t limit) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (uint32_t)(((state >> 32) * limit) >> 32);
}
