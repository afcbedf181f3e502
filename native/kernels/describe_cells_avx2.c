#include "describe_cells.h"

#if defined(__x86_64__)
// A lane is one dimension. Eight registers hold one descriptor.
WP_TARGET_AVX2 void wp_project_avx2(const uint8_t *const first[BATCH], size_t pitch, const int8_t *weights,
                                    const float *scales, uint8_t descriptors[BATCH][DIMS]) {
    for (int b = 0; b < BATCH; b++) {
        __m256i sums[8] = {{0}};
        for (size_t i = 0; i < RAW; i += 4) {
            __m256i values = _mm256_set1_epi32(four_bytes(first[b] + i / RUN * pitch + i % RUN));
            for (int v = 0; v < 8; v++)
                sums[v] = add_products_avx2(sums[v], values, _mm256_loadu_si256((const void *)(weights + i * DIMS + 32 * v)));
        }
        int32_t stored[DIMS];
        for (int v = 0; v < 8; v++) _mm256_storeu_si256((void *)(stored + 8 * v), sums[v]);
        normalise(stored, scales, descriptors[b]);
    }
}
#endif
