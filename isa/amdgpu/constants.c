#include "isa/amdgpu/constants.h"

#include "isa/amdgpu/table.h"

/* 0.5, -0.5, 1, -1, 2, -2, 4, -4 and 1 / 2 pi. */
static const struct {
    uint16_t f16, bf16;
    uint32_t f32;
    uint64_t f64;
} inline_floats[] = {
    {0x3800, 0x3f00, 0x3f000000, 0x3fe0000000000000}, {0xb800, 0xbf00, 0xbf000000, 0xbfe0000000000000},
    {0x3c00, 0x3f80, 0x3f800000, 0x3ff0000000000000}, {0xbc00, 0xbf80, 0xbf800000, 0xbff0000000000000},
    {0x4000, 0x4000, 0x40000000, 0x4000000000000000}, {0xc000, 0xc000, 0xc0000000, 0xc000000000000000},
    {0x4400, 0x4080, 0x40800000, 0x4010000000000000}, {0xc400, 0xc080, 0xc0800000, 0xc010000000000000},
    {0x3118, 0x3e22, 0x3e22f983, 0x3fc45f306dc9c882},
};

bool amdgpu_is_inline_code(unsigned code)
{
    return (code >= CODE_INLINE_ZERO && code <= CODE_INLINE_MINUS_16) ||
           (code >= CODE_INLINE_HALF && code <= CODE_INLINE_INVERSE_2PI);
}

uint64_t amdgpu_inline_value(unsigned code, enum amdgpu_value_type type)
{
    if (code <= CODE_INLINE_MINUS_16) {
        int64_t value = code <= CODE_INLINE_64 ? (int64_t)code - CODE_INLINE_ZERO : CODE_INLINE_64 - (int64_t)code;
        return amdgpu_is_64_bit(type) ? (uint64_t)value : (uint32_t)value;
    }
    unsigned which = code - CODE_INLINE_HALF;
    switch (type) {
    case VALUE_F16:
    case VALUE_PK_F16: return inline_floats[which].f16;
    case VALUE_BF16:
    case VALUE_PK_BF16: return inline_floats[which].bf16;
    default: return amdgpu_is_64_bit(type) ? inline_floats[which].f64 : inline_floats[which].f32;
    }
}

uint64_t amdgpu_inline_operand(unsigned code, enum amdgpu_value_type type, bool splat)
{
    uint64_t value = amdgpu_inline_value(code, type);
    return splat ? (value & UINT16_MAX) * 0x10001 : value;
}

bool amdgpu_is_inline_f32(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_INLINE && operand->index >= CODE_INLINE_HALF &&
           operand->value == amdgpu_inline_value(operand->index, VALUE_F32);
}

uint64_t amdgpu_literal_value(uint32_t literal, enum amdgpu_value_type type)
{
    if (type == VALUE_F64)
        return (uint64_t)literal << 32;
    return type == VALUE_I64 ? (uint64_t)(int32_t)literal : literal;
}
