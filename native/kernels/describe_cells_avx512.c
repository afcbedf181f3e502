#include "describe_cells.h"

#if defined(__x86_64__)
// A lane is one dimension of a descriptor. Sixteen registers hold the whole batch.
WP_TARGET_AVX512 void wp_project_avx512(const uint8_t *const first[BATCH], size_t pitch, const int8_t *weights,
                                        const float *scales, uint8_t descriptors[BATCH][DIMS]) {
    __m512i sums[BATCH][4] = {{{0}}};
    for (size_t i = 0; i < RAW; i += 4)
        for (int b = 0; b < BATCH; b++) {
            __m512i values = _mm512_set1_epi32(four_bytes(first[b] + i / RUN * pitch + i % RUN));
            for (int v = 0; v < 4; v++)
                sums[b][v] = add_products_avx512(sums[b][v], values, _mm512_loadu_si512(weights + i * DIMS + 64 * v));
        }
    int32_t stored[BATCH][DIMS];
    for (int b = 0; b < BATCH; b++)
        for (int v = 0; v < 4; v++) _mm512_storeu_si512(stored[b] + 16 * v, sums[b][v]);
    for (int b = 0; b < BATCH; b++) normalise(stored[b], scales, descriptors[b]);
}
#endif
