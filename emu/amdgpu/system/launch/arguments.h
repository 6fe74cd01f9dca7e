/* Writing a launch's explicit arguments where the kernel will look. */
#pragma once

#include "emu/amdgpu/system/launch/image_object.h"
#include "emu/amdgpu/system/loader/module.h"

struct argument_area {
    uint8_t *kernarg;       /* zeroed */
    uint8_t *image_objects; /* zeroed, one for each argument */
    uint64_t image_objects_address;
    uint64_t lds_bytes; /* in use so far; local pointers add to it */
};

/* The room that the arguments of a kernel without metadata need. */
size_t packed_argument_bytes(const hexwave_launch *launch);

bool write_arguments(struct argument_area *area, const hexwave_module *module, const struct run *run,
                     const struct kernel_details *details, hexwave_error *error);
