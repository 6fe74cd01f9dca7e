/* What inline constants and literals mean to each type of operand. */
#pragma once

#include "isa/amdgpu/instruction.h"

enum { INLINE_INTEGER_MAX = 64 };

bool amdgpu_is_inline_code(unsigned code);
uint64_t amdgpu_inline_value(unsigned code, enum amdgpu_value_type type);
/* With `splat`, the low half is repeated in the high one. */
uint64_t amdgpu_inline_operand(unsigned code, enum amdgpu_value_type type, bool splat);
/* Whether it is one of the float constants, in its f32 form. */
bool amdgpu_is_inline_f32(const struct amdgpu_operand *operand);
uint64_t amdgpu_literal_value(uint32_t literal, enum amdgpu_value_type type);

static inline bool amdgpu_is_64_bit(enum amdgpu_value_type type)
{
    return type == VALUE_B64 || type == VALUE_I64 || type == VALUE_F64;
}
