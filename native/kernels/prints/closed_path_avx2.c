#if defined(__x86_64__)
#include "lanes_avx2.h"

#include "closed_path_lanes.h"
#endif
