// Dense gradient descriptors: cells of oriented edge strength, read four by four and projected to bytes.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { WP_ORIENTATIONS = 8, WP_CELLS_ACROSS = 4, WP_DESCRIPTOR_DIMS = 32, WP_CELLS_MAX_WIDTH = 1024 };

// cells[row][column][orientation], for height / cell rows and width / cell columns: the square root of the edge
// strength that points that way, pooled under a triangle two cells wide. `width` is at most WP_CELLS_MAX_WIDTH.
void wp_orientation_cells(const uint8_t *image, int width, int height, int cell, float *cells);

// One descriptor for each of `corners`, the number of its top left cell. It reads 4 x 4 cells, `step` cells apart, and
// scales them to unit length. projection[128][dims] and then centre[dims] apply; the result, scaled to `length` and
// clipped to 63 either way, is stored plus 128.
void wp_describe_cells(const float *cells, int columns, int step, const int32_t *corners, size_t count,
                       const float *projection, const float *centre, float length, uint8_t *descriptors);
