#include "descriptors.h"

#include "coat_checks.h"
#include "nearby.h"

enum { DIMS = WP_DESCRIPTOR_DIMS };

static void check_cells(int width, int height, int cell) {
    uint8_t *image = random_bytes((size_t)width * height, random_below(4) ? 256 : 1);
    CHECK_FORMS_AGREE((size_t)(width / cell) * (height / cell) * WP_ORIENTATIONS,
                      wp_orientation_cells(image, width, height, cell, out));
    free(image);
}

static void check_projection(int rows, int columns, size_t count) {
    uint8_t *cells = random_bytes((size_t)rows * columns * WP_ORIENTATIONS, random_below(4) ? 128 : 1);
    uint8_t *weights = random_bytes(128 * DIMS, 256);
    float *scales = random_floats(DIMS, 0, 2);
    int32_t corners[16];
    for (size_t i = 0; i < count; i++) corners[i] = (int32_t)(random_below(rows - 3) * columns + random_below(columns - 3));
    CHECK_FORMS_AGREE(count * DIMS, wp_describe_cells(cells, columns, corners, count, (int8_t *)weights, scales, out));
    free(cells), free(weights), free(scales);
}

static void check_nearby(int rows, int columns, size_t count, int radius) {
    uint8_t *grid = random_bytes((size_t)rows * columns * DIMS, random_below(4) ? 256 : 1);
    uint8_t *queries = random_bytes(count * DIMS, 256);
    int32_t places[16];
    for (size_t i = 0; i < count; i++) places[i] = (int32_t)random_below(rows * columns);
    CHECK_FORMS_AGREE(count * 3 * sizeof(float), wp_nearby(queries, places, count, grid, rows, columns, radius, out));
    free(grid), free(queries);
}

int main(void) {
    check_cells(WP_CELLS_MAX_WIDTH, 4, 1);
    for (int trial = 0; trial < 60; trial++) {
        check_cells(1 + random_below(70), 1 + random_below(20), 1 + random_below(7));
        check_projection(4 + random_below(3), 4 + random_below(5), random_below(11));
        check_nearby(1 + random_below(18), 1 + random_below(18), random_below(9), random_below(WP_NEARBY_MAX_RADIUS + 1));
    }
}
