#include <string.h>

#include "check.h"
#include "search.h"

enum { DIMS = 64, SETS = 3 };

int main(void) {
    for (int trial = 0; trial < 40; trial++) {
        size_t tiles = 1 + random_below(2), queries = tiles * WP_SEARCH_TILE;
        int extreme = trial % 4 == 0;  // where sums come nearest to overflow, and many rows tie
        int8_t *packed = malloc(queries * DIMS);
        int32_t *offsets = calloc(queries, sizeof *offsets), *best = malloc(SETS * queries * sizeof *best);
        int32_t *expected = malloc(SETS * queries * sizeof *expected), counts[SETS];
        uint64_t addresses[SETS];
        for (size_t i = 0; i < queries * DIMS; i++) {
            packed[i] = (int8_t)(extreme ? (i / 4 % 2 ? 63 : -63) : (int)random_below(127) - 63);
            offsets[i / (DIMS * WP_SEARCH_TILE) * WP_SEARCH_TILE + i / 4 % WP_SEARCH_TILE] -= 128 * packed[i];
        }
        for (int set = 0; set < SETS; set++) {
            counts[set] = trial == 1 && set == 0 ? 1 << WP_SEARCH_ROW_BITS : (int32_t)random_below(14);
            uint8_t *rows = malloc(counts[set] * DIMS + !counts[set]);
            for (int i = 0; i < counts[set] * DIMS; i++) rows[i] = (uint8_t)(extreme ? (i / DIMS % 2) * 255 : (int)random_below(256));
            addresses[set] = (uintptr_t)rows;
        }
        FOR_EACH_FORM {
            wp_search(packed, offsets, tiles, addresses, counts, SETS, form == WP_SCALAR ? expected : best);
            CHECK(form == WP_SCALAR || !memcmp(best, expected, SETS * queries * sizeof *best));
        }
        for (int set = 0; set < SETS; set++) free((void *)(uintptr_t)addresses[set]);
        free(packed), free(offsets), free(best), free(expected);
    }
}
