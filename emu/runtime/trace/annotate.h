/* A profile for people: totals, the hottest functions and source lines, then disassembly with counts. */
#pragma once

#include "emu/runtime/trace/costs.h"

/* False if there is no memory. */
bool write_annotated_profile(const struct cost_table *table, hexwave_sink sink);
