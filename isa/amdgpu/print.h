/* Instructions to the text that LLVM 22 prints. */
#pragma once

#include "isa/amdgpu/instruction.h"
#include "isa/text.h"

void amdgpu_print(const struct amdgpu_instruction *instruction, struct text *text);
void amdgpu_print_sgprs(const struct amdgpu_features *features, unsigned first, unsigned count, struct text *text);
