/* The dot units of gfx11 and gfx12, in 32-bit integer lanes; the reference's header describes them. The accumulator
 * travels as f32 whatever its type. */
#pragma once

#include "semantics/amdgpu_dot.h"
#include "semantics/host/host.h"

enum {
    FACTOR_FRACTION_BITS = 12, /* so that a product has the 24 that the grid keeps */
    ZERO_FACTOR_EXPONENT = -1000,
};

#define DOT_SIGN 0x80000000u
#define DOT_INFINITY 0x7f800000u

/* The exponents come without bias. gfx11 needs the sign of a zero, so there `significand` has no sign. */
struct factor {
    vec significand, exponent, sign;
};

struct dot_format {
    int exponent_bits, fraction_bits;
};

ALWAYS_INLINE struct dot_format dot_format_of(enum dot_type type)
{
    static const struct dot_format formats[] = {{4, 3}, {5, 2},  {2, 3},  {3, 2}, {2, 1}, {5, 10},
                                                {8, 7}, {8, 23}, {8, 23}, {4, 3}, {5, 2}};
    return formats[type];
}

/* The exponent field that the least normal number of a type has as an f32. */
static inline uint32_t least_exponent_field(enum dot_type type)
{
    const int exponent_bits = dot_format_of(type).exponent_bits;
    return 129 - (1u << (exponent_bits - 1)) - (type == DOT_FP8_FNUZ || type == DOT_BF8_FNUZ);
}

ALWAYS_INLINE uint32_t dot_magnitude_mask(enum dot_type type)
{
    return (1u << (dot_format_of(type).exponent_bits + dot_format_of(type).fraction_bits)) - 1;
}

ALWAYS_INLINE vec dot_sign_of(enum dot_type type, vec bits)
{
    return bits << (31 - dot_format_of(type).exponent_bits - dot_format_of(type).fraction_bits) & DOT_SIGN;
}

/* An element of any float type, from the low bits of each lane, as an f32. The small ones fit inside an f16. */
ALWAYS_INLINE vec dot_widen(enum dot_type type, vec bits)
{
    if (type == DOT_F32 || type == DOT_BF16)
        return type == DOT_F32 ? bits : bits << 16;
    if (type == DOT_F16 || type == DOT_BF8)
        return f32_from_f16(type == DOT_F16 ? bits : bits << 8);
    struct dot_format format = dot_format_of(type);
    vec magnitude = bits & dot_magnitude_mask(type);
    vec value = mul_f32(f32_from_f16(magnitude << (10 - format.fraction_bits)),
                        splat_f32((float)(1 << (16 - (1 << (format.exponent_bits - 1))))));
    if (type == DOT_FP8)
        value = select_i32(eq_i32(magnitude, splat_i32(dot_magnitude_mask(type))), splat_i32(DOT_INVALID_NAN), value);
    return value | dot_sign_of(type, bits);
}

ALWAYS_INLINE mask32 dot_is_special(enum dot_type type, vec bits)
{
    uint32_t all = dot_magnitude_mask(type), fraction = (1u << dot_format_of(type).fraction_bits) - 1;
    uint32_t tested = type == DOT_FP8 ? all : all & ~fraction;
    return eq_i32(bits & tested, splat_i32(tested));
}

/* The lanes that are neither zero nor have an exponent field within these bounds, given the least of the doubled bits
 * less one, and the greatest. */
ALWAYS_INLINE mask32 stray_from(vec least, vec greatest, uint32_t least_field, uint32_t greatest_field)
{
    return gt_u32(splat_i32(least_field << 24), least) | gt_u32(greatest, splat_i32((greatest_field + 1) << 24));
}

ALWAYS_INLINE mask32 is_outside(vec x, uint32_t least_field, uint32_t greatest_field)
{
    return stray_from((x << 1) - 1, x << 1, least_field, greatest_field);
}

ALWAYS_INLINE vec dot_negate_where(vec sign, vec value) { return (value ^ sign) - sign; }

/* For finite elements. */
ALWAYS_INLINE struct factor dot_factor(bool gfx11, enum dot_type type, vec bits)
{
    struct dot_format format = dot_format_of(type);
    vec magnitude = bits & dot_magnitude_mask(type), field = magnitude >> format.fraction_bits;
    vec exponent = max_i32(field, splat_i32(1));
    vec significand = (magnitude - ((exponent - 1) << format.fraction_bits))
                      << (FACTOR_FRACTION_BITS - format.fraction_bits);
    if (gfx11 && type == DOT_BF16)
        significand &= vec_of_mask32(ne_i32(field, (vec){0}));
    vec sign = shr_i32(dot_sign_of(type, bits), 31);
    exponent -= (1u << (format.exponent_bits - 1)) - 1;
    exponent = select_i32(eq_i32(significand, (vec){0}), splat_i32(ZERO_FACTOR_EXPONENT), exponent);
    return (struct factor){gfx11 ? significand : dot_negate_where(sign, significand), exponent, sign};
}

ALWAYS_INLINE vec dot_shift_count(vec count) { return min_u32(count, splat_i32(31)); }

/* units * 2^grid where that is below the least normal f32. The grid is at most three bits finer than a denormal. */
ALWAYS_INLINE vec dot_denormal(vec units, vec grid)
{
    vec eighths = shl_each_i32(abs_i32(units), dot_shift_count(grid + 152));
    vec magnitude = (eighths + 3 + (eighths >> 3 & 1)) >> 3;
    return select_i32(eq_i32(magnitude, (vec){0}), magnitude, magnitude | (units & DOT_SIGN));
}

