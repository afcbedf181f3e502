#pragma once

#include <stdint.h>

typedef struct {
    const float *x, *y, *z, *weight;
    int32_t count;
} cloud;

// Each adds to `support` that of the first points, in whole vectors, and returns how many it took.
int32_t wp_ground_support_avx2(const cloud *points, const float *plane, float tolerance, float *support);
int32_t wp_ground_support_avx512(const cloud *points, const float *plane, float tolerance, float *support);
