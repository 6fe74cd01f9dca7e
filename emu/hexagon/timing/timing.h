/* Estimating cycles from the packets that a thread runs. docs/cycles.md describes the model. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/runtime/guest.h"

/* Attaches to the thread until hexagon_timing_finish. */
struct timing *hexagon_timing_start(struct thread *t, hexwave_error *error);

/* Frees the model. If the run succeeded, first fills in its result and writes the report to its launch's output.
 * False if the run failed, or the model ran out of memory. */
bool hexagon_timing_finish(struct timing *timing, bool succeeded, const struct run *run, hexwave_error *error);
