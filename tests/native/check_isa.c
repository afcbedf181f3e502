#include "check.h"

int main(void) {
#if defined(__aarch64__)
    CHECK(wp_isa_in_use() == WP_NEON);
    CHECK(!wp_isa_force(WP_AVX2));
#else
    CHECK(!wp_isa_force(WP_NEON));
#endif
    FOR_EACH_FORM CHECK(wp_isa_in_use() == form);
}