ALWAYS_INLINE vec dot_round_f32(bool gfx11, vec units, vec grid)
{
    vec whole = f32_from_i32(units), exponent = (whole << 1 >> 24) + grid, result = whole + (grid << 23);
    mask32 zero = eq_i32(units, (vec){0});
    if (UNLIKELY(any_mask32(gt_u32(exponent - 1, splat_i32(253)) & ~zero))) {
        result = select_i32(gt_i32(exponent, (vec){0}), result, gfx11 ? (vec){0} : dot_denormal(units, grid));
        result = select_i32(gt_i32(exponent, splat_i32(254)), (units & DOT_SIGN) | DOT_INFINITY, result);
    }
    return select_i32(zero, units, result);
}

/* Rounding to odd at f32's width first makes the second rounding harmless. */
ALWAYS_INLINE vec dot_round_f16(vec units, vec grid)
{
    vec magnitude = abs_i32(units);
    vec excess = shl_each_i32(splat_i32(1), max_i32(8 - leading_zeros_i32(magnitude), (vec){0})) - 1;
    magnitude = (magnitude | ((magnitude & excess) + excess)) & ~excess;
    vec half = f16_from_f32(mul_f32(f32_from_i32(magnitude), (grid + 127) << 23));
    return f32_from_f16(half) | (units & DOT_SIGN & vec_of_mask32(ne_i32(half, (vec){0})));
}

ALWAYS_INLINE vec dot_round(bool gfx11, enum dot_type sum, vec units, vec grid)
{
    if (sum == DOT_F16)
        return dot_round_f16(units, grid);
    return dot_round_f32(gfx11, units, grid) & (sum == DOT_BF16 ? 0xffff0000 : UINT32_MAX);
}

/* An infinite or NaN accumulator stays what it is. */
ALWAYS_INLINE vec dot_keep_special(vec acc, vec result)
{
    mask32 special = dot_is_special(DOT_F32, acc);
    if (LIKELY(!any_mask32(special)))
        return result;
    return select_i32(special, acc | (vec_of_mask32(is_nan_f32(acc)) & 0x00400000), result);
}

/* In both steps `top` is the exponent of the grid's 24th bit, and the accumulator has two bits more above it. */
ALWAYS_INLINE vec dot_step_gfx11(enum dot_type sum, const struct factor *a, const struct factor *b, vec acc)
{
    vec field = acc << 1 >> 24, sign = shr_i32(acc, 31);
    mask32 normal = ne_i32(field, (vec){0});
    vec acc_top = select_i32(normal, field - 129, splat_i32(2 * ZERO_FACTOR_EXPONENT));
    vec exponents[2] = {a[0].exponent + b[0].exponent, a[1].exponent + b[1].exponent};
    vec top = max_i32(max_i32(exponents[0], exponents[1]), sum == DOT_F16 ? max_i32(acc_top, splat_i32(-16)) : acc_top);

    vec total = select_i32(normal, (acc << 8 | DOT_SIGN) >> 5, (vec){0}) >> dot_shift_count(top - acc_top);
    UNROLLED
    for (int i = 0; i < 2; i++)
        total +=
            (a[i].significand * b[i].significand >> dot_shift_count(top - exponents[i])) ^ a[i].sign ^ b[i].sign ^ sign;
    return dot_keep_special(acc, dot_round(true, sum, dot_negate_where(sign, total), top - 24));
}

ALWAYS_INLINE vec dot_step_gfx12(enum dot_type sum, int count, int group, const struct factor *a,
                                 const struct factor *b, vec acc)
{
    int least_exponent = sum == DOT_F16 ? -14 : -126;
    vec exponent = max_i32(acc << 1 >> 24, splat_i32(1)), acc_top = exponent - 129;
    vec top = max_i32(acc_top, splat_i32(least_exponent - 2)), subtotals[2], group_tops[2];
    UNROLLED
    for (int g = 0; g < count / group; g++) {
        vec exponents[4];
        UNROLLED
        for (int i = 0; i < group; i++) {
            exponents[i] = a[g * group + i].exponent + b[g * group + i].exponent;
            group_tops[g] = i == 0 ? exponents[i] : max_i32(group_tops[g], exponents[i]);
        }
        subtotals[g] = (vec){0};
        UNROLLED
        for (int i = 0; i < group; i++)
            subtotals[g] += shr_each_i32(a[g * group + i].significand * b[g * group + i].significand,
                                         dot_shift_count(group_tops[g] - exponents[i]));
        top = max_i32(top, group_tops[g]);
    }

    vec magnitude = ((acc & ~DOT_SIGN) - ((exponent - 1) << 23)) << 3, shift = dot_shift_count(top - acc_top);
    mask32 vanishes = eq_i32(magnitude >> shift, (vec){0}) & gt_i32(top, splat_i32(least_exponent + 24));
    vec total = select_i32(vanishes, (vec){0}, shr_each_i32(dot_negate_where(shr_i32(acc, 31), magnitude), shift));
    UNROLLED
    for (int g = 0; g < count / group; g++)
        total += shr_each_i32(subtotals[g], dot_shift_count(top - group_tops[g]));
    return dot_keep_special(acc, dot_round(false, sum, total, top - 24));
}

/* From an accumulator that already holds a value of the type. */
ALWAYS_INLINE vec dot_narrow(enum dot_type type, vec acc)
{
    return type == DOT_F16 ? f16_from_f32(acc) : type == DOT_BF16 ? acc >> 16 : acc;
}
