#include <math.h>

#include "check.h"
#include "level.h"

static float uniform(float low, float high) { return low + (high - low) * random_below(1 << 20) / (1 << 20); }

static float now_and_then_odd(float value, uint32_t one_in) {
    const float odd[] = {0, -1, NAN, INFINITY, -INFINITY, 1e30f, 1e-30f};
    return random_below(one_in) ? value : odd[random_below(sizeof odd / sizeof *odd)];
}

static void check_render(void) {
    int32_t width = 2 + random_below(40), height = 2 + random_below(30), size = 1 + random_below(40);
    float *depth = malloc(width * height * sizeof *depth);
    uint8_t *color = malloc(3 * width * height);
    for (int i = 0; i < width * height; i++) depth[i] = now_and_then_odd(uniform(490, 510), 8);
    for (int i = 0; i < 3 * width * height; i++) color[i] = random_below(256);
    wp_frame frame = {depth, width,        height,        now_and_then_odd(500, 20),
                      500,   width / 2.0f, height / 2.0f, now_and_then_odd(uniform(-0.2f, 0.2f), 20),
                      0.1f,  0.01f,        -0.01f,        0.05f};
    float tilt = uniform(-0.5f, 0.5f), step = now_and_then_odd(uniform(0.3f, 2), 20);
    wp_view view = {{-step * size / 2, -step * size / 2, now_and_then_odd(500, 20)},
                    {step * cosf(tilt), 0, -step * sinf(tilt)},
                    {0, step, 0},
                    {sinf(tilt), 0, cosf(tilt)},
                    now_and_then_odd(500, 20),
                    size,
                    random_below(4)};

    float *expected = malloc(size * size * sizeof *expected), *found = malloc(size * size * sizeof *found);
    uint8_t *expected_color = malloc(3 * size * size), *found_color = malloc(3 * size * size);
    wp_isa_force(WP_SCALAR);
    wp_render(&frame, &view, color, expected, expected_color);
    FOR_EACH_FORM {
        wp_render(&frame, &view, color, found, found_color);
        for (int i = 0; i < size * size; i++) CHECK(found[i] == expected[i] || (isnan(found[i]) && isnan(expected[i])));
        for (int i = 0; i < 3 * size * size; i++) CHECK(found_color[i] == expected_color[i]);
        wp_render(&frame, &view, NULL, found, NULL);
    }
    free(depth), free(color), free(expected), free(found), free(expected_color), free(found_color);
}

// The plane z = 600 + slope * x, with a quarter of the points elsewhere or odd.
static void check_ground(int32_t count) {
    float *points = malloc((4 * count + !count) * sizeof *points), slope = uniform(-0.5f, 0.5f), plane[4];
    for (int i = 0; i < count; i++) {
        points[i] = uniform(-300, 300), points[count + i] = uniform(-300, 300), points[3 * count + i] = 1;
        points[2 * count + i] =
            i % 4 == 3 ? now_and_then_odd(uniform(0, 400), 2) : 600 + slope * points[i] + uniform(-0.5f, 0.5f);
    }
    FOR_EACH_FORM {
        float share = wp_fit_ground(points, count, 4, plane);
        if (count < 3) CHECK(share == 0);
        if (count >= 40)
            CHECK(share > 0.7f && fabsf(plane[0] / plane[2] + slope) < 0.002f &&
                  fabsf(plane[3] / plane[2] - 600) < 0.5f);
    }
    free(points);
}

static void check_lens(void) {
    wp_frame frame = {NULL, 0, 0, 380, 383, 254, 190, 0.1f, -0.2f, -0.01f, 0.004f, -0.1f};
    float u = uniform(60, 450), v = uniform(30, 360), point[3] = {u, v, uniform(400, 4000)};
    wp_back_project(&frame, point, 1);
    wp_project(&frame, point, 1);
    CHECK(fabsf(point[0] - u) < 0.02f && fabsf(point[1] - v) < 0.02f);
}

int main(void) {
    for (int trial = 0; trial < 100; trial++) check_render(), check_ground(trial), check_lens();
}
