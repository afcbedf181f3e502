// Robust ridge regression of a smooth warp on noisy point matches.
#pragma once

#include <stddef.h>

enum { WP_WARP_TERMS = 32 };

// The warp takes point i to basis[i] . warp[0] and basis[i] . warp[1]. Each of `rounds` weighs a match by
// weights[i] / (1 + miss^2 / tolerances[round][i]^2)^2 (Geman and McClure), where `miss` is how far the warp so far
// lands from targets[i], and solves for the warp again, with term t drawn to prior[.][t] by stiffness[t] > 0.
// `misses` receives the final distances.
void wp_fit_warp(const float *basis, const float *targets, const float *weights, const float *tolerances, size_t count,
                 size_t rounds, const float *stiffness, const float *prior, float *warp, float *misses);
