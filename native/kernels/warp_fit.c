#include "warp_fit.h"

#include <math.h>

#include "forms.h"

enum { TERMS = WP_WARP_TERMS, BATCH = 8 };

WP_LOOPS measure(const float *restrict basis, const float *restrict targets, size_t count, const float *restrict warp,
                 float *restrict misses) {
    for (size_t i = 0; i < count; i++, basis += TERMS) {
        float squared = 0;
        for (int axis = 0; axis < 2; axis++) {
            typedef float Eight __attribute__((vector_size(32), aligned(4)));
            const Eight *terms = (const Eight *)basis, *values = (const Eight *)(warp + axis * TERMS);
            Eight sums = (terms[0] * values[0] + terms[1] * values[1]) + (terms[2] * values[2] + terms[3] * values[3]);
            float miss = ((sums[0] + sums[4]) + (sums[1] + sums[5])) + ((sums[2] + sums[6]) + (sums[3] + sums[7]));
            miss -= targets[2 * i + axis];
            squared += miss * miss;
        }
        misses[i] = sqrtf(squared);
    }
}

// The normal equations are TERMS rows, then the two right-hand sides. Matches are added a batch at a time, so that
// the sums pass through memory once for each batch.
WP_LOOPS add_batch(float (*restrict rows)[TERMS + 2], const float *weights, float (*restrict equations)[TERMS]) {
    for (int row = 0; row < TERMS + 2; row++) {
        float factors[BATCH];
        for (int b = 0; b < BATCH; b++) factors[b] = weights[b] * rows[b][row];
#pragma GCC unroll 1
        for (int t = 0; t < TERMS; t++) {
            float sum = equations[row][t];
            for (int b = 0; b < BATCH; b++) sum += factors[b] * rows[b][t];
            equations[row][t] = sum;
        }
    }
}

// Gauss-Jordan elimination by columns, which needs no pivoting because the matrix is positive definite.
WP_LOOPS solve(float (*equations)[TERMS], float *warp) {
    for (int pivot = 0; pivot < TERMS; pivot++) {
        float step[TERMS], inverse = 1 / equations[pivot][pivot];
        for (int t = 0; t < TERMS; t++) step[t] = equations[pivot][t] * inverse;
        step[pivot] = 1 - inverse;
        for (int row = pivot + 1; row < TERMS + 2; row++) {
            float factor = equations[row][pivot];
            for (int t = 0; t < TERMS; t++) equations[row][t] -= factor * step[t];
            equations[row][pivot] = factor * inverse;
        }
    }
    for (int t = 0; t < TERMS; t++) warp[t] = equations[TERMS][t], warp[TERMS + t] = equations[TERMS + 1][t];
}

WP_LOOPS fit_warp(const float *basis, const float *targets, const float *weights, const float *tolerances, size_t count,
                  size_t rounds, const float *stiffness, const float *prior, float *warp, float *misses) {
    measure(basis, targets, count, warp, misses);
    for (size_t round = 0; round < rounds; round++, tolerances += count) {
        float equations[TERMS + 2][TERMS] = {{0}}, rows[BATCH][TERMS + 2] = {{0}}, batch_weights[BATCH];
        for (int t = 0; t < TERMS; t++) {
            equations[t][t] = stiffness[t];
            equations[TERMS][t] = stiffness[t] * prior[t], equations[TERMS + 1][t] = stiffness[t] * prior[TERMS + t];
        }
        int filled = 0;
        for (size_t i = 0; i < count; i++) {
            float excess = 1 + misses[i] * misses[i] / (tolerances[i] * tolerances[i]);
            batch_weights[filled] = weights[i] / (excess * excess);
            if (!(batch_weights[filled] > 1e-3f)) continue;
            for (int t = 0; t < TERMS; t++) rows[filled][t] = basis[i * TERMS + t];
            rows[filled][TERMS] = targets[2 * i], rows[filled][TERMS + 1] = targets[2 * i + 1];
            if (++filled == BATCH) add_batch(rows, batch_weights, equations), filled = 0;
        }
        while (filled < BATCH) batch_weights[filled++] = 0;
        add_batch(rows, batch_weights, equations);
        solve(equations, warp);
        measure(basis, targets, count, warp, misses);
    }
}

WP_IN_EVERY_FORM(wp_fit_warp, fit_warp,
                 (const float *basis, const float *targets, const float *weights, const float *tolerances, size_t count,
                  size_t rounds, const float *stiffness, const float *prior, float *warp, float *misses),
                 (basis, targets, weights, tolerances, count, rounds, stiffness, prior, warp, misses))
