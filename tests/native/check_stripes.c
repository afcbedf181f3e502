#include "check.h"
#include "stripes.h"

static float random_ratio(void) {
    static const float extremes[] = {0x1p-16f, 1, 0x1p16f};
    return random_below(8) ? (1 + random_below(40)) / (1.0f + random_below(40)) : extremes[random_below(3)];
}

// Exactly as large as needed, so that the sanitizer sees any overrun.
static wp_stripe_string random_string(int runs, int palette) {
    float *ratios = malloc(runs * sizeof *ratios);
    uint8_t *colours = malloc(runs);
    for (int i = 0; i < runs; i++) ratios[i] = random_ratio(), colours[i] = random_below(palette);
    return (wp_stripe_string){ratios, colours, runs};
}

static void release(wp_stripe_string string) { free((void *)string.ratios), free((void *)string.colours); }

static void check_against_the_table(int query_runs, int rows, int palette, float bonus) {
    enum { BLOCKS = 2, REFERENCES = BLOCKS * WP_STRIPE_LANES };
    const wp_stripe_string query = random_string(query_runs, palette);
    float *ratios = malloc(rows * REFERENCES * sizeof *ratios);
    uint8_t *colours = malloc(rows * REFERENCES);
    int32_t expected[REFERENCES], totals[REFERENCES];
    for (int r = 0; r < REFERENCES; r++) {
        const wp_stripe_string reference = random_string(r ? (int)random_below(rows + 1) : rows, palette);
        for (int j = 0; j < rows; j++) {
            const int at = (r / WP_STRIPE_LANES * rows + j) * WP_STRIPE_LANES + r % WP_STRIPE_LANES;
            ratios[at] = j < reference.runs ? reference.ratios[j] : 1;
            colours[at] = j < reference.runs ? reference.colours[j] : WP_STRIPE_PADDING;
        }
        const int cells = (reference.runs + 1) * (query_runs + 1);
        int32_t *table = malloc(cells * sizeof *table);
        wp_stripe_table(&query, &reference, bonus, table);
        expected[r] = table[cells - 1];
        free(table), release(reference);
    }
    const wp_stripe_blocks blocks = {ratios, colours, (int32_t[]){0, rows, 2 * rows}, BLOCKS};
    FOR_EACH_FORM {
        wp_stripe_totals(&query, &blocks, bonus, totals);
        for (int r = 0; r < REFERENCES; r++) CHECK(totals[r] == expected[r]);
    }
    free(ratios), free(colours), release(query);
}

static void check_the_largest_total(void) {
    static int32_t table[(WP_STRIPE_MAX_RUNS + 1) * (WP_STRIPE_MAX_RUNS + 1)];
    const wp_stripe_string string = random_string(WP_STRIPE_MAX_RUNS, 2);
    wp_stripe_table(&string, &string, 1, table);
    CHECK(table[sizeof table / sizeof *table - 1] == WP_STRIPE_MAX_RUNS * (2 * WP_STRIPE_UNIT + 1));
    release(string);
}

int main(void) {
    for (int trial = 0; trial < 300; trial++)
        check_against_the_table(random_below(40), random_below(40), 1 + random_below(4), random_below(31) / 10.0f - 2);
    check_against_the_table(WP_STRIPE_MAX_RUNS, WP_STRIPE_MAX_RUNS, 1, 1);
    check_the_largest_total();
}
