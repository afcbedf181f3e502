#pragma once

#include "closed_path.h"

enum { N = WP_CANDIDATES };
typedef float segments[N][N];  // one value for each candidate of a point, with each candidate of the next

// Turns sharper than the angle with this cosine are no edges of the graph.
#define SHARPEST_TURN -0.5f

// edges[a][b][c] = the cost of going on to candidate c of `next`, from a of `last` through b of `here`.
typedef void edge_costs(const wp_curve_point *last, const wp_curve_point *here, const wp_curve_point *next,
                        segments *edges);
// after[b][c] = min over a of before[a][b] + edges[a][b][c]
typedef void advance(segments before, segments *edges, segments after);

edge_costs wp_edge_costs_avx2, wp_edge_costs_avx512;
advance wp_advance_avx2, wp_advance_avx512;
