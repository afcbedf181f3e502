#include <math.h>

#include "agreement.h"
#include "coat_checks.h"
#include "warp.h"
#include "warp_fit.h"

enum { TERMS = WP_WARP_TERMS };

static void check_agreement(size_t count) {
    float *matches = random_floats(9 * count, 0, 1);
    CHECK_FORMS_AGREE(count * sizeof(float), wp_agreement(matches, count, 0.05f, 0.7f, 0.2f, 0.3f, out));
    free(matches);
}

static void check_fit(size_t count, size_t rounds) {
    float *basis = random_floats(count * TERMS, -1, 1), *targets = random_floats(2 * count, 0, 9);
    float *weights = random_floats(count, 0, 1), *tolerances = random_floats(rounds * count, 0.1f, 9);
    float *stiffness = random_floats(TERMS, 0.01f, 1), *prior = random_floats(2 * TERMS, -1, 1);
    CHECK_FORMS_AGREE((2 * TERMS + count) * sizeof(float), wp_fit_warp(basis, targets, weights, tolerances, count, rounds,
                                                                       stiffness, prior, out, (float *)out + 2 * TERMS));
    free(basis), free(targets), free(weights), free(tolerances), free(stiffness), free(prior);
}

static void check_warp(int image_width, int image_height, int width, int height) {
    uint8_t *image = random_bytes((size_t)image_width * image_height, 256);
    float *factors = random_floats(2 * height * WP_WARP_PROFILES, -6, 9);
    float *profiles = random_floats(WP_WARP_PROFILES * width, -1, 1);
    const float odd[] = {0, NAN, INFINITY, -INFINITY, 1e30f};
    factors[random_below(2 * height * WP_WARP_PROFILES)] = odd[random_below(5)];
    CHECK_FORMS_AGREE((size_t)width * height, wp_warp(image, image_width, image_height, factors, profiles, width, height, out));
    free(image), free(factors), free(profiles);
}

int main(void) {
    check_warp(2, 2, WP_WARP_MAX_WIDTH, 1);
    for (int trial = 0; trial < 60; trial++) {
        check_agreement(random_below(70));
        check_fit(random_below(40), random_below(3));
        check_warp(2 + random_below(20), 2 + random_below(20), 1 + random_below(70), 1 + random_below(5));
    }
}
