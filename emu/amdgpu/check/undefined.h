/* How undefined bits pass through the instructions that reach no memory. The frequent ones have rules, and trial.h
 * serves for the rest. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* Reports undefined addresses and conditions among the instruction's uses. */
void check_undefined_sinks(struct wave_shadow *wave, const struct checked_insn *insn);
/* Gives the instruction's results their shadows in the whole wave, before it runs. It takes the lower half. */
void propagate_undefined(struct wave_shadow *wave, const struct checked_insn *insn);
