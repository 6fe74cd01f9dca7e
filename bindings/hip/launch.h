/* One launch, in whichever of HIP's forms it was asked for. */
#pragma once

#include "bindings/hip/runtime.h"

struct configuration {
    dim3 grid, block;
    size_t lds_bytes;
    hipStream_t stream;
    bool grid_counts_items; /* not workgroups */
    dim3 cluster;           /* zeros for the kernel's own */
};

/* The values come as a pointer to each, or packed in a buffer that `extra` describes. */
struct arguments {
    void **values, **extra;
};

enum { LAUNCH_PARAM_BUFFER_POINTER = 1, LAUNCH_PARAM_BUFFER_SIZE, LAUNCH_PARAM_END };

/* `key` is a stub or a handle, and `unknown` the error for one that is neither. */
hipError_t launch(const void *key, hipError_t unknown, struct configuration configuration, struct arguments arguments);
