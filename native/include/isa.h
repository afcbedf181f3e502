// Which instruction set the kernels use. Each kernel's entry point switches on wp_isa_in_use().
#pragma once

typedef enum { WP_SCALAR, WP_NEON, WP_AVX2, WP_AVX512, WP_ISA_COUNT } wp_isa;

int wp_isa_supported(wp_isa isa);

// The widest supported set, unless another was forced.
wp_isa wp_isa_in_use(void);

// For tests and benchmarks. Returns 0, and changes nothing, where the processor lacks the set.
int wp_isa_force(wp_isa isa);
