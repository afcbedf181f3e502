// Dense gradient descriptors: cells of oriented edge strength, read four by four and projected to bytes.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum {
    WP_ORIENTATIONS = 8,
    WP_CELLS_ACROSS = 4,
    WP_CELLS_MAX_WIDTH = 1024,
    WP_DESCRIPTOR_DIMS = 64,
    WP_DESCRIPTOR_LENGTH = 160
};

// cells[row][column][orientation], for height / cell rows and width / cell columns: the square root of the edge
// strength that points that way, pooled under a triangle two cells wide, from 0 to 127.
// `width` is at most WP_CELLS_MAX_WIDTH.
void wp_orientation_cells(const uint8_t *image, int width, int height, int cell, uint8_t *cells);

// One descriptor for each of `corners`, the number of its top left cell. Its 4 x 4 cells are 128 values, which are
// multiplied by weights[128 / 4][dims][4] and by scales[dims]. The result is brought to WP_DESCRIPTOR_LENGTH, clipped to
// 63 either way and stored plus 128.
void wp_describe_cells(const uint8_t *cells, int columns, const int32_t *corners, size_t count, const int8_t *weights,
                       const float *scales, uint8_t *descriptors);
