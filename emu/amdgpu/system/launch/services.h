/* What the runtime does for a kernel while it runs and after: printf and assert. */
#pragma once

#include "emu/amdgpu/system/launch/hostcall.h"
#include "emu/amdgpu/system/loader/module.h"

struct services {
    struct amdgpu_module *module;
    hexwave_sink output;
    uint64_t printf_address, hostcall_address; /* zero unless the kernel asks for them */
    struct hostcall hostcall;
};

/* Makes the buffers that the kernel's hidden arguments ask for, and has the dispatch's interrupts answered. */
bool services_start(struct services *services, struct amdgpu_module *module, const struct kernel_details *details,
                    hexwave_sink output, struct dispatch *dispatch, hexwave_error *error);
/* Prints what was buffered, also after a launch that failed. Returns whether the launch succeeded and lost no text. */
bool services_finish(struct services *services, bool succeeded, hexwave_error *error);
