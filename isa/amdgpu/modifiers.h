/* The text of modifiers and immediates. */
#pragma once

#include "isa/amdgpu/table.h"
#include "isa/text.h"

/* A modifier's value alone, as it stands among the operands. */
void amdgpu_print_immediate(const struct amdgpu_instruction *instruction, const struct amdgpu_modifier_form *form,
                            struct text *text);
/* A space and the modifier, unless it has its default value. */
void amdgpu_print_modifier(const struct amdgpu_instruction *instruction, const struct amdgpu_modifier_form *form,
                           struct text *text);
void amdgpu_print_dpp(const struct amdgpu_features *features, const struct amdgpu_dpp *dpp, struct text *text);
