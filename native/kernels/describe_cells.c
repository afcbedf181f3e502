#include <math.h>
#include <string.h>

#include "descriptors.h"
#include "forms.h"

enum { DIMS = WP_DESCRIPTOR_DIMS, BATCH = 4 };
typedef float Half __attribute__((vector_size(2 * DIMS), aligned(4)));
typedef float Cell __attribute__((vector_size(4 * WP_ORIENTATIONS), aligned(4)));

WP_LOOPS store(const float *projected, float energy, const float *centre, float length, uint8_t *restrict descriptor) {
    float values[DIMS], squares[8] = {0}, total = 1e-12f, scale = 1 / sqrtf(energy + 1e-6f);
    for (int d = 0; d < DIMS; d++) values[d] = projected[d] * scale - centre[d];
    for (int d = 0; d < DIMS; d += 8)
        for (int i = 0; i < 8; i++) squares[i] += values[d + i] * values[d + i];
    for (int i = 0; i < 8; i++) total += squares[i];
    scale = energy > 0 ? length / sqrtf(total) : 0;  // a blank patch resembles nothing
    for (int d = 0; d < DIMS; d++) {
        float value = values[d] * scale + 128.5f;
        value = value > 65 ? value : 65;
        descriptor[d] = (uint8_t)(int32_t)(value < 191 ? value : 191);
    }
}

WP_LOOPS describe_cells(const float *cells, int columns, int step, const int32_t *corners, size_t count,
                        const float *projection, const float *centre, float length, uint8_t *descriptors) {
    for (size_t first = 0; first < count; first += BATCH) {
        Half sums[BATCH][2] = {{{0}}};
        Cell squares[BATCH] = {{0}};
        const Half *weights = (const Half *)projection;
        for (int place = 0; place < WP_CELLS_ACROSS * WP_CELLS_ACROSS; place++) {
            const float *cell[BATCH];
            size_t shift = (size_t)(place / WP_CELLS_ACROSS * columns + place % WP_CELLS_ACROSS) * step;
            for (size_t b = 0; b < BATCH; b++) {
                cell[b] = cells + (corners[first + b < count ? first + b : first] + shift) * WP_ORIENTATIONS;
                squares[b] += *(const Cell *)cell[b] * *(const Cell *)cell[b];
            }
            for (int o = 0; o < WP_ORIENTATIONS; o++, weights += 2)
                for (int b = 0; b < BATCH; b++)
                    for (int h = 0; h < 2; h++) sums[b][h] += weights[h] * cell[b][o];
        }
        float projected[BATCH][DIMS], energies[BATCH][WP_ORIENTATIONS];
        for (int b = 0; b < BATCH; b++) {
            *(Half *)projected[b] = sums[b][0], *(Half *)(projected[b] + DIMS / 2) = sums[b][1];
            *(Cell *)energies[b] = squares[b];
        }
        for (size_t b = 0; b < BATCH && first + b < count; b++) {
            float energy = 0;
            for (int o = 0; o < WP_ORIENTATIONS; o++) energy += energies[b][o];
            store(projected[b], energy, centre, length, descriptors + (first + b) * DIMS);
        }
    }
}

WP_IN_EVERY_FORM(wp_describe_cells, describe_cells,
                 (const float *cells, int columns, int step, const int32_t *corners, size_t count,
                  const float *projection, const float *centre, float length, uint8_t *descriptors),
                 (cells, columns, step, corners, count, projection, centre, length, descriptors))
