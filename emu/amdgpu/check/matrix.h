/* How undefined bits pass through a matrix instruction, which would be too slow to try out. Those in a row of A or a
 * column of B reach all of that row or column of D, and those in an element of C that element. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* Sets the shadows of D in the whole wave, given the lower half. */
void follow_matrix(struct wave_shadow *wave, const struct checked_insn *insn);
