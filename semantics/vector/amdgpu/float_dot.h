/* The float dot products of gfx11 and gfx12. */
#pragma once

#include "semantics/amdgpu_mode.h"
#include "semantics/vector/amdgpu/dot_moderate.h"

/* Replaces the result in the lanes where a factor is infinite or NaN. */
static __attribute__((noinline, unused)) vec dot_mend_specials(bool gfx11, enum dot_type a_type, enum dot_type b_type,
                                                               enum dot_type sum, vec a, vec b, vec acc, vec result)
{
    int bits = (int)dot_type_bits(a_type);
    vec infinities = {0};
    mask32 factor_nan = is_nan_f32(infinities), any_special = factor_nan;
    for (int shift = 0; shift < 32; shift += bits) {
        vec x = dot_widen(a_type, a >> shift), y = dot_widen(b_type, b >> shift);
        if (gfx11) {
            x &= vec_of_mask32(overlap_i32(x, splat_i32(DOT_INFINITY)));
            y &= vec_of_mask32(overlap_i32(y, splat_i32(DOT_INFINITY)));
        }
        mask32 special = dot_is_special(DOT_F32, x) | dot_is_special(DOT_F32, y);
        infinities = select_i32(special, add_f32(infinities, mul_f32(x, y)), infinities);
        factor_nan |= unordered_f32(x, y);
        any_special |= special;
    }
    vec factor_nan_bits = splat_i32(sum == DOT_F32   ? DOT_FACTOR_NAN_F32
                                    : sum == DOT_F16 ? DOT_FACTOR_NAN_F16
                                                     : DOT_FACTOR_NAN_BF16);
    vec invalid = bits == 8 ? factor_nan_bits : dot_narrow(sum, splat_i32(DOT_INVALID_NAN));
    vec total = add_f32(infinities, acc);
    vec mended = select_i32(is_nan_f32(acc) & ~is_nan_f32(infinities), result,
                            select_i32(is_nan_f32(total), invalid, dot_narrow(sum, total)));
    return select_i32(factor_nan, factor_nan_bits, select_i32(any_special, mended, result));
}

ALWAYS_INLINE vec dot_packed(bool gfx11, enum dot_type a_type, enum dot_type b_type, enum dot_type sum, vec a, vec b,
                             vec acc)
{
    int bits = (int)dot_type_bits(a_type), count = 32 / bits;
    struct factor x[4], y[4];
    mask32 special = mask32_of_bits(0);
    UNROLLED
    for (int i = 0; i < count; i++) {
        x[i] = dot_factor(gfx11, a_type, a >> i * bits);
        y[i] = dot_factor(gfx11, b_type, b >> i * bits);
        special |= dot_is_special(a_type, a >> i * bits) | dot_is_special(b_type, b >> i * bits);
    }
    acc = dot_widen(sum, acc);
    vec result = dot_narrow(sum, gfx11 ? dot_step_gfx11(sum, x, y, acc) : dot_step_gfx12(sum, count, count, x, y, acc));
    return UNLIKELY(any_mask32(special)) ? dot_mend_specials(gfx11, a_type, b_type, sum, a, b, acc, result) : result;
}

/* An f16 that overflowed from finite terms becomes the largest finite one under FP16_OVFL. */
ALWAYS_INLINE vec dot_saturate_f16(vec result, vec a, vec b, vec acc)
{
    mask32 had_special = dot_is_special(DOT_F16, a) | dot_is_special(DOT_F16, a >> 16) | dot_is_special(DOT_F16, b) |
                         dot_is_special(DOT_F16, b >> 16) | dot_is_special(DOT_F16, acc);
    return select_i32(dot_is_special(DOT_F16, result) & ~had_special, result - 1, result);
}

/* These are long, so a handler calls one copy for each part of a register. */
#define VEC_DOT(name, a_type, b_type, sum)                                                         \
    static __attribute__((noinline, unused)) vec name(vec a, vec b, vec acc, struct alu_mode mode) \
    {                                                                                              \
        vec result = dot_type_bits(a_type) == 16 && mode.gfx11_dot_unit                            \
                         ? dot_packed(true, a_type, b_type, sum, a, b, acc)                        \
                         : dot_packed(false, a_type, b_type, sum, a, b, acc);                      \
        return sum == DOT_F16 && mode.saturate_f16 ? dot_saturate_f16(result, a, b, acc) : result; \
    }

VEC_DOT(any_dot2_f32_f16, DOT_F16, DOT_F16, DOT_F32)
VEC_DOT(any_dot2_f32_bf16, DOT_BF16, DOT_BF16, DOT_F32)
VEC_DOT(vec_dot2_f16_f16, DOT_F16, DOT_F16, DOT_F16)
VEC_DOT(any_dot2_bf16_bf16, DOT_BF16, DOT_BF16, DOT_BF16)
VEC_DOT(vec_dot4_f32_fp8_fp8, DOT_FP8, DOT_FP8, DOT_F32)
VEC_DOT(vec_dot4_f32_fp8_bf8, DOT_FP8, DOT_BF8, DOT_F32)
VEC_DOT(vec_dot4_f32_bf8_fp8, DOT_BF8, DOT_FP8, DOT_F32)
VEC_DOT(vec_dot4_f32_bf8_bf8, DOT_BF8, DOT_BF8, DOT_F32)

/* False if some lane is not moderate. */
ALWAYS_INLINE bool moderate_dot2(bool gfx11, enum dot_type type, enum dot_type sum, vec a, vec b, vec acc, vec *result)
{
    struct unit_factor x[2], y[2];
    struct magnitude_range range = {~(vec){0}};
    unit_split(gfx11, type, false, a, x, &range);
    unit_split(gfx11, type, true, b, y, &range);
    acc = dot_widen(sum, acc);
    const struct unit_term products[] = {unit_product(x[0], y[0]), unit_product(x[1], y[1])};
    *result = dot_narrow(
        sum, unit_round(sum, gfx11 ? unit_sum_gfx11(sum, products, acc) : unit_sum_gfx12(sum, 2, products, acc)));
    mask16 extreme = too_large_factors(type, range);
    if (type == DOT_BF16)
        extreme |= gt_u16(splat_i16((LEAST_FACTOR_FIELDS / 2 + 1) << 7), range.least);
    return !any_mask16(extreme) && !any_mask32(is_outside(acc, LEAST_UNIT_SUM, GREATEST_UNIT_SUM));
}

#define MODERATE_DOT2(name, type, sum)                                                                  \
    ALWAYS_INLINE vec vec_##name(vec a, vec b, vec acc, struct alu_mode mode)                           \
    {                                                                                                   \
        vec result;                                                                                     \
        const bool is_done = mode.gfx11_dot_unit ? moderate_dot2(true, type, sum, a, b, acc, &result)   \
                                                 : moderate_dot2(false, type, sum, a, b, acc, &result); \
        return LIKELY(is_done) ? result : any_##name(a, b, acc, mode);                                  \
    }

MODERATE_DOT2(dot2_f32_f16, DOT_F16, DOT_F32)
MODERATE_DOT2(dot2_f32_bf16, DOT_BF16, DOT_F32)
MODERATE_DOT2(dot2_bf16_bf16, DOT_BF16, DOT_BF16)
