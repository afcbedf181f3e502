// ground.c's support, for LANES points at once.
#include "ground.h"

TARGET int32_t FORM(wp_ground_support)(const cloud *points, const float *plane, float tolerance, float *support) {
    floats sums = {0};
    int32_t i = 0;
    for (; i + LANES <= points->count; i += LANES) {
        floats off = (plane[0] * *(const floats *)(points->x + i) + plane[1] * *(const floats *)(points->y + i) +
                      plane[2] * *(const floats *)(points->z + i) - plane[3]) *
                     (1 / tolerance);
        floats closeness = 1 - off * off;
        sums += where(closeness > 0, closeness * *(const floats *)(points->weight + i));
    }
    for (int lane = 0; lane < LANES; lane++) *support += sums[lane];
    return i;
}
