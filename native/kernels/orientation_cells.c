#include <math.h>
#include <string.h>

#include "descriptors.h"
#include "forms.h"

enum { PITCH = WP_CELLS_MAX_WIDTH + 80 };  // planes a power of two apart would evict each other from the cache
typedef float Planes[WP_ORIENTATIONS][PITCH];

static inline float positive(float value) { return value > 0 ? value : 0; }

// Splits one row's gradients between the two nearest of eight directions, and adds them to two rows of cells.
// Strength is the root of the gradient's length, so that faint stripes count beside hard shadows.
WP_LOOPS add_row(const uint8_t *restrict row, int width, float upper_share,
                 float (*restrict upper)[PITCH], float (*restrict lower)[PITCH]) {
    for (int x = 1; x < width - 1; x++) {
        float dx = (float)(row[x + 1] - row[x - 1]), dy = (float)(row[x + width] - row[x - width]);
        float across = fabsf(dx), down = fabsf(dy), scale = 1 / sqrtf(across + down + 2);
        float diagonal = (across < down ? across : down) * 1.41421356f * scale;
        float left = dx < 0 ? diagonal : 0, right = diagonal - left;
        float left_up = dy < 0 ? left : 0, right_up = dy < 0 ? right : 0;
        float parts[WP_ORIENTATIONS] = {
            positive(dx - down) * scale,  right - right_up, positive(dy - across) * scale,  left - left_up,
            positive(-dx - down) * scale, left_up,          positive(-dy - across) * scale, right_up,
        };
        for (int o = 0; o < WP_ORIENTATIONS; o++) {
            upper[o][x] += parts[o] * upper_share;
            lower[o][x] += parts[o] * (1 - upper_share);
        }
    }
}

// Pools a finished row of cells along the row.
WP_LOOPS pool(Planes planes, int width, int cell, uint8_t *restrict cells) {
    float pixels[WP_CELLS_MAX_WIDTH][WP_ORIENTATIONS], pooled[WP_CELLS_MAX_WIDTH * WP_ORIENTATIONS];
    for (int x = 0; x < width; x++)
        for (int o = 0; o < WP_ORIENTATIONS; o++) pixels[x][o] = planes[o][x];
    for (int column = 0; column < width / cell; column++) {
        typedef float Cell __attribute__((vector_size(4 * WP_ORIENTATIONS)));
        Cell sums = {0}, pixel;
        int centre = column * cell + cell / 2, first = centre - cell + 1, end = centre + cell;
        for (int x = first < 0 ? 0 : first; x < (end < width ? end : width); x++) {
            memcpy(&pixel, pixels[x], sizeof pixel);
            sums += pixel * (float)(cell - __builtin_abs(x - centre));
        }
        memcpy(pooled + column * WP_ORIENTATIONS, &sums, sizeof sums);
    }
    for (int i = 0; i < width / cell * WP_ORIENTATIONS; i++) {
        float level = sqrtf(pooled[i]) * (36 / (float)cell) + 0.5f;
        cells[i] = (uint8_t)(int32_t)(level < 127 ? level : 127);
    }
}

WP_LOOPS orientation_cells(const uint8_t *image, int width, int height, int cell, uint8_t *cells) {
    Planes planes[2];
    for (int o = 0; o < WP_ORIENTATIONS; o++) memset(planes[0][o], 0, width * sizeof(float));
    // The pixel rows from one cell's centre to the next feed those two rows of cells.
    for (int row = -1; row < height / cell; row++) {
        float(*upper)[PITCH] = planes[(row + 1) % 2], (*lower)[PITCH] = planes[(row + 2) % 2];
        for (int o = 0; o < WP_ORIENTATIONS; o++) memset(lower[o], 0, width * sizeof(float));
        for (int below = 0; below < cell; below++) {
            int y = row * cell + cell / 2 + below;
            if (y > 0 && y < height - 1) add_row(image + (size_t)y * width, width, 1 - (float)below / cell, upper, lower);
        }
        if (row >= 0) pool(upper, width, cell, cells + (size_t)row * (width / cell) * WP_ORIENTATIONS);
    }
}

WP_IN_EVERY_FORM(wp_orientation_cells, orientation_cells,
                 (const uint8_t *image, int width, int height, int cell, uint8_t *cells), (image, width, height, cell, cells))
