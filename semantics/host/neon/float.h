#pragma once

#include "semantics/host/neon/integer.h"
#include "semantics/host/neon/intrinsics.h"
#include "semantics/host/neon/mask.h"

#define NEON_FLOAT_PRIMITIVES(N, type)                                                                     \
    ALWAYS_INLINE vec fma_f##N(vec a, vec b, vec c) { return (vec)vfmaq_f##N((type)c, (type)a, (type)b); } \
    NEON_UNARY(sqrt_f##N, vsqrtq_f##N, type)                                                               \
    NEON_UNARY(round_even_f##N, vrndnq_f##N, type)                                                         \
    NEON_UNARY(floor_f##N, vrndmq_f##N, type)                                                              \
    NEON_UNARY(ceil_f##N, vrndpq_f##N, type)                                                               \
    NEON_UNARY(trunc_f##N, vrndq_f##N, type)

NEON_FLOAT_PRIMITIVES(32, float32x4_t)
NEON_FLOAT_PRIMITIVES(64, float64x2_t)

NEON_UNARY(i32_from_f32, vcvtq_s32_f32, float32x4_t)
NEON_UNARY(f32_from_u32, vcvtq_f32_u32, uint32x4_t)

ALWAYS_INLINE vec f32_from_f16(vec a) { return (vec)vcvt_f32_f16((float16x4_t)vmovn_u32((uint32x4_t)a)); }
ALWAYS_INLINE vec f16_from_f32(vec a) { return (vec)vmovl_u16((uint16x4_t)vcvt_f16_f32((float32x4_t)a)); }

ALWAYS_INLINE vec f64_from_f32(vec a, int half)
{
    return (vec)(half ? vcvt_high_f64_f32((float32x4_t)a) : vcvt_f64_f32(vget_low_f32((float32x4_t)a)));
}
ALWAYS_INLINE vec f64_from_i32(vec a, int half)
{
    return (vec)vcvtq_f64_s64(half ? vmovl_high_s32((int32x4_t)a) : vmovl_s32(vget_low_s32((int32x4_t)a)));
}
ALWAYS_INLINE vec f32_from_f64(vec lower, vec upper)
{
    return (vec)vcvt_high_f32_f64(vcvt_f32_f64((float64x2_t)lower), (float64x2_t)upper);
}

ALWAYS_INLINE vec f32_from_packed_f16(vec a, int half)
{
    return (vec)(half ? vcvt_high_f32_f16((float16x8_t)a) : vcvt_f32_f16(vget_low_f16((float16x8_t)a)));
}
ALWAYS_INLINE vec packed_f16_from_f32(vec lower, vec upper)
{
    return (vec)vcvt_high_f16_f32(vcvt_f16_f32((float32x4_t)lower), (float32x4_t)upper);
}

ALWAYS_INLINE vec to_zip_order(vec a) { return a; }
ALWAYS_INLINE vec from_zip_order(vec a) { return a; }

/* The intrinsics would let the compiler assume that `a` is in range. */
ALWAYS_INLINE vec saturated_i32_from_f32(vec a)
{
    __asm__("fcvtzs %0.4s, %0.4s" : "+w"(a));
    return a;
}
ALWAYS_INLINE vec saturated_u32_from_f32(vec a)
{
    __asm__("fcvtzu %0.4s, %0.4s" : "+w"(a));
    return a;
}

NEON_BINARY(smaller_f32, vminq_f32, float32x4_t)
NEON_BINARY(larger_f32, vmaxq_f32, float32x4_t)
NEON_BINARY(smaller_f64, vminq_f64, float64x2_t)
NEON_BINARY(larger_f64, vmaxq_f64, float64x2_t)

/* ARM prefers signalling NaNs and addends, and its default NaN is positive, so a NaN result is chosen again. */
#define STRICT_PRIMITIVES(N, default_nan)                                                                         \
    ALWAYS_INLINE vec with_first_nan_f##N(vec result, vec a, vec b, vec c)                                        \
    {                                                                                                             \
        if (LIKELY(!any_mask##N(is_nan_f##N(result))))                                                            \
            return result;                                                                                        \
        vec invalid = splat_i##N(default_nan), quiet = splat_i##N((default_nan) & -(default_nan));                \
        vec first = select_i##N(is_nan_f##N(a), a, select_i##N(is_nan_f##N(b), b, c));                            \
        return select_i##N(is_nan_f##N(result), select_i##N(is_nan_f##N(first), first | quiet, invalid), result); \
    }                                                                                                             \
    ALWAYS_INLINE vec strict_add_f##N(vec a, vec b) { return with_first_nan_f##N(add_f##N(a, b), a, b, b); }      \
    ALWAYS_INLINE vec strict_sub_f##N(vec a, vec b) { return with_first_nan_f##N(sub_f##N(a, b), a, b, b); }      \
    ALWAYS_INLINE vec strict_mul_f##N(vec a, vec b) { return with_first_nan_f##N(mul_f##N(a, b), a, b, b); }      \
    ALWAYS_INLINE vec strict_div_f##N(vec a, vec b) { return with_first_nan_f##N(div_f##N(a, b), a, b, b); }      \
    ALWAYS_INLINE vec strict_sqrt_f##N(vec a) { return with_first_nan_f##N(sqrt_f##N(a), a, a, a); }              \
    ALWAYS_INLINE vec strict_fma_f##N(vec a, vec b, vec c) { return with_first_nan_f##N(fma_f##N(a, b, c), a, b, c); }

STRICT_PRIMITIVES(32, 0xffc00000u)
STRICT_PRIMITIVES(64, 0xfff8000000000000u)

#include "semantics/host/composed_float.h"
