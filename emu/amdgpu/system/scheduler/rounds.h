/* A worker's main loop. In a round, each gang of a batch has a turn. */
#pragma once

#include "emu/amdgpu/system/scheduler/worker.h"

/* Runs until no work is left, something fails, or about `allowance` instructions have run. Returns whether there is
 * more for this worker to do. */
bool worker_run(struct worker *worker, uint64_t allowance);
