/* Calling one function with a launch's arguments. */
#pragma once

#include "emu/hexagon/system/loader/module.h"

/* The module's thread has been reset, and the stack mapped. */
bool hexagon_call_function(struct hexagon_module *module, struct run *run, hexwave_error *error);
