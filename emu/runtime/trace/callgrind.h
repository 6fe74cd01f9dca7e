/* A profile in Valgrind's callgrind format: costs by instruction, line and function, with no call graph. */
#pragma once

#include "emu/runtime/trace/costs.h"

void write_callgrind(const struct cost_table *table, hexwave_sink sink);
