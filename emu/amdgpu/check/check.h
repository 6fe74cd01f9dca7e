/* Checking a kernel as it runs, on one thread. */
#pragma once

#include "emu/amdgpu/interpreter/hooks.h"
#include "emu/amdgpu/state/host_thread.h"

/* For one launch. NULL if there is no memory. */
struct kernel_check *check_create(const struct dispatch *dispatch, struct findings *findings);
void check_destroy(struct kernel_check *check);
/* After a pause, in which buffers may have come and gone. False if there is no memory. */
bool check_resume(struct kernel_check *check);

void check_attach(struct reference_hooks *reference, struct interpreter_hooks *interpreter);

/* For the gangs of a batch whose waves have just been started. False if there is no memory. */
bool check_start(struct kernel_check *check, struct gang *gangs, uint32_t gang_count,
                 const struct workgroup *workgroups, uint32_t workgroup_count);
