/* Float arithmetic. 16-bit formats are computed in f32, which has bits enough for the second rounding of a sum or a
 * product to be harmless. A fused operation has to round to odd first. */
#pragma once

#include "semantics/vector/amdgpu/layout.h"

#define UNARY_KERNELS(f16_name, f32_name, f64_name, operation)                                   \
    ALWAYS_INLINE vec f32_name(vec a) { return operation##_f32(a); }                             \
    ALWAYS_INLINE vec f16_name(vec a) { return f16_from_f32(operation##_f32(f32_from_f16(a))); } \
    ALWAYS_INLINE struct vec64 f64_name(struct vec64 a)                                          \
    {                                                                                            \
        return join64(operation##_f64(lower64(a)), operation##_f64(upper64(a)));                 \
    }

#define BINARY_KERNELS(f16_name, f32_name, f64_name, operation)                                          \
    ALWAYS_INLINE vec f32_name(vec a, vec b) { return operation##_f32(a, b); }                           \
    ALWAYS_INLINE vec f16_name(vec a, vec b)                                                             \
    {                                                                                                    \
        return f16_from_f32(operation##_f32(f32_from_f16(a), f32_from_f16(b)));                          \
    }                                                                                                    \
    ALWAYS_INLINE struct vec64 f64_name(struct vec64 a, struct vec64 b)                                  \
    {                                                                                                    \
        return join64(operation##_f64(lower64(a), lower64(b)), operation##_f64(upper64(a), upper64(b))); \
    }

BINARY_KERNELS(vec_add_f16, vec_add_f32, vec_add_f64, strict_add)
BINARY_KERNELS(vec_sub_f16, vec_sub_f32, vec_sub_f64, strict_sub)
BINARY_KERNELS(vec_mul_f16, vec_mul_f32, vec_mul_f64, strict_mul)

#define PACKED_KERNELS(f16_name, bf16_name, operation)                                               \
    ALWAYS_INLINE vec f16_name(vec a, vec b)                                                         \
    {                                                                                                \
        return packed_f16_from_f32(operation(f32_from_packed_f16(a, 0), f32_from_packed_f16(b, 0)),  \
                                   operation(f32_from_packed_f16(a, 1), f32_from_packed_f16(b, 1))); \
    }                                                                                                \
    ALWAYS_INLINE vec bf16_name(vec a, vec b)                                                        \
    {                                                                                                \
        return packed_bf16_from_f32(operation(f32_from_bf16(a), f32_from_bf16(b)),                   \
                                    operation(f32_from_high_bf16(a), f32_from_high_bf16(b)));        \
    }

PACKED_KERNELS(vec_pk_add_f16, vec_pk_add_bf16, strict_add_f32)
PACKED_KERNELS(vec_pk_mul_f16, vec_pk_mul_bf16, strict_mul_f32)

/* In f16 and f32 an invalid product wins over the addend's NaN, which on a host it does not. */
ALWAYS_INLINE vec addend_of(vec a, vec b, vec c)
{
    if (LIKELY(!any_mask32(is_nan_f32(c))))
        return c;
    return select_i32(is_nan_f32(c), strict_add_f32(strict_mul_f32(a, b), c), c);
}
ALWAYS_INLINE vec fma_of_halves(vec a, vec b, vec c) { return short_fma_to_odd_f32(a, b, addend_of(a, b, c)); }

ALWAYS_INLINE vec vec_fma_f32(vec a, vec b, vec c) { return strict_fma_f32(a, b, addend_of(a, b, c)); }
ALWAYS_INLINE struct vec64 vec_fma_f64(struct vec64 a, struct vec64 b, struct vec64 c)
{
    return join64(strict_fma_f64(lower64(a), lower64(b), lower64(c)),
                  strict_fma_f64(upper64(a), upper64(b), upper64(c)));
}
ALWAYS_INLINE vec vec_fma_f16(vec a, vec b, vec c)
{
    return f16_from_f32(fma_of_halves(f32_from_f16(a), f32_from_f16(b), f32_from_f16(c)));
}

ALWAYS_INLINE vec packed_fma_to_odd(vec a, vec b, vec c, int half)
{
    return fma_of_halves(f32_from_packed_f16(a, half), f32_from_packed_f16(b, half), f32_from_packed_f16(c, half));
}
ALWAYS_INLINE vec vec_pk_fma_f16(vec a, vec b, vec c)
{
    return packed_f16_from_f32(packed_fma_to_odd(a, b, c, 0), packed_fma_to_odd(a, b, c, 1));
}
ALWAYS_INLINE vec vec_pk_fma_bf16(vec a, vec b, vec c)
{
    return packed_bf16_from_f32(fma_to_odd_f32(f32_from_bf16(a), f32_from_bf16(b), f32_from_bf16(c)),
                                fma_to_odd_f32(f32_from_high_bf16(a), f32_from_high_bf16(b), f32_from_high_bf16(c)));
}

/* Of sources that are flushed already. Doubled, a result just below the least normal number has its full precision.
 * Where doubling a source overflows, the result is zero or far from small. */
ALWAYS_INLINE vec flushed_by_double(vec result, vec doubled)
{
    return select_i32(lt_f32(magnitudes(LAYOUT_f32, doubled), splat_f32(2 * __FLT_MIN__)), signs(LAYOUT_f32, result),
                      result);
}
ALWAYS_INLINE vec vec_flushed_mul_f32(vec a, vec b)
{
    return flushed_by_double(vec_mul_f32(a, b), mul_f32(add_f32(a, a), b));
}
ALWAYS_INLINE vec vec_flushed_fma_f32(vec a, vec b, vec c)
{
    return flushed_by_double(vec_fma_f32(a, b, c), fma_f32(add_f32(a, a), b, add_f32(c, c)));
}

/* A second rounding goes wrong only from halfway between two numbers of the narrow format, and rounding to odd is
 * dear on most hosts. */
ALWAYS_INLINE vec vec_fma_to_f16(vec a, vec b, vec c)
{
    vec sum = vec_fma_f32(a, b, c), size = magnitudes(LAYOUT_f32, sum);
    mask32 denormal = gt_u32(splat_f32(0x1p-14f), size - 1);
    if (UNLIKELY(any_mask32(denormal | is_exactly(LAYOUT_f32, sum & 0x1fff, 0x1000))))
        sum = fma_to_odd_f32(a, b, addend_of(a, b, c));
    return f16_from_f32(sum);
}
ALWAYS_INLINE vec vec_fma_to_bf16(vec a, vec b, vec c)
{
    vec sum = vec_fma_f32(a, b, c);
    if (UNLIKELY(any_mask32(is_exactly(LAYOUT_f32, sum & 0xffff, 0x8000))))
        sum = fma_to_odd_f32(a, b, addend_of(a, b, c));
    return bf16_from_f32(sum);
}

UNARY_KERNELS(vec_trunc_f16, vec_trunc_f32, vec_trunc_f64, trunc)
UNARY_KERNELS(vec_ceil_f16, vec_ceil_f32, vec_ceil_f64, ceil)
UNARY_KERNELS(vec_floor_f16, vec_floor_f32, vec_floor_f64, floor)
UNARY_KERNELS(vec_round_even_f16, vec_round_even_f32, vec_round_even_f64, round_even)

ALWAYS_INLINE vec below_one(struct layout l, vec a)
{
    return select_in(l, is_exactly(l, a, one_of(l)), splat_in(l, one_of(l) - 1), a);
}
ALWAYS_INLINE vec fraction_f32(vec a) { return strict_sub_f32(a, floor_f32(a)); }
ALWAYS_INLINE vec fraction_f64(vec a) { return below_one(LAYOUT_f64, strict_sub_f64(a, floor_f64(a))); }

ALWAYS_INLINE vec vec_fract_f32(vec a) { return below_one(LAYOUT_f32, fraction_f32(a)); }
ALWAYS_INLINE vec vec_fract_f16(vec a) { return below_one(LAYOUT_f16, f16_from_f32(fraction_f32(f32_from_f16(a)))); }
ALWAYS_INLINE struct vec64 vec_fract_f64(struct vec64 a)
{
    return join64(fraction_f64(lower64(a)), fraction_f64(upper64(a)));
}

ALWAYS_INLINE vec vec_ldexp_f32(vec a, vec power) { return scale_f32(a, power); }
ALWAYS_INLINE vec vec_ldexp_f16(vec a, vec power) { return f16_from_f32(scale_f32(f32_from_f16(a), even_i16(power))); }
ALWAYS_INLINE struct vec64 vec_ldexp_f64(struct vec64 a, vec power)
{
    struct vec64 powers = sign_extend64(power);
    return join64(scale_f64(lower64(a), lower64(powers)), scale_f64(upper64(a), upper64(powers)));
}

/* Multiplying by 2^N makes a denormal normal and a NaN quiet. */
#define FREXP_OPERATIONS(N)                                                                                           \
    ALWAYS_INLINE vec normalised_f##N(vec a)                                                                          \
    {                                                                                                                 \
        return strict_mul_f##N(a, select_i##N(are_tiny(LAYOUT_f##N, a), splat_f##N(TWO_TO_THE_##N), splat_f##N(1)));  \
    }                                                                                                                 \
    ALWAYS_INLINE mask##N has_exponent_f##N(vec a) { return are_finite(LAYOUT_f##N, a) & ~are_zero(LAYOUT_f##N, a); } \
    ALWAYS_INLINE vec mantissa_f##N(vec a)                                                                            \
    {                                                                                                                 \
        vec normal = normalised_f##N(a);                                                                              \
        vec mantissa = select_bits(splat_i##N(infinity_of(LAYOUT_f##N)), splat_f##N(0.5), normal);                    \
        return select_i##N(has_exponent_f##N(a), mantissa, normal);                                                   \
    }                                                                                                                 \
    ALWAYS_INLINE vec exponent_f##N(vec a)                                                                            \
    {                                                                                                                 \
        int64_t half = bias_of(LAYOUT_f##N) - 1;                                                                      \
        vec offset = select_i##N(are_tiny(LAYOUT_f##N, a), splat_i##N(half + N), splat_i##N(half));                   \
        vec exponent = sub_i##N(exponent_fields(LAYOUT_f##N, normalised_f##N(a)), offset);                            \
        return select_i##N(has_exponent_f##N(a), exponent, (vec){0});                                                 \
    }

FREXP_OPERATIONS(32)
FREXP_OPERATIONS(64)

UNARY_KERNELS(vec_mantissa_f16, vec_mantissa_f32, vec_mantissa_f64, mantissa)
ALWAYS_INLINE vec vec_exponent_f32(vec a) { return exponent_f32(a); }
ALWAYS_INLINE vec vec_exponent_f16(vec a) { return exponent_f32(f32_from_f16(a)); }
ALWAYS_INLINE vec vec_exponent_f64(struct vec64 a)
{
    return join64(exponent_f64(lower64(a)), exponent_f64(upper64(a))).low;
}

ALWAYS_INLINE vec vec_mul_dx9_f32(vec a, vec b)
{
    return select_i32(eq_f32(a, (vec){0}) | eq_f32(b, (vec){0}), (vec){0}, strict_mul_f32(a, b));
}
ALWAYS_INLINE vec vec_fma_dx9_f32(vec a, vec b, vec c)
{
    mask32 zero = are_tiny(LAYOUT_f32, a) | are_tiny(LAYOUT_f32, b);
    return vec_flushed_fma_f32(select_i32(zero, (vec){0}, a), select_i32(zero, (vec){0}, b), flushed(LAYOUT_f32, c));
}
ALWAYS_INLINE vec vec_mul_lit_f32(vec a, vec b, vec c)
{
    vec lowest = splat_f32(-__FLT_MAX__);
    return select_i32(lt_f32(lowest, b) & lt_f32((vec){0}, c), vec_mul_dx9_f32(a, b), lowest);
}

ALWAYS_INLINE vec vec_mad_f32(vec a, vec b, vec c)
{
    vec product = vec_flushed_mul_f32(flushed(LAYOUT_f32, a), flushed(LAYOUT_f32, b));
    return flushed(LAYOUT_f32, vec_add_f32(product, flushed(LAYOUT_f32, c)));
}
ALWAYS_INLINE vec vec_mad_f16(vec a, vec b, vec c)
{
    vec product = flushed(LAYOUT_f16, vec_mul_f16(flushed(LAYOUT_f16, a), flushed(LAYOUT_f16, b)));
    return flushed(LAYOUT_f16, vec_add_f16(product, flushed(LAYOUT_f16, c)));
}
ALWAYS_INLINE vec vec_mad_dx9_f32(vec a, vec b, vec c)
{
    mask32 zero = are_tiny(LAYOUT_f32, a) | are_tiny(LAYOUT_f32, b);
    return vec_mad_f32(select_i32(zero, (vec){0}, a), select_i32(zero, (vec){0}, b), c);
}
ALWAYS_INLINE vec vec_mad_to_f16(vec a, vec b, vec c) { return f16_from_f32(vec_mad_f32(a, b, c)); }
