/* What must happen once before a module's functions are called. */
#pragma once

#include "emu/hexagon/system/loader/module.h"

/* The module's memory is as loaded, its thread has been reset, and the stack mapped. */
bool hexagon_start_up(struct hexagon_module *module, struct run *run, hexwave_error *error);
