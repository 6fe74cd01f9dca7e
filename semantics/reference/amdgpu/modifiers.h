/* SDWA's selects, and what becomes of a float result once it is rounded: `omod` and `clamp`. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

static inline uint32_t ref_extract_subword(uint32_t dword, unsigned offset, unsigned width, bool is_signed)
{
    return is_signed ? (uint32_t)sign_extend(dword >> offset, width) : (uint32_t)bit_field(dword, offset, width);
}

/* `omod` knows no denormals: one that comes in is +0, as is -0, and one that comes out is flushed. */
ALWAYS_INLINE uint64_t alu_apply_omod(struct float_format format, uint64_t bits, unsigned omod, struct alu_mode mode)
{
    static const int powers[] = {0, 1, 2, -1};
    if (omod == 0 || alu_is_nan(format, bits))
        return bits;
    if (alu_exponent_field(format, bits) == 0)
        return 0;
    if (alu_exponent_field(format, bits) + powers[omod] == 0)
        return bits & format_sign_bit(format);
    return alu_round(format, soft_scale(alu_value(format, bits), powers[omod]), mode);
}

ALWAYS_INLINE uint64_t alu_clamp(struct float_format format, uint64_t bits, struct alu_mode mode)
{
    if (alu_is_nan(format, bits))
        return mode.dx10_clamp ? 0 : bits;
    if (bits & format_sign_bit(format))
        return 0;
    return bits < alu_one(format) ? bits : alu_one(format);
}

#define FLOAT_MODIFIERS(name, F)                                                                 \
    static inline F##_bits name(F##_bits value, unsigned omod, bool clamp, struct alu_mode mode) \
    {                                                                                            \
        uint64_t scaled = alu_apply_omod(FORMAT_OF_##F, value, omod, mode);                      \
        return (F##_bits)(clamp ? alu_clamp(FORMAT_OF_##F, scaled, mode) : scaled);              \
    }

FLOAT_MODIFIERS(ref_finish_f16, f16)
FLOAT_MODIFIERS(ref_finish_bf16, bf16)
FLOAT_MODIFIERS(ref_finish_f32, f32)
FLOAT_MODIFIERS(ref_finish_f64, f64)
