/* What attaches to a launch for a trace, a profile and watches.
 *
 * Only a gang that holds a traced wave leaves the interpreter. A profile adds a micro-op to each block, and watches
 * send the stores to global memory to the reference. */
#pragma once

#include "emu/amdgpu/interpreter/hooks.h"
#include "emu/amdgpu/state/host_thread.h"

/* One thread's. */
struct inspector {
    struct inspection *inspection;
    struct block_counters *counters;       /* NULL without a profile */
    vreg old_vgprs[MAX_HALVES][MAX_VGPRS]; /* as they were before the instruction that is being traced */
};

/* Refuses a trace of a workgroup, wave or lane that the launch does not have. */
bool inspector_check_launch(const struct dispatch *dispatch, const hexwave_launch *launch, hexwave_error *error);
/* Sets up `thread->inspector`, and the hooks, for the launch's thread with this number. */
void inspector_attach(struct host_thread *thread, unsigned number, const struct dispatch *dispatch,
                      struct inspection *inspection, struct interpreter_hooks *hooks);
/* Whether the gang holds a traced wave, and so must take its turn by the reference. */
bool inspector_follows(const struct gang *gang);
