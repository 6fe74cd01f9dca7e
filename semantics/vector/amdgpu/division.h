/* The division helpers. Each has a short way for operands of ordinary size, on which it has nothing to do. */
#pragma once

#include "semantics/vector/amdgpu/arithmetic.h"
#include "semantics/vector/amdgpu/modifiers.h"

#include <fenv.h>

ALWAYS_INLINE int64_t extreme_gap_of(struct layout l) { return 3 * (bias_of(l) + 1) / 4; }

/* The lanes where either float, given by its top word, is half an extreme gap or more from 1. */
ALWAYS_INLINE mask32 far_from_one(struct layout l, vec a, vec b)
{
    struct layout top = top_word_of(l);
    uint32_t reach = (uint32_t)((extreme_gap_of(l) / 2 - 1) * least_normal_of(top)),
             least = (uint32_t)one_of(top) - reach;
    return gt_u32(max_u32(magnitudes(top, a) - least, magnitudes(top, b) - least), splat_i32(2 * reach));
}

/* An operand is scaled by 2^(2 * width), up or down. */
ALWAYS_INLINE vec scale_factor(struct layout l, int steps)
{
    return splat_in(l, one_of(l) + 2 * l.width * steps * least_normal_of(l));
}

ALWAYS_INLINE vec scaled_operand(struct layout l, vec value, vec denominator, vec numerator, layout_mask *rescale)
{
    vec below = exponent_fields(l, denominator), above = exponent_fields(l, numerator), gap = sub_in(l, above, below);
    layout_mask huge = is_above(l, gap, extreme_gap_of(l) - 1), tiny = is_below(l, gap, 1 - extreme_gap_of(l));
    layout_mask is_denominator = equal_in(l, value, denominator), vast = is_above(l, below, 2 * bias_of(l) - 2);
    layout_mask small = is_exactly(l, below, 0) | is_below(l, above, l.fraction_bits + 2);
    *rescale = huge | tiny;

    layout_mask up = (huge & is_denominator) | (~vast & ((tiny & ~is_denominator) | (small & ~*rescale)));
    layout_mask down = vast & (is_denominator | ~tiny);
    vec factor = select_in(l, up, scale_factor(l, 1), select_in(l, down, scale_factor(l, -1), scale_factor(l, 0)));
    vec scaled = l.width == 32 ? strict_mul_f32(value, factor) : strict_mul_f64(value, factor);
    return select_in(l, are_zero(l, denominator) | are_zero(l, numerator), default_nans(l), scaled);
}

ALWAYS_INLINE vec vec_div_scale_f32(vec value, vec denominator, vec numerator, mask32 *rescale)
{
    layout_mask flags = mask32_of_bits(0);
    if (UNLIKELY(any_mask32(far_from_one(LAYOUT_f32, denominator, numerator) | is_nan_f32(value))))
        value = scaled_operand(LAYOUT_f32, value, denominator, numerator, &flags);
    *rescale = flags;
    return value;
}

ALWAYS_INLINE struct vec64 vec_div_scale_f64(struct vec64 value, struct vec64 denominator, struct vec64 numerator,
                                             mask32 *rescale)
{
    *rescale = mask32_of_bits(0);
    if (LIKELY(!any_mask32(far_from_one(LAYOUT_f64, denominator.high, numerator.high) |
                           ~are_finite(top_word_of(LAYOUT_f64), value.high))))
        return value;
    layout_mask lower, upper;
    value = join64(scaled_operand(LAYOUT_f64, lower64(value), lower64(denominator), lower64(numerator), &lower),
                   scaled_operand(LAYOUT_f64, upper64(value), upper64(denominator), upper64(numerator), &upper));
    *rescale = join_masks64(lower, upper);
    return value;
}

ALWAYS_INLINE vec rescaled_fma(vec a, vec b, vec c, int half)
{
    vec factor = select_i32(lt_f32(magnitudes(LAYOUT_f32, c), splat_f32(2)), scale_factor(LAYOUT_f32, -1),
                            scale_factor(LAYOUT_f32, 1));
    return mul_f64(wide_fma_to_odd(a, b, c, half), f64_from_f32(factor, half));
}

ALWAYS_INLINE vec vec_div_fmas_f32(vec a, vec b, vec c, mask32 rescale, struct alu_mode mode)
{
    vec sum = vec_fma_f32(a, b, c);
    if (UNLIKELY(any_mask32(rescale)))
        sum = select_i32(rescale & ~is_nan_f32(sum), f32_from_f64(rescaled_fma(a, b, c, 0), rescaled_fma(a, b, c, 1)),
                         sum);
    return flushed_unless(ALU_KEEP_DENORMAL_OUTPUTS, LAYOUT_f32, sum, mode);
}

static inline double directed_fma(double a, double b, double c, int direction)
{
    volatile double pinned = a; /* so that the operation stays between the calls */
    fesetround(direction);
    pinned = __builtin_fma(pinned, b, c);
    fesetround(FE_TONEAREST);
    return pinned;
}

/* (a * b + c) / 2^128, rounded once. The three are finite, and `c` is below 2. */
static inline double scaled_down_fma(double a, double b, double c)
{
    const double down = 0x1p-128, half_a_denormal = 0x1p-947; /* before scaling */
    double sum = __builtin_fma(a, b, c);
    if (__builtin_isinf(sum)) /* so large that `c` can only break a tie, scaled or not */
        return __builtin_fabs(a) > __builtin_fabs(b) ? __builtin_fma(a * down, b, c) : __builtin_fma(a, b * down, c);
    if (__builtin_fabs(sum - sum * down / down) == half_a_denormal) { /* perhaps only rounding has made it a tie */
        double below = directed_fma(a, b, c, FE_DOWNWARD);
        sum = sum == below ? directed_fma(a, b, c, FE_UPWARD) : below;
    }
    return sum * down;
}

