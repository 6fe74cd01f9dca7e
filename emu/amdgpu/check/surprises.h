/* Instructions that the device runs otherwise than their text suggests. hexwave follows the device, and these findings
 * say why a result surprises. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* For an instruction that is met for the first time in its mode. */
void report_surprises(const struct gang *gang, const struct checked_insn *insn);
