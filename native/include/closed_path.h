// The closed interest curve of least cost (Lokare and others 2014, section VII).
#pragma once

#include <stdint.h>

enum { WP_CANDIDATES = 16, WP_MOST_CURVE_POINTS = 64 };

// One point of the curve: where it may lie, and what the model expects there.
typedef struct {
    float x[WP_CANDIDATES], y[WP_CANDIDATES];
    float cost[WP_CANDIDATES];          // each candidate's weighted manifold error
    float length, length_weight;        // of the segment to the next point
    float curvature, curvature_weight;  // Menger's, signed, at this point
} wp_curve_point;

// Chooses a candidate for each of `count` points, from 3 to WP_MOST_CURVE_POINTS, and returns the curve's cost, which
// is infinite where every curve folds back on itself.
// `work` holds count * (WP_CANDIDATES + 1) * WP_CANDIDATES^2 floats.
float wp_closed_path(const wp_curve_point *points, int32_t count, float *work, int32_t *chosen);
