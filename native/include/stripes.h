// The edit distance between StripeStrings (Lahiri and others 2011, equations 2 to 5), turned into a gain.
//
// Leaving every run unmatched costs D each. Matching two runs of one colour saves 2D and costs
// 1 - min(a, b) / max(a, b), so it gains  bonus + min(a / b, b / a),  with bonus = 2D - 1.
// The cheapest edit path is the one whose matches gain most.
//
// A total holds the gain times WP_STRIPE_UNIT, with the number of matches in its lowest byte: one integer maximum
// carries both, and the shorter path wins a tie.
#pragma once

#include <stdint.h>

enum { WP_STRIPE_LANES = 16, WP_STRIPE_MAX_RUNS = 255, WP_STRIPE_PADDING = 255, WP_STRIPE_UNIT = 2097152 };

// Ratios lie between 2^-16 and 2^16. Colours are below WP_STRIPE_PADDING.
typedef struct {
    const float *ratios;
    const uint8_t *colours;
    int32_t runs;  // at most WP_STRIPE_MAX_RUNS
} wp_stripe_string;

// References in blocks of WP_STRIPE_LANES. Row starts[block] + j holds run j of each of the block's references, or
// the colour WP_STRIPE_PADDING and the ratio 1 where a reference has ended.
typedef struct {
    const float *ratios;
    const uint8_t *colours;
    const int32_t *starts;  // blocks + 1 of them
    int32_t blocks;
} wp_stripe_blocks;

// The best total of the query with each reference. The bonus lies between -2 and 1.
void wp_stripe_totals(const wp_stripe_string *query, const wp_stripe_blocks *references, float bonus, int32_t *totals);

// The best total of every pair of prefixes, in reference->runs + 1 rows of query->runs + 1, for tracing the edit path.
void wp_stripe_table(const wp_stripe_string *query, const wp_stripe_string *reference, float bonus, int32_t *table);
