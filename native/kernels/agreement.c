#include "agreement.h"

#include "forms.h"

WP_LOOPS agreement(const float *restrict matches, size_t count, float nearest, float reach, float slack, float stretch,
                   float *restrict support) {
    const float *x = matches, *y = x + count, *u = y + count, *v = u + count;
    const float *ux = v + count, *uy = ux + count, *vx = uy + count, *vy = vx + count, *weight = vy + count;
    for (size_t i = 0; i < count; i++) support[i] = 0;
    for (size_t j = 0; j < count; j++) {
        float lent = weight[j];
        if (lent == 0) continue;
        for (size_t i = 0; i < count; i++) {
            float dx = x[j] - x[i], dy = y[j] - y[i], apart = dx * dx + dy * dy;
            float du = u[j] - u[i] - (ux[i] * dx + uy[i] * dy), dv = v[j] - v[i] - (vx[i] * dx + vy[i] * dy);
            float share = lent - lent * (du * du + dv * dv) / (slack * slack + stretch * stretch * apart);
            support[i] += ((share > 0) & (apart > nearest * nearest) & (apart < reach * reach)) ? share : 0;
        }
    }
}

WP_IN_EVERY_FORM(wp_agreement, agreement,
                 (const float *matches, size_t count, float nearest, float reach, float slack, float stretch, float *support),
                 (matches, count, nearest, reach, slack, stretch, support))
