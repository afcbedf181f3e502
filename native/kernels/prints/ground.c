// The ground's plane: the best of many planes through three points (MSAC, with a fixed seed), polished by least
// squares under Tukey's biweight, so that the print, debris and whatever else is in view have no say.
#include "ground.h"

#include <math.h>
#include <string.h>

#include "isa.h"
#include "level.h"

enum { TRIALS = 256, POLISH_ROUNDS = 12 };
#define POLISH_REACH 2.0f  // in tolerances
#define SETTLED 1e-9       // half the square of the last turn, in radians

static inline float closeness(const cloud *points, int32_t i, const float *plane, float tolerance) {
    float off =
        (plane[0] * points->x[i] + plane[1] * points->y[i] + plane[2] * points->z[i] - plane[3]) * (1 / tolerance);
    return 1 - off * off > 0 ? 1 - off * off : 0;
}

static float support(const cloud *points, const float *plane, float tolerance) {
    float sum = 0;
    int32_t i = 0;
#if defined(__x86_64__)
    if (wp_isa_in_use() == WP_AVX512) i = wp_ground_support_avx512(points, plane, tolerance, &sum);
    if (wp_isa_in_use() == WP_AVX2) i = wp_ground_support_avx2(points, plane, tolerance, &sum);
#endif
    for (; i < points->count; i++) sum += closeness(points, i, plane, tolerance) * points->weight[i];
    return sum;
}

static int plane_from(const double *normal, const double *point, float *plane) {
    double length = sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
    double distance = (normal[0] * point[0] + normal[1] * point[1] + normal[2] * point[2]) / length;
    if (!(fabs(distance) > 1 && fabs(distance) < 1e9)) return 0;
    for (int i = 0; i < 3; i++) plane[i] = (float)(normal[i] / copysign(length, distance));
    plane[3] = (float)fabs(distance);
    return 1;
}

static void cross(const double *a, const double *b, double *out) {
    for (int i = 0; i < 3; i++) out[i] = a[(i + 1) % 3] * b[(i + 2) % 3] - a[(i + 2) % 3] * b[(i + 1) % 3];
}

static int random_plane(const cloud *points, uint64_t *state, float *plane) {
    double corners[3][3], normal[3];
    for (int corner = 0; corner < 3; corner++) {
        *state = *state * 6364136223846793005u + 1442695040888963407u;
        uint64_t i = ((*state >> 32) * (uint64_t)points->count) >> 32;
        corners[corner][0] = points->x[i], corners[corner][1] = points->y[i], corners[corner][2] = points->z[i];
        for (int axis = 0; corner && axis < 3; axis++) corners[corner][axis] -= corners[0][axis];
    }
    cross(corners[1], corners[2], normal);
    return plane_from(normal, corners[0], plane);
}

// Moves the plane to the weighted points' flattest direction. Returns whether it still turns.
static int polish(const cloud *points, float reach, float *plane) {
    double total = 0, mean[3] = {0}, scatter[3][3] = {{0}};
    for (int32_t i = 0; i < points->count; i++) {
        double near = closeness(points, i, plane, reach), weight = near * near * points->weight[i];
        double point[3] = {points->x[i], points->y[i], points->z[i]};
        if (!(weight > 0)) continue;
        total += weight;
        for (int a = 0; a < 3; a++) {
            mean[a] += weight * point[a];
            for (int b = 0; b <= a; b++) scatter[a][b] += weight * point[a] * point[b];
        }
    }
    for (int a = 0; a < 3; a++) {
        mean[a] /= total;
        for (int b = 0; b <= a; b++) scatter[a][b] = scatter[b][a] = scatter[a][b] / total - mean[a] * mean[b];
    }
    // One step of inverse iteration, by the adjugate, whose rows are cross products.
    double normal[3], row[3], before[3] = {plane[0], plane[1], plane[2]};
    for (int a = 0; a < 3; a++) {
        cross(scatter[(a + 1) % 3], scatter[(a + 2) % 3], row);
        normal[a] = row[0] * before[0] + row[1] * before[1] + row[2] * before[2];
    }
    if (!plane_from(normal, mean, plane)) return 0;
    double turn[3], after[3] = {plane[0], plane[1], plane[2]};
    cross(before, after, turn);
    return turn[0] * turn[0] + turn[1] * turn[1] + turn[2] * turn[2] > 2 * SETTLED;
}

float wp_fit_ground(const float *points, int32_t count, float tolerance, float *plane) {
    const cloud all = {points, points + count, points + 2 * (int64_t)count, points + 3 * (int64_t)count, count};
    uint64_t state = 1;
    float best = 0, trial[4], weight = 0, weight_on_plane = 0;
    for (int n = 0; count >= 3 && n < TRIALS; n++) {
        float found = random_plane(&all, &state, trial) ? support(&all, trial, tolerance) : 0;
        if (found > best) best = found, memcpy(plane, trial, sizeof trial);
    }
    if (best == 0) return 0;
    for (int round = 0; round < POLISH_ROUNDS && polish(&all, POLISH_REACH * tolerance, plane);) round++;
    for (int32_t i = 0; i < count; i++) {
        weight += all.weight[i];
        if (closeness(&all, i, plane, POLISH_REACH * tolerance) > 0) weight_on_plane += all.weight[i];
    }
    return weight_on_plane / weight;
}
