/* The command processor's part of a launch: from a kernel's descriptor to running waves. */
#pragma once

#include "emu/amdgpu/system/loader/module.h"

/* Where the runtime has put what a kernel may ask for in its user SGPRs. */
struct launch_addresses {
    uint64_t packet, queue, kernarg, dispatch_id;
};

/* Binds the launch's globals, and sets what the kernel's descriptor decides of `dispatch`. NULL on failure. */
const struct started_kernel *begin_dispatch(struct amdgpu_module *module, const struct run *run,
                                            struct dispatch *dispatch, hexwave_error *error);
bool set_lds(struct dispatch *dispatch, uint64_t bytes, hexwave_error *error);
/* Sets the user SGPRs of a dispatch that is otherwise complete, and runs it. */
bool run_dispatch(struct amdgpu_module *module, struct run *run, struct dispatch *dispatch,
                  const struct kernel_descriptor *descriptor, struct launch_addresses addresses, hexwave_error *error);
