// Exhaustive nearest-neighbour search of byte descriptors, by inner product.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Queries come in tiles of WP_SEARCH_TILE, as [tile][64 / 4][query][4], with values from -63 to 63 (so that AVX2's
// 16-bit sums cannot saturate). A set is rows of 64 bytes, each a value plus 128, and holds at most
// 2^WP_SEARCH_ROW_BITS rows.
enum { WP_SEARCH_TILE = 64, WP_SEARCH_ROW_BITS = 12 };

// best[set][query] = the greatest (inner product * 2^WP_SEARCH_ROW_BITS + row), or INT32_MIN for an empty set.
// `offsets[query]` is -128 times the sum of the query's values, which cancels the rows' 128.
void wp_search(const int8_t *tiles, const int32_t *offsets, size_t tile_count,
               const uint64_t *set_addresses, const int32_t *set_rows, size_t set_count, int32_t *best);

// Issues `rounds` times 12 independent int8 multiply-add steps on registers, as the form in use would, and returns
// how many multiply-adds that is: the ceiling for wp_search. Returns 0 for a form that has no such probe.
uint64_t wp_search_peak(uint64_t rounds);
