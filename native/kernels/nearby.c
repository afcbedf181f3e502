#include "nearby.h"

#include "descriptors.h"
#include "forms.h"

enum { DIMS = WP_DESCRIPTOR_DIMS, SPAN = 2 * WP_NEARBY_MAX_RADIUS + 1 };

// Where the parabola through three values peaks, from the middle one, which is the greatest.
static inline float peak(int32_t before, int32_t at, int32_t after) {
    int32_t bend = 2 * at - before - after;
    return bend > 0 ? 0.5f * (float)(after - before) / (float)bend : 0;
}

WP_LOOPS nearby(const uint8_t *queries, const int32_t *places, size_t count, const uint8_t *grid, int rows, int columns,
                int radius, float *found) {
    for (size_t i = 0; i < count; i++, found += 3) {
        int8_t query[DIMS];
        int32_t offset = 0, products[SPAN][SPAN], best = INT32_MIN;
        for (int d = 0; d < DIMS; d++) query[d] = (int8_t)(queries[i * DIMS + d] - 128), offset -= 128 * query[d];
        int row = places[i] / columns, column = places[i] % columns, best_y = 0, best_x = 0;
        int top = row > radius ? row - radius : 0, height = (row + radius < rows ? row + radius + 1 : rows) - top;
        int left = column > radius ? column - radius : 0;
        int width = (column + radius < columns ? column + radius + 1 : columns) - left;
        for (int y = 0; y < height; y++)
            for (int x = 0; x < width; x++) {
                const uint8_t *other = grid + ((size_t)(top + y) * columns + left + x) * DIMS;
                int32_t product = offset;
#pragma GCC unroll 1  // unrolled, it is no longer seen as a dot product
                for (int d = 0; d < DIMS; d++) product += other[d] * query[d];
                products[y][x] = product;
                if (product > best) best = product, best_y = y, best_x = x;
            }
        found[0] = (float)(left + best_x - column), found[1] = (float)(top + best_y - row), found[2] = (float)best;
        if (best_x > 0 && best_x < width - 1) found[0] += peak(products[best_y][best_x - 1], best, products[best_y][best_x + 1]);
        if (best_y > 0 && best_y < height - 1) found[1] += peak(products[best_y - 1][best_x], best, products[best_y + 1][best_x]);
    }
}

WP_IN_EVERY_FORM(wp_nearby, nearby,
                 (const uint8_t *queries, const int32_t *places, size_t count, const uint8_t *grid, int rows, int columns,
                  int radius, float *found),
                 (queries, places, count, grid, rows, columns, radius, found))
