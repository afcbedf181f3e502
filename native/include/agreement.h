// Geometric verification: a match counts by the neighbours that move with it.
#pragma once

#include <stddef.h>

// `matches` is nine planes of `count` floats: x and y in the query, u and v in the reference,
// the linear map (ux, uy, vx, vy) that the match implies around itself, and its weight.
// support[i] = the summed weight of the other matches, from `nearest` to `reach` away in the query, that land within
// sqrt(slack^2 + (stretch * distance)^2) of where match i's map puts them. Each fades to nothing at that limit.
void wp_agreement(const float *matches, size_t count, float nearest, float reach, float slack, float stretch,
                  float *support);
