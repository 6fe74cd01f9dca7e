/* The operations that silicon only approximates. 16-bit formats are computed in f32. */
#pragma once

#include "semantics/host/sleef.h"
#include "semantics/vector/amdgpu/layout.h"

/* rsq is the root of the reciprocal, which is scaled by 2^2N or 2^-2N to keep it normal. */
#define ROOT_OPERATIONS(N)                                                                                            \
    ALWAYS_INLINE vec full_rcp_f##N(vec a) { return strict_div_f##N(splat_f##N(1), a); }                              \
    ALWAYS_INLINE vec full_sqrt_f##N(vec a) { return strict_sqrt_f##N(a); }                                           \
    ALWAYS_INLINE vec full_rsq_f##N(vec a)                                                                            \
    {                                                                                                                 \
        mask##N large = lt_f##N(splat_f##N(1), a);                                                                    \
        vec numerator = select_i##N(large, splat_f##N(TWO_TO_THE_##N * TWO_TO_THE_##N),                               \
                                    splat_f##N(1 / (TWO_TO_THE_##N * TWO_TO_THE_##N)));                               \
        vec root = strict_sqrt_f##N(strict_div_f##N(numerator, magnitudes(LAYOUT_f##N, a)));                          \
        root = strict_mul_f##N(root, select_i##N(large, splat_f##N(1 / TWO_TO_THE_##N), splat_f##N(TWO_TO_THE_##N))); \
        return select_i##N(lt_f##N(a, (vec){0}), default_nans(LAYOUT_f##N), root | signs(LAYOUT_f##N, a));            \
    }

ROOT_OPERATIONS(32)
ROOT_OPERATIONS(64)

/* SLEEF's NaNs differ by host. */
ALWAYS_INLINE vec with_source_nans(vec result, vec a)
{
    return select_i32(is_nan_f32(a), with_quiet_bit(LAYOUT_f32, a), result);
}

ALWAYS_INLINE vec full_exp2_f32(vec a) { return with_source_nans(SLEEF_F32(exp2, u10, a), a); }
ALWAYS_INLINE vec full_log2_f32(vec a)
{
    return with_source_nans(select_i32(lt_f32(a, (vec){0}), default_nans(LAYOUT_f32), SLEEF_F32(log2, u10, a)), a);
}
ALWAYS_INLINE vec full_tanh_f32(vec a) { return with_source_nans(SLEEF_F32(tanh, u10, a), a); }

/* What is left of an angle without its whole turns. It is the guest's NaN if the angle is not finite. */
ALWAYS_INLINE vec half_turns(vec turns)
{
    vec rest = strict_sub_f32(turns, round_even_f32(turns));
    return strict_add_f32(rest, rest);
}

/* Adding the angle's NaN or +0 sets the NaNs and makes every zero positive. */
ALWAYS_INLINE vec settled_wave(vec value, vec angle)
{
    return strict_add_f32(select_i32(is_nan_f32(angle), angle, (vec){0}), value);
}
ALWAYS_INLINE vec full_sin_f32(vec a)
{
    vec angle = half_turns(a);
    return select_i32(eq_f32(a, (vec){0}), a, settled_wave(SLEEF_F32(sinpi, u05, angle), angle));
}
ALWAYS_INLINE vec full_cos_f32(vec a)
{
    vec angle = half_turns(a);
    return settled_wave(SLEEF_F32(cospi, u05, angle), angle);
}

ALWAYS_INLINE vec without_denormals(vec a) { return flushed(LAYOUT_f32, a); }

ALWAYS_INLINE vec vec_rcp_f32(vec a) { return without_denormals(full_rcp_f32(without_denormals(a))); }
ALWAYS_INLINE vec vec_rsq_f32(vec a)
{
    vec least = splat_f32(0x1p-126f), most = splat_f32(0x1p126f); /* between these the reciprocal is normal too */
    if (UNLIKELY(any_mask32(gt_u32(a - least, most - least))))
        return full_rsq_f32(without_denormals(a));
    return sqrt_f32(full_rcp_f32(a));
}
ALWAYS_INLINE vec vec_sqrt_f32(vec a) { return full_sqrt_f32(without_denormals(a)); }
/* It may give any NaN for a NaN. */
ALWAYS_INLINE vec loose_exp2_f32(vec a)
{
    const vec power = SLEEF_F32(exp2, u10, a);
    return select_i32(lt_f32(power, splat_f32(0x1p-126f)), (vec){0}, power);
}
ALWAYS_INLINE vec vec_exp2_f32(vec a) { return with_source_nans(loose_exp2_f32(a), a); }
ALWAYS_INLINE vec vec_log2_f32(vec a) { return full_log2_f32(without_denormals(a)); }
ALWAYS_INLINE vec vec_sin_f32(vec a) { return full_sin_f32(a); }
ALWAYS_INLINE vec vec_cos_f32(vec a) { return full_cos_f32(a); }
ALWAYS_INLINE vec vec_tanh_f32(vec a) { return full_tanh_f32(a); }

#define NARROW_KERNELS(f16_name, bf16_name, operation)                                     \
    ALWAYS_INLINE vec f16_name(vec a) { return f16_from_f32(operation(f32_from_f16(a))); } \
    ALWAYS_INLINE vec bf16_name(vec a) { return bf16_from_f32(operation(f32_from_bf16(a))); }

NARROW_KERNELS(vec_rcp_f16, vec_rcp_bf16, full_rcp_f32)
NARROW_KERNELS(vec_rsq_f16, vec_rsq_bf16, full_rsq_f32)
NARROW_KERNELS(vec_sqrt_f16, vec_sqrt_bf16, full_sqrt_f32)
NARROW_KERNELS(vec_log2_f16, vec_log2_bf16, full_log2_f32)
NARROW_KERNELS(vec_sin_f16, vec_sin_bf16, full_sin_f32)
NARROW_KERNELS(vec_cos_f16, vec_cos_bf16, full_cos_f32)
NARROW_KERNELS(vec_tanh_f16, vec_tanh_bf16, full_tanh_f32)

/* Ties go up, which for every f16 source is the side that the exact power is on. */
ALWAYS_INLINE vec vec_exp2_f16(vec a)
{
    vec power = full_exp2_f32(f32_from_f16(a));
    return f16_from_f32(power | (power >> 12 & 1));
}
ALWAYS_INLINE vec vec_exp2_bf16(vec a) { return bf16_from_f32(full_exp2_f32(f32_from_bf16(a))); }

#define WIDE_KERNEL(kernel, operation) \
    ALWAYS_INLINE struct vec64 kernel(struct vec64 a) { return join64(operation(lower64(a)), operation(upper64(a))); }

WIDE_KERNEL(vec_rcp_f64, full_rcp_f64)
WIDE_KERNEL(vec_rsq_f64, full_rsq_f64)
WIDE_KERNEL(vec_sqrt_f64, full_sqrt_f64)
