/* A loaded AMDGPU code object. */
#pragma once

#include "emu/amdgpu/system/loader/descriptor.h"
#include "emu/amdgpu/system/loader/metadata.h"
#include "emu/amdgpu/system/loader/object.h"

/* A kernel's descriptor is read at its first launch, so that a listing of any code object works. */
struct started_kernel {
    struct kernel_descriptor descriptor;
    uint64_t entry; /* 0 until then */
};

struct amdgpu_module {
    hexwave_module base;
    struct loaded_object object;
    struct metadata metadata;
    struct started_kernel *started; /* in step with the kernels */

    /* Made on first need, and kept so that a repeated launch allocates nothing. */
    struct executor *executor;
    hexwave_buffer *launch_memory, *hostcall_memory, *printf_memory;
    uint64_t launch_count;
};
