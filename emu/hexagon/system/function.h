/* What a called function runs on. It reaches its arguments, its module and the built-in routines, and nothing of the
 * host's. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/hexagon/system/loader/module.h"

/* Its context is the module. */
request_hook hexagon_serve_function;

/* Sets the thread up to run from `address` until that returns. Leaves the arguments and SP alone. */
void hexagon_enter_function(struct hexagon_module *module, uint32_t address);
/* Adds to the report of a run that has failed, or replaces it where an undefined symbol is the cause. */
void hexagon_explain_fault(const struct hexagon_module *module, hexwave_error *error);
