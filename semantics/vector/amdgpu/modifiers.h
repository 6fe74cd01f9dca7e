/* What becomes of a float result once it is rounded: flushing, `omod` and `clamp`. */
#pragma once

#include "semantics/vector/amdgpu/layout.h"

/* The magnitude that overflow gives where `outward` is the directed rounding that leads to infinity. */
ALWAYS_INLINE vec overflow_magnitude(struct layout l, enum alu_rounding outward, struct alu_mode mode)
{
    unsigned rounding = l.width == 32 ? mode.rounding32 : mode.rounding16_64;
    bool infinite = (rounding == ALU_NEAREST_EVEN || rounding == outward) && !(l.width == 16 && mode.saturate_f16);
    return splat_in(l, infinity_of(l) - !infinite);
}

ALWAYS_INLINE vec with_omod(struct layout l, vec value, unsigned omod, struct alu_mode mode)
{
    enum { HALVE = 3 };
    int64_t power = omod == HALVE ? -1 : (int64_t)omod;
    vec field = add_in(l, exponent_fields(l, value), splat_in(l, power));
    vec scaled = add_in(l, magnitudes(l, value), splat_in(l, power * least_normal_of(l)));
    vec overflow = select_in(l, are_negative(l, value), overflow_magnitude(l, ALU_DOWNWARD, mode),
                             overflow_magnitude(l, ALU_UPWARD, mode));
    scaled = select_in(l, is_above(l, field, 2 * bias_of(l)), overflow, scaled);
    scaled = select_in(l, is_exactly(l, field, 0), (vec){0}, scaled) | signs(l, value);
    return select_in(l, are_tiny(l, value), (vec){0}, select_in(l, are_finite(l, value), scaled, value));
}

ALWAYS_INLINE vec finished(struct layout l, vec value, unsigned omod, bool clamp, struct alu_mode mode)
{
    if (omod)
        value = with_omod(l, value, omod, mode);
    if (!clamp)
        return value;
    vec limited = select_in(l, is_above(l, value, one_of(l)), splat_in(l, one_of(l)), value);
    limited = select_in(l, are_negative(l, value), (vec){0}, limited);
    return select_in(l, are_nan(l, value), mode.dx10_clamp ? (vec){0} : value, limited);
}

/* The 16-bit ones work on both halves of a lane. */
#define MODIFIER_KERNELS(flush, finish, F)                                               \
    ALWAYS_INLINE vec flush(vec value) { return flushed(LAYOUT_##F, value); }            \
    ALWAYS_INLINE vec finish(vec value, unsigned omod, bool clamp, struct alu_mode mode) \
    {                                                                                    \
        return finished(LAYOUT_##F, value, omod, clamp, mode);                           \
    }

MODIFIER_KERNELS(vec_flush_f16, vec_finish_f16, f16)
MODIFIER_KERNELS(vec_flush_bf16, vec_finish_bf16, bf16)
MODIFIER_KERNELS(vec_flush_f32, vec_finish_f32, f32)

ALWAYS_INLINE struct vec64 vec_flush_f64(struct vec64 value)
{
    return join64(flushed(LAYOUT_f64, lower64(value)), flushed(LAYOUT_f64, upper64(value)));
}
ALWAYS_INLINE struct vec64 vec_finish_f64(struct vec64 value, unsigned omod, bool clamp, struct alu_mode mode)
{
    return join64(finished(LAYOUT_f64, lower64(value), omod, clamp, mode),
                  finished(LAYOUT_f64, upper64(value), omod, clamp, mode));
}
