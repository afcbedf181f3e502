// Guided matching: each descriptor's best match close to where it is expected.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { WP_NEARBY_MAX_RADIUS = 7 };

// `grid` is rows x columns descriptors of 64 bytes, and `places` the flat number of each query's expected one.
// found[query] = the shift across and down to the best within `radius`, to a fraction of a step, and its inner product.
void wp_nearby(const uint8_t *queries, const int32_t *places, size_t count, const uint8_t *grid, int rows, int columns,
               int radius, float *found);
