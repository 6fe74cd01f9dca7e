#pragma once

#include "emu/amdgpu/opcodes/waits.h"

/* A block owes a fence from an instruction that asks for more than `host` on, and pays before the next access
 * that another thread could see, or at the end of the block. This takes one instruction into account, and says whether
 * to pay before it. */
bool is_fence_due(bool *is_owed, const struct amdgpu_instruction *instruction, enum ordering host);
