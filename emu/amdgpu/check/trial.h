/* Following undefined bits through an instruction that has no rule. The reference runs it several times, with different
 * garbage in those bits, and the bits of its results that differ are undefined. So masking, packing and shifting them
 * away needs no rule, and is never reported. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* Sets the shadows of its results in the whole wave, given the lower half, and leaves the registers as they were. */
void try_out(struct wave_shadow *wave, const struct checked_insn *insn, struct origin origin);
