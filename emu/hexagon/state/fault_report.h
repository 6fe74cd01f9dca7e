/* Putting a thread's fault into words. */
#pragma once

#include "emu/hexagon/state/thread.h"

hexwave_status hexagon_fault_status(const struct fault *fault);
/* The cause, the place and the nearest buffer. For FAULT_REPORTED and FAULT_NONE the cause is already in `error`. */
void hexagon_report(const struct thread *t, hexwave_error *error);
