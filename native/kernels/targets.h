// Function attributes for the vector forms, so that one build runs on every processor of its family.
#pragma once

#define WP_TARGET_AVX2 __attribute__((target("avx2,fma")))
#define WP_TARGET_AVX512 __attribute__((target("avx2,fma,avx512f,avx512bw,avx512dq,avx512vl,avx512vnni")))
