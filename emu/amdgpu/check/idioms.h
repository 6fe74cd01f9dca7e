/* Telling atomic accesses from the code around them. Atomic loads from LDS, and those of workgroup scope, are encoded
 * as plain ones, and a narrow atomic as a loop on its dword. */
#pragma once

#include "emu/amdgpu/check/insn.h"

/* Whether a load is followed by an acquire fence or a compare-and-swap of its place, or is all that a loop does. */
bool looks_atomic(const struct checked_insn *insn, const struct gang *gang);
/* Whether it is a compare-and-swap of a dword, or one comes soon after it. */
bool leads_to_swap(const struct checked_insn *insn, const struct gang *gang);
