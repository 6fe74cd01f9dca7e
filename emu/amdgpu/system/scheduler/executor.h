/* Running the workgroups of a launch, on the device's host and threads. */
#pragma once

#include "emu/amdgpu/state/dispatch.h"

/* What a module keeps from one launch to the next: each thread's registers, LDS, scratch and predecoded code. */
struct executor;

struct executor *executor_create(hexwave_device *device, hexwave_error *error);
void executor_destroy(struct executor *executor);
/* Drops the predecoded code, as a change to the code or the target requires. */
void executor_forget_code(struct executor *executor);

/* Charges `run->limits`, and adds to `run->opcode_counts` and `run->findings`. */
bool executor_run(struct executor *executor, const struct dispatch *dispatch, struct run *run, hexwave_error *error);
