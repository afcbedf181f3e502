// Shared by the checks of the coat kernels. Buffers have their exact size, so that the sanitizer sees any overrun.
#pragma once

#include <string.h>

#include "check.h"

static inline uint8_t *random_bytes(size_t count, uint32_t limit) {
    uint8_t *bytes = malloc(count ? count : 1);
    for (size_t i = 0; i < count; i++) bytes[i] = (uint8_t)random_below(limit);
    return bytes;
}

static inline float *random_floats(size_t count, float least, float most) {
    float *values = malloc(count ? count * sizeof(float) : 1);
    for (size_t i = 0; i < count; i++) values[i] = least + (most - least) * (float)random_below(10000) / 10000;
    return values;
}

// Runs `call`, which fills the `size` zeroed bytes at `out`, in every form. Each must give the scalar form's bytes.
#define CHECK_FORMS_AGREE(size, call)                                  \
    do {                                                               \
        void *expected = NULL;                                         \
        FOR_EACH_FORM {                                                \
            void *out = calloc((size) > 0 ? (size) : 1, 1);            \
            call;                                                      \
            if (!expected) expected = out;                             \
            else {                                                     \
                CHECK(!memcmp(out, expected, (size)));                 \
                free(out);                                             \
            }                                                          \
        }                                                              \
        free(expected);                                                \
    } while (0)
