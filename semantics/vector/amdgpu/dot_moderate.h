/* The dot units of gfx11 and gfx12, where every term is finite and far from the ends of f32's range.
 *
 * Exponents are then bytes, and the host's own multiplications scale the accumulator to the grid and back. The top of a
 * step is the exponent field of the f32 that is 2^26 units of its grid: the accumulator's own field, or a product's. */
#pragma once

#include "semantics/vector/amdgpu/dot_steps.h"

enum {
    UNITS_BELOW_TOP = 26,
    PRODUCT_TOP_BIAS = 129, /* added to the factors' exponents */
    A_EXPONENT_BIAS = 190,  /* the share of that which leaves room in a byte for A's exponents and for B's */
    LEAST_PRODUCT_TOP = 56, /* so that what is left of a cancellation is still a moderate sum */
    LEAST_FACTOR_FIELDS = LEAST_PRODUCT_TOP - PRODUCT_TOP_BIAS + 2 * 127, /* which only bf16 can fall short of */
    GREATEST_UNIT_FACTOR = 57,                                            /* an exponent, such that no sum overflows */
    LEAST_UNIT_SUM = 30,                                                  /* exponent fields */
    GREATEST_UNIT_SUM = 250,
    ABOVE_TOP = -0x100, /* the other bytes of its lane, which hide the accumulator's sign */
};

/* madd_i16 of A's and B's significands is their product, and sub_sat_u8 of their exponents its top, or 0 for a zero.
 *
 * On gfx11 the upper half of a significand is its sign as 1 or -1, and A's is doubled and has its exponent one less. A
 * product is then half a unit farther from zero, so that a shift, which cuts it downwards, gives its ones' complement
 * if it is negative: even a zero. */
struct unit_factor {
    vec significand, exponent;
};

/* Over the halves of each lane. `least` is one below the least magnitude that is not zero. */
struct magnitude_range {
    vec least, greatest;
};

/* Takes an element from the low bits of each half of `pairs`. */
ALWAYS_INLINE void unit_split(bool gfx11, enum dot_type type, bool is_b, vec pairs, struct unit_factor split[2],
                              struct magnitude_range *range)
{
    const struct dot_format format = dot_format_of(type);
    const int bias = (1 << (format.exponent_bits - 1)) - 1, hidden = 1 << format.fraction_bits;
    vec magnitude = pairs & splat_i16(dot_magnitude_mask(type));
    if (gfx11 && type == DOT_BF16)
        magnitude &= vec_of_mask16(gt_i16(magnitude, splat_i16(hidden - 1)));
    range->greatest = max_u16(range->greatest, magnitude);
    if (type == DOT_BF16)
        range->least = min_u16(range->least, sub_i16(magnitude, splat_i16(1)));

    const vec sign = shr_i16(shl_i16(pairs, 15 - format.exponent_bits - format.fraction_bits), 15) | splat_i16(1);
    const vec digits = min_u16(magnitude, (magnitude & splat_i16(hidden - 1)) | splat_i16(hidden));
    const vec significand =
        mul_i16(shl_i16(digits, FACTOR_FRACTION_BITS - format.fraction_bits + (gfx11 && !is_b)), sign);
    split[0].significand = gfx11 ? join_i16(significand, sign) : even_u16(significand);
    split[1].significand = gfx11 ? odd_u16(significand) | (sign & 0xffff0000) : odd_u16(significand);

    const vec field = max_u16(shr_u16(magnitude, format.fraction_bits), splat_i16(1));
    const vec exponent = is_b ? sub_i16(splat_i16(A_EXPONENT_BIAS - PRODUCT_TOP_BIAS + bias), field)
                              : add_i16(field, splat_i16(ABOVE_TOP + A_EXPONENT_BIAS - gfx11 - bias));
    const vec kept = select_i16(eq_i16(magnitude, (vec){0}), splat_i16(is_b ? UINT8_MAX : ABOVE_TOP), exponent);
    split[0].exponent = is_b ? even_u16(kept) : kept | ABOVE_TOP;
    split[1].exponent = is_b ? odd_u16(kept) : odd_i16(kept);
}