/* No host has a format wider than f64, so the rare lanes that scaling would round again are done one by one. */
static __attribute__((noinline, unused)) void rescale_lanes_f64(struct vec64 *sum, const struct vec64 sources[3],
                                                                uint64_t lanes)
{
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctzll(lanes);
        double values[3];
        for (int i = 0; i < 3; i++)
            values[i] = f64_from_bits((uint64_t)sources[i].high[lane] << 32 | sources[i].low[lane]);
        uint64_t rescaled = bits_of_f64(scaled_down_fma(values[0], values[1], values[2]));
        sum->low[lane] = (uint32_t)rescaled;
        sum->high[lane] = (uint32_t)(rescaled >> 32);
    }
}

/* Scaling a rounded sum gives the right bits, unless it is scaled down from infinity or into the denormals. */
ALWAYS_INLINE struct vec64 rescaled_sum_f64(struct vec64 sum, struct vec64 a, struct vec64 b, struct vec64 c,
                                            mask32 rescale)
{
    enum { STEP = 128 };
    struct layout top = top_word_of(LAYOUT_f64);
    mask32 down = rescale & ~is_above(top, exponent_fields(top, c.high), bias_of(top));
    mask32 inexact = down & are_finite(top, a.high) & are_finite(top, b.high) &
                     (is_below(top, exponent_fields(top, sum.high), STEP + 1) | ~are_finite(top, sum.high));
    vec power = select_i32(down, splat_i32(-STEP), vec_of_mask32(rescale) & STEP);
    struct vec64 scaled = vec_ldexp_f64(sum, power);
    if (UNLIKELY(any_mask32(inexact)))
        rescale_lanes_f64(&scaled, (struct vec64[]){a, b, c}, bits_of_mask32(inexact));
    return scaled;
}

ALWAYS_INLINE struct vec64 vec_div_fmas_f64(struct vec64 a, struct vec64 b, struct vec64 c, mask32 rescale,
                                            struct alu_mode mode)
{
    struct vec64 sum = vec_fma_f64(a, b, c);
    if (UNLIKELY(any_mask32(rescale)))
        sum = rescaled_sum_f64(sum, a, b, c, rescale);
    return LIKELY(mode.denormals16_64 & ALU_KEEP_DENORMAL_OUTPUTS) ? sum : vec_flush_f64(sum);
}

ALWAYS_INLINE vec fixed_quotient(struct layout l, vec quotient, vec denominator, vec numerator, struct alu_mode mode)
{
    denominator = flushed_unless(ALU_KEEP_DENORMAL_INPUTS, l, denominator, mode);
    numerator = flushed_unless(ALU_KEEP_DENORMAL_INPUTS, l, numerator, mode);
    layout_mask zero = are_zero(l, numerator) | are_infinite(l, denominator);
    layout_mask infinite = are_zero(l, denominator) | are_infinite(l, numerator);
    vec infinity = splat_in(l, infinity_of(l));

    vec result = select_in(l, are_finite(l, quotient), magnitudes(l, quotient), infinity);
    if (l.width > 16) {
        vec gap = sub_in(l, exponent_fields(l, denominator), exponent_fields(l, numerator));
        result = select_in(l, is_above(l, gap, bias_of(l) + l.fraction_bits), (vec){0}, result);
    }
    result = select_in(l, infinite, infinity, select_in(l, zero, (vec){0}, result)) | signs(l, denominator ^ numerator);
    result = select_in(l, zero & infinite, default_nans(l), result);
    result = select_in(l, are_nan(l, denominator), with_quiet_bit(l, denominator), result);
    return select_in(l, are_nan(l, numerator), with_quiet_bit(l, numerator), result);
}

/* These two take top words. */
ALWAYS_INLINE bool needs_only_sign(struct layout l, vec quotient, vec denominator, vec numerator)
{
    return !any_mask32(far_from_one(l, denominator, numerator) | ~are_finite(top_word_of(l), quotient));
}
ALWAYS_INLINE vec signed_quotient(vec quotient, vec denominator, vec numerator)
{
    return select_bits(splat_i32(INT32_MAX), quotient, denominator ^ numerator);
}

ALWAYS_INLINE vec vec_div_fixup_f16(vec quotient, vec denominator, vec numerator, struct alu_mode mode)
{
    return fixed_quotient(LAYOUT_f16, quotient, denominator, numerator, mode);
}
ALWAYS_INLINE vec vec_div_fixup_f32(vec quotient, vec denominator, vec numerator, struct alu_mode mode)
{
    if (LIKELY(needs_only_sign(LAYOUT_f32, quotient, denominator, numerator)))
        return signed_quotient(quotient, denominator, numerator);
    return fixed_quotient(LAYOUT_f32, quotient, denominator, numerator, mode);
}
ALWAYS_INLINE struct vec64 vec_div_fixup_f64(struct vec64 quotient, struct vec64 denominator, struct vec64 numerator,
                                             struct alu_mode mode)
{
    if (LIKELY(needs_only_sign(LAYOUT_f64, quotient.high, denominator.high, numerator.high)))
        return (struct vec64){quotient.low, signed_quotient(quotient.high, denominator.high, numerator.high)};
    return join64(fixed_quotient(LAYOUT_f64, lower64(quotient), lower64(denominator), lower64(numerator), mode),
                  fixed_quotient(LAYOUT_f64, upper64(quotient), upper64(denominator), upper64(numerator), mode));
}
