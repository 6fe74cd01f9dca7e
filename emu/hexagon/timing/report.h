/* The text of --cycles: totals, the use of each unit, and the hot loops. */
#pragma once

#include "emu/hexagon/timing/profile.h"
#include "emu/runtime/guest.h"

/* The profile is sorted, and not empty. */
void write_timing_report(const struct profile *profile, const hexwave_module *module, hexwave_sink sink);
