/* Turning a launch into a dispatch, as a runtime does before it hands the command processor a packet. */
#pragma once

#include "emu/amdgpu/system/loader/module.h"

bool launch_kernel(struct amdgpu_module *module, struct run *run, hexwave_error *error);
/* Frees what launches have kept in the module. */
void launch_release(struct amdgpu_module *module);
