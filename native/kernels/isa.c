#include "isa.h"

static wp_isa in_use = WP_SCALAR;

int wp_isa_supported(wp_isa isa) {
    switch (isa) {
#if defined(__x86_64__)
    case WP_AVX2:
        return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma");
    case WP_AVX512:
        return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
               __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512vnni");
#elif defined(__aarch64__)
    case WP_NEON:
        return 1;
#endif
    default:
        return isa == WP_SCALAR;
    }
}

wp_isa wp_isa_in_use(void) { return in_use; }

int wp_isa_force(wp_isa isa) {
    if (!wp_isa_supported(isa)) return 0;
    in_use = isa;
    return 1;
}

__attribute__((constructor)) static void choose_widest(void) {
#if defined(__x86_64__)
    __builtin_cpu_init();
#endif
    for (wp_isa isa = WP_SCALAR; isa < WP_ISA_COUNT; isa++) wp_isa_force(isa);
}