ALWAYS_INLINE mask16 too_large_factors(enum dot_type type, struct magnitude_range range)
{
    const int fraction_bits = dot_format_of(type).fraction_bits;
    const uint32_t greatest = type == DOT_BF16  ? ((128u + GREATEST_UNIT_FACTOR) << fraction_bits) - 1
                              : type == DOT_FP8 ? dot_magnitude_mask(type) - 1
                                                : dot_magnitude_mask(type) - (1u << fraction_bits);
    return gt_i16(range.greatest, splat_i16(greatest));
}

/* A product, or the sum of a group of them. */
struct unit_term {
    vec units, top;
};

ALWAYS_INLINE struct unit_term unit_product(struct unit_factor a, struct unit_factor b)
{
    return (struct unit_term){madd_i16(a.significand, b.significand), sub_sat_u8(a.exponent, b.exponent)};
}

ALWAYS_INLINE vec units_at(struct unit_term term, vec top) { return shr_far_i32(term.units, top - term.top); }

ALWAYS_INLINE struct unit_term unit_group(int count, const struct unit_term *products)
{
    struct unit_term group = {.top = products[0].top};
    UNROLLED
    for (int i = 1; i < count; i++)
        group.top = max_u8(group.top, products[i].top);
    UNROLLED
    for (int i = 0; i < count; i++)
        group.units += units_at(products[i], group.top);
    return group;
}

/* A step before its rounding. `scale` is its top in the place of an exponent field, below a bit that is set. */
struct unit_sum {
    vec units, scale;
};

ALWAYS_INLINE vec unit_top(enum dot_type sum, vec acc, vec of_products)
{
    if (sum == DOT_F16)
        of_products = max_u8(of_products, splat_i32(least_exponent_field(DOT_F16)));
    return max_u8(shr_i32(acc, 23), of_products);
}

ALWAYS_INLINE vec in_units(vec acc, vec top)
{
    return mul_f32(acc, (DOT_SIGN ^ (2 * 127u + UNITS_BELOW_TOP) << 23) - (top << 23));
}

/* The products are ones' complements where they are negative. Beside a negative accumulator it is the others that
 * should be, and each is then one more. */
ALWAYS_INLINE struct unit_sum unit_sum_gfx11(enum dot_type sum, const struct unit_term *products, vec acc)
{
    const vec top = unit_top(sum, acc, max_u8(products[0].top, products[1].top) + 1);
    const vec two_if_negative = madd_i16(shr_i32(acc, 23), splat_i32(-2u << 16));
    const vec addend = i32_from_f32(in_units(acc, top)) + two_if_negative;
    return (struct unit_sum){units_at(products[0], top) + units_at(products[1], top) + addend, top << 23};
}

ALWAYS_INLINE struct unit_sum unit_sum_gfx12(enum dot_type sum, int step, const struct unit_term *products, vec acc)
{
    const int group = step == 2 ? 2 : step / 2;
    const struct unit_term first = unit_group(group, products), last = unit_group(group, products + step - group);
    const vec top = unit_top(sum, acc, step == 2 ? first.top : max_u8(first.top, last.top)),
              scaled = in_units(acc, top);
    mask32 vanishes = gt_i32(splat_f32(-1), scaled); /* as integers, so between -1 and zero */
    if (sum == DOT_F16)
        vanishes &= gt_i32(top, splat_i32(ABOVE_TOP + least_exponent_field(DOT_F16) + UNITS_BELOW_TOP));
    const vec addend = select_i32(vanishes, (vec){0}, i32_from_f32(floor_f32(scaled)));
    return (struct unit_sum){units_at(first, top) + (step == 2 ? (vec){0} : units_at(last, top)) + addend, top << 23};
}

/* Where every term is zero, so is the grid. Adding zero makes a zero positive. */
ALWAYS_INLINE vec unit_round_f32(struct unit_sum total)
{
    const vec grid = sub_sat_u16(total.scale, splat_i32(DOT_SIGN | UNITS_BELOW_TOP << 23));
    return fma_f32(f32_from_i32(total.units), grid, (vec){0});
}

/* For f32 and bf16. */
ALWAYS_INLINE vec unit_round(enum dot_type sum, struct unit_sum total)
{
    return unit_round_f32(total) & (sum == DOT_BF16 ? 0xffff0000 : UINT32_MAX);
}
