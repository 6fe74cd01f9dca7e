/* Holding a launch's arguments and globals to what the module says of them, for both guests and every client. */
#pragma once

#include "emu/runtime/guest.h"

bool check_arguments(const hexwave_module *module, const hexwave_kernel *kernel, const hexwave_launch *launch,
                     hexwave_error *error);
bool check_globals(const hexwave_module *module, const hexwave_launch *launch, hexwave_error *error);
