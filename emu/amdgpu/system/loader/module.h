/* A loaded AMDGPU code object. */
#pragma once

#include "emu/amdgpu/system/loader/descriptor.h"
#include "emu/amdgpu/system/loader/metadata.h"
#include "emu/amdgpu/system/loader/object.h"

struct amdgpu_module {
    hexwave_module base;
    struct loaded_object object;
    struct metadata metadata;
    /* In step with the kernels. Each gets its entry at its first launch, so that a listing of any code object works. */
    struct started_kernel *started;
    struct amdgpu_features own_features; /* for device_features. Only wave64 processors need it */

    /* Made on first need, and kept so that a repeated launch allocates nothing. */
    struct executor *executor;
    hexwave_buffer *launch_memory, *hostcall_memory, *printf_memory;
    uint64_t launch_count;
};
