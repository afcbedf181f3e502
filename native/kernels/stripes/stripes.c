#include <string.h>

#include "isa.h"
#include "stripe_forms.h"

static void prepare(const wp_stripe_string *string, float bonus, stripe_query *query) {
    query->runs = string->runs;
    query->bonus = (int32_t)(bonus * WP_STRIPE_UNIT) + (COUNT_BITS + 1) / 2;
    for (int i = 0; i < string->runs; i++) {
        query->ratios[i] = WP_STRIPE_UNIT * string->ratios[i];
        query->inverses[i] = WP_STRIPE_UNIT / string->ratios[i];
        query->colours[i] = string->colours[i];
    }
}

static inline int32_t larger(int32_t a, int32_t b) { return a > b ? a : b; }

// Takes one more run j of the reference. `best` may be `before`.
//     best[j][i] = max(best[j-1][i], best[j][i-1], best[j-1][i-1] + gain(i, j) if the colours agree)
static inline void advance(const stripe_query *query, float ratio, int colour, const int32_t *before, int32_t *best) {
    const float inverse = 1 / ratio;
    const int32_t runs = query->runs, bonus = query->bonus;
    int32_t diagonal = 0, left = 0;
    for (int i = 0; i < runs; i++) {
        const int32_t above = before[i];
        int32_t total = above;
        if (query->colours[i] == colour) {
            // Compared as integers, since compilers give floats a branch here that no processor can predict.
            const int64_t over = (int64_t)(query->ratios[i] * inverse), under = (int64_t)(query->inverses[i] * ratio);
            const int32_t gain = (int32_t)(over < under ? over : under) + bonus;
            total = larger(above, diagonal + ((gain & ~COUNT_BITS) | 1));
        }
        best[i] = left = larger(total, left);
        diagonal = above;
    }
}

static void block_scalar(const stripe_query *query, const float *ratios, const uint8_t *colours, int rows,
                         int32_t *totals) {
    int32_t best[WP_STRIPE_MAX_RUNS + 1];
    for (int lane = 0; lane < WP_STRIPE_LANES; lane++) {
        memset(best, 0, (query->runs + 1) * sizeof *best);
        for (int at = lane; at < rows * WP_STRIPE_LANES && colours[at] != WP_STRIPE_PADDING; at += WP_STRIPE_LANES)
            advance(query, ratios[at], colours[at], best + 1, best + 1);
        totals[lane] = best[query->runs];
    }
}

static stripe_form *form_in_use(void) {
    switch (wp_isa_in_use()) {
#if defined(__x86_64__)
    case WP_AVX512:
        return wp_stripe_block_avx512;
    case WP_AVX2:
        return wp_stripe_block_avx2;
#endif
    default:
        return block_scalar;
    }
}

void wp_stripe_totals(const wp_stripe_string *string, const wp_stripe_blocks *references, float bonus,
                      int32_t *totals) {
    stripe_query query;
    prepare(string, bonus, &query);
    stripe_form *const form = form_in_use();
    for (int block = 0; block < references->blocks; block++, totals += WP_STRIPE_LANES) {
        const size_t first = (size_t)references->starts[block] * WP_STRIPE_LANES;
        const int rows = references->starts[block + 1] - references->starts[block];
        form(&query, references->ratios + first, references->colours + first, rows, totals);
    }
}

void wp_stripe_table(const wp_stripe_string *string, const wp_stripe_string *reference, float bonus, int32_t *table) {
    stripe_query query;
    prepare(string, bonus, &query);
    const int width = query.runs + 1;
    memset(table, 0, (reference->runs + 1) * width * sizeof *table);
    for (int j = 0; j < reference->runs; j++, table += width)
        advance(&query, reference->ratios[j], reference->colours[j], table + 1, table + width + 1);
}
