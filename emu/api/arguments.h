/* Holding a launch's arguments and globals to what the module says of them, for both guests and every client. */
#pragma once

#include "emu/runtime/guest.h"

/* Triton appends these to every kernel's parameters: global scratch, then the profiler's. */
enum { TRITON_POINTERS = 2 };

bool check_arguments(const hexwave_module *module, const hexwave_kernel *kernel, const hexwave_launch *launch,
                     hexwave_error *error);
bool check_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error);
