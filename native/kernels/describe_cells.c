#include "describe_cells.h"

static void project_scalar(const uint8_t *const first[BATCH], size_t pitch, const int8_t *weights, const float *scales,
                           uint8_t descriptors[BATCH][DIMS]) {
    for (int b = 0; b < BATCH; b++) {
        int32_t sums[DIMS] = {0};
        for (int i = 0; i < RAW; i++)
            for (int d = 0; d < DIMS; d++)
                sums[d] += first[b][i / RUN * pitch + i % RUN] * weights[(i / 4 * DIMS + d) * 4 + i % 4];
        normalise(sums, scales, descriptors[b]);
    }
}

void wp_describe_cells(const uint8_t *cells, int columns, const int32_t *corners, size_t count, const int8_t *weights,
                       const float *scales, uint8_t *descriptors) {
    wp_project_form *project = WP_FORM_IN_USE(wp_project, project_scalar);
    for (size_t done = 0; done < count; done += BATCH) {
        size_t batch = count - done < BATCH ? count - done : BATCH;
        const uint8_t *first[BATCH];
        uint8_t projected[BATCH][DIMS];
        for (size_t b = 0; b < BATCH; b++) first[b] = cells + (size_t)corners[done + b % batch] * WP_ORIENTATIONS;
        project(first, (size_t)columns * WP_ORIENTATIONS, weights, scales, projected);
        for (size_t b = 0; b < batch; b++) memcpy(descriptors + (done + b) * DIMS, projected[b], DIMS);
    }
}
