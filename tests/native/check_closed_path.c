#include <math.h>

#include "check.h"
#include "closed_path.h"

enum { N = WP_CANDIDATES };

// The cost as the paper states it, in doubles.
static double cost_of(const wp_curve_point *points, int count, const int32_t *chosen) {
    double cost = 0;
    for (int k = 0; k < count; k++) {
        int last = (k + count - 1) % count, next = (k + 1) % count;
        const wp_curve_point *here = points + k;
        double x = here->x[chosen[k]], y = here->y[chosen[k]];
        double in_x = x - points[last].x[chosen[last]], in_y = y - points[last].y[chosen[last]];
        double out_x = points[next].x[chosen[next]] - x, out_y = points[next].y[chosen[next]] - y;
        double sides = hypot(in_x, in_y) * hypot(out_x, out_y);
        if (in_x * out_x + in_y * out_y <= -0.5 * sides) return INFINITY;
        double curvature = 2 * (in_x * out_y - in_y * out_x) / (sides * hypot(in_x + out_x, in_y + out_y));
        cost += here->cost[chosen[k]] + here->length_weight * pow(hypot(out_x, out_y) - here->length, 2) +
                here->curvature_weight * pow(curvature - here->curvature, 2);
    }
    return cost;
}

static double least_of_all(const wp_curve_point *points, int count, int32_t *chosen, int from) {
    if (from == count) return cost_of(points, count, chosen);
    double least = INFINITY;
    for (chosen[from] = 0; chosen[from] < N; chosen[from]++)
        least = fmin(least, least_of_all(points, count, chosen, from + 1));
    return least;
}

static void check(int count, int odd) {
    wp_curve_point *points = malloc(count * sizeof *points);
    float *work = malloc(count * (N + 1) * N * N * sizeof *work), radius = 2.0f * count, angle = 6.2831853f / count;
    int32_t *chosen = malloc(count * sizeof *chosen);
    for (int k = 0; k < count; k++) {
        points[k] = (wp_curve_point){
            .length = radius * angle, .length_weight = 0.3f, .curvature = 1 / radius, .curvature_weight = 100};
        for (int i = 0; i < N; i++) {
            points[k].x[i] = radius * cosf(k * angle) + random_below(800) / 100.0f;
            points[k].y[i] = radius * sinf(k * angle) + random_below(800) / 100.0f;
            points[k].cost[i] = random_below(500) / 100.0f;
        }
        if (odd) points[k].x[random_below(N)] = NAN, points[k].cost[random_below(N)] = k % 2 ? INFINITY : -1e9f;
    }
    wp_isa_force(WP_SCALAR);
    float expected = wp_closed_path(points, count, work, chosen);
    if (count == 4 && !odd) CHECK(fabs(expected - least_of_all(points, count, chosen, 0)) < 1e-3);
    FOR_EACH_FORM {
        CHECK(wp_closed_path(points, count, work, chosen) == expected);
        for (int k = 0; k < count; k++) CHECK(chosen[k] >= 0 && chosen[k] < N);
        if (isfinite(expected)) CHECK(fabs(cost_of(points, count, chosen) - expected) < 1e-4 * expected);
    }
    free(points), free(work), free(chosen);
}

int main(void) {
    const int counts[] = {3, 4, 4, 4, 5, 8, 9, 16};
    for (int i = 0; i < 16; i++) check(counts[i / 2], i % 2);
}
