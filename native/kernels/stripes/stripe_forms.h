// What the forms of the StripeCodes kernel share.
#pragma once

#include "stripes.h"

enum { COUNT_BITS = 255 };

// The query, ready to be multiplied: both quotients of two ratios come out in units of 1 / WP_STRIPE_UNIT.
typedef struct {
    float ratios[WP_STRIPE_MAX_RUNS], inverses[WP_STRIPE_MAX_RUNS];
    int32_t colours[WP_STRIPE_MAX_RUNS];
    int32_t runs;
    int32_t bonus;  // with half a step added, so that clearing COUNT_BITS rounds to the nearest
} stripe_query;

// Each aligns the query with one block of `rows` rows, and writes WP_STRIPE_LANES totals.
typedef void stripe_form(const stripe_query *query, const float *ratios, const uint8_t *colours, int rows,
                         int32_t *totals);
stripe_form wp_stripe_block_avx2, wp_stripe_block_avx512;
