// The shortest closed path through the dual graph, whose nodes are segments and whose edges are triplets of points.
// A closed path must end on the segment it started from, so each first segment needs a pass of its own. One pass that
// may start anywhere bounds them all from below; they are then tried from the lowest bound up, until none can win.
#include <math.h>

#include "closed_path_forms.h"
#include "isa.h"

static void edge_costs_scalar(const wp_curve_point *last, const wp_curve_point *here, const wp_curve_point *next,
                              segments *edges) {
    for (int a = 0; a < N; a++)
        for (int b = 0; b < N; b++)
            for (int c = 0; c < N; c++) {
                float in_x = here->x[b] - last->x[a], in_y = here->y[b] - last->y[a];
                float out_x = next->x[c] - here->x[b], out_y = next->y[c] - here->y[b];
                float out = sqrtf(out_x * out_x + out_y * out_y), stretch = out - here->length;
                float sides = sqrtf(in_x * in_x + in_y * in_y) * out;
                float chord = sqrtf((in_x + out_x) * (in_x + out_x) + (in_y + out_y) * (in_y + out_y));
                float bend = 2 * (in_x * out_y - in_y * out_x) / (sides * chord) - here->curvature;
                float cost =
                    next->cost[c] + here->length_weight * stretch * stretch + here->curvature_weight * bend * bend;
                edges[a][b][c] = in_x * out_x + in_y * out_y > SHARPEST_TURN * sides && cost >= 0 ? cost : INFINITY;
            }
}

static void advance_scalar(segments before, segments *edges, segments after) {
    for (int b = 0; b < N; b++) {
        for (int c = 0; c < N; c++) after[b][c] = INFINITY;
        for (int a = 0; a < N; a++)
            for (int c = 0; c < N; c++) {
                float cost = before[a][b] + edges[a][b][c];
                after[b][c] = cost < after[b][c] ? cost : after[b][c];
            }
    }
}

typedef struct {
    advance *step;
    segments *edges;    // N of them at each point
    segments *reached;  // the least cost of each segment that leaves each point
    int32_t count;
} graph;

// Goes round from segment `first` (last point to point 0), or from any where it is negative, and back to those
// segments.
static float *go_round(const graph *g, int first) {
    segments start;
    for (int i = 0; i < N * N; i++) start[i / N][i % N] = first < 0 || i == first ? 0 : INFINITY;
    for (int32_t k = 0; k < g->count; k++) g->step(k ? g->reached[k - 1] : start, g->edges + k * N, g->reached[k]);
    return (float *)(g->reached + g->count - 1);
}

static void walk_back(const graph *g, int first, int32_t *chosen) {
    int b = first / N, c = first % N;
    chosen[g->count - 1] = b;
    for (int32_t k = g->count - 1; k > 0; k--) {
        int a = 0;
        while (a < N - 1 && g->reached[k - 1][a][b] + g->edges[k * N + a][b][c] > g->reached[k][b][c]) a++;
        c = b, b = chosen[k - 1] = a;
    }
}

float wp_closed_path(const wp_curve_point *points, int32_t count, float *work, int32_t *chosen) {
    graph g = {advance_scalar, (segments *)work, (segments *)work + count * N, count};
    edge_costs *costs = edge_costs_scalar;
#if defined(__x86_64__)
    if (wp_isa_in_use() == WP_AVX512) costs = wp_edge_costs_avx512, g.step = wp_advance_avx512;
    if (wp_isa_in_use() == WP_AVX2) costs = wp_edge_costs_avx2, g.step = wp_advance_avx2;
#endif
    for (int32_t k = 0; k < count; k++) {
        costs(points + (k + count - 1) % count, points + k, points + (k + 1) % count, g.edges + k * N);
        chosen[k] = 0;
    }
    float bounds[N * N], best = INFINITY;
    const float *open = go_round(&g, -1);
    for (int i = 0; i < N * N; i++) bounds[i] = open[i];
    for (;;) {
        int first = 0;
        for (int i = 1; i < N * N; i++)
            if (bounds[i] < bounds[first]) first = i;
        if (!(bounds[first] < best)) return best;
        bounds[first] = INFINITY;
        float cost = go_round(&g, first)[first];
        if (cost < best) best = cost, walk_back(&g, first, chosen);
    }
}
