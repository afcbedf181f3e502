#include "forms.h"
#include "search_forms.h"

static void search_scalar(const int8_t *tile, const int32_t *offsets, const uint8_t *rows, int32_t count,
                          int32_t *best) {
    for (size_t query = 0; query < WP_SEARCH_TILE; query++) {
        best[query] = INT32_MIN;
        for (int32_t row = 0; row < count; row++) {
            int32_t product = offsets[query];
            for (size_t d = 0; d < DIMS; d++)
                product += rows[row * DIMS + d] * tile[(d / 4 * WP_SEARCH_TILE + query) * 4 + d % 4];
            int32_t packed = product * (1 << WP_SEARCH_ROW_BITS) + row;
            if (packed > best[query]) best[query] = packed;
        }
    }
}

void wp_search(const int8_t *tiles, const int32_t *offsets, size_t tile_count,
               const uint64_t *set_addresses, const int32_t *set_rows, size_t set_count, int32_t *best) {
    wp_search_form *search = WP_FORM_IN_USE(wp_search, search_scalar);
    for (size_t set = 0; set < set_count; set++)
        for (size_t first = 0; first < tile_count * WP_SEARCH_TILE; first += WP_SEARCH_TILE, best += WP_SEARCH_TILE)
            search(tiles + first * DIMS, offsets + first, (const uint8_t *)(uintptr_t)set_addresses[set],
                   set_rows[set], best);
}

uint64_t wp_search_peak(uint64_t rounds) {
#if defined(__x86_64__)
    if (wp_isa_in_use() == WP_AVX512) return wp_search_peak_avx512(rounds);
    if (wp_isa_in_use() == WP_AVX2) return wp_search_peak_avx2(rounds);
#endif
    (void)rounds;
    return 0;
}
