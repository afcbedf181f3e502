// closed_path.c's two inner loops. A vector holds LANES candidates of the next point.
#include <math.h>

#include "closed_path_forms.h"

TARGET void FORM(wp_edge_costs)(const wp_curve_point *last, const wp_curve_point *here, const wp_curve_point *next,
                                segments *edges) {
    for (int c = 0; c < N; c += LANES)
        for (int b = 0; b < N; b++) {
            floats out_x = *(const floats *)(next->x + c) - here->x[b],
                   out_y = *(const floats *)(next->y + c) - here->y[b];
            floats out = root(out_x * out_x + out_y * out_y), stretch = out - here->length;
            floats node = *(const floats *)(next->cost + c) + here->length_weight * stretch * stretch;
            for (int a = 0; a < N; a++) {
                float in_x = here->x[b] - last->x[a], in_y = here->y[b] - last->y[a];
                floats sides = sqrtf(in_x * in_x + in_y * in_y) * out;
                floats chord = root((in_x + out_x) * (in_x + out_x) + (in_y + out_y) * (in_y + out_y));
                floats bend = 2 * (in_x * out_y - in_y * out_x) / (sides * chord) - here->curvature;
                floats cost = node + here->curvature_weight * bend * bend;
                ints allowed = (in_x * out_x + in_y * out_y > SHARPEST_TURN * sides) & (cost >= 0);
                *(floats *)&edges[a][b][c] = choose(allowed, cost, spread(INFINITY));
            }
        }
}

TARGET void FORM(wp_advance)(segments before, segments *edges, segments after) {
    for (int c = 0; c < N; c += LANES)
        for (int b = 0; b < N; b++) {
            floats least = spread(INFINITY);
            for (int a = 0; a < N; a++) least = lesser(least, before[a][b] + *(floats *)&edges[a][b][c]);
            *(floats *)&after[b][c] = least;
        }
}
