// Each form searches one set with one tile of queries.
#pragma once

#include "byte_products.h"
#include "descriptors.h"
#include "search.h"

enum { DIMS = WP_DESCRIPTOR_DIMS };

typedef void wp_search_form(const int8_t *tile, const int32_t *offsets, const uint8_t *rows, int32_t count,
                            int32_t *best);

wp_search_form wp_search_avx2, wp_search_avx512, wp_search_neon;
uint64_t wp_search_peak_avx2(uint64_t rounds), wp_search_peak_avx512(uint64_t rounds);

// The vector forms take rows four at a time; past the end they take the last row again.
static inline int32_t row_or_last(int32_t row, int32_t count) { return row < count ? row : count - 1; }
