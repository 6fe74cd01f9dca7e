/* What the one device says of itself. */
#pragma once

#include "bindings/hip/runtime.h"
#include "bindings/rocm/gpu.h"

enum { PITCH_ALIGNMENT = 256 };

struct gpu {
    unsigned major, minor;
    uint32_t wave_size, vgprs;
    uint32_t lds_bytes; /* for a workgroup */
    bool has_clusters;
};

/* Settles the target if the program has code. */
struct gpu gpu_of(struct runtime *runtime);
