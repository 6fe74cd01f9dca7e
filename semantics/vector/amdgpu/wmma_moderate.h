/* The dot units of gfx11 and gfx12 on a whole tile, where every term is finite and far from the ends of f32's range.
 *
 * Exponents are then bytes, and the host's own multiplications scale the accumulator to the grid and back. The top of a
 * step is the exponent field of the f32 that is 2^26 units of its grid: the accumulator's own field, or a product's. */
#pragma once

#include "semantics/vector/amdgpu/matrix.h"

enum {
    UNITS_BELOW_TOP = 26,
    PRODUCT_TOP_BIAS = 129,    /* added to the factors' exponents */
    A_EXPONENT_BIAS = 190,     /* the share of that which leaves room in a byte for A's exponents and for B's */
    LEAST_PRODUCT_TOP = 56,    /* so that what is left of a cancellation is still a moderate sum */
    GREATEST_UNIT_FACTOR = 57, /* an exponent, such that no sum overflows */
    LEAST_UNIT_SUM = 30,       /* exponent fields */
    GREATEST_UNIT_SUM = 250,
    ABOVE_TOP = -0x100, /* the other bytes of its lane, which hide the accumulator's sign */
};

/* madd_i16 of A's and B's significands is their product, and sub_sat_u8 of their exponents its top, or 0 for a zero.
 *
 * On gfx11 the upper half of a significand is its sign as 1 or -1, and A's is doubled and has its exponent one less. A
 * product is then half a unit farther from zero, so that a shift, which cuts it downwards, gives its ones' complement
 * if it is negative: even a zero. */
struct unit_line {
    line significand, exponent;
    line value, bound; /* only for f16 sums: as an f32, and a magnitude no less than its stored exponent says */
};

/* Over the halves of each lane. `least` is one below the least magnitude that is not zero. */
struct magnitude_range {
    vec least, greatest;
};

/* Takes an element from the low bits of each half of `pairs` to one part of `even` and of `odd`. */
ALWAYS_INLINE void unit_split(bool gfx11, enum dot_type type, bool is_b, vec pairs, struct unit_line *even,
                              struct unit_line *odd, int part, struct magnitude_range *range)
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
    even->significand.parts[part] = gfx11 ? join_i16(significand, sign) : even_u16(significand);
    odd->significand.parts[part] = gfx11 ? odd_u16(significand) | (sign & 0xffff0000) : odd_u16(significand);

    const vec field = max_u16(shr_u16(magnitude, format.fraction_bits), splat_i16(1));
    const vec exponent = is_b ? sub_i16(splat_i16(A_EXPONENT_BIAS - PRODUCT_TOP_BIAS + bias), field)
                              : add_i16(field, splat_i16(ABOVE_TOP + A_EXPONENT_BIAS - gfx11 - bias));
    const vec kept = select_i16(eq_i16(magnitude, (vec){0}), splat_i16(is_b ? UINT8_MAX : ABOVE_TOP), exponent);
    even->exponent.parts[part] = is_b ? even_u16(kept) : kept | ABOVE_TOP;
    odd->exponent.parts[part] = is_b ? odd_u16(kept) : odd_i16(kept);
}

/* A step errs by less than three units of its grid. A unit is at most 2^-40, 2^-24 of a product's bound, or 2^-26 of
 * the accumulator. FMAs err by 2^-24 of each partial sum. So the two differ by less than these shares of the result and
 * of the sum of the bounds, which leave room for the rounding of the estimate itself. */
#define LEAST_F16_STEP_ERROR 0x1p-38f
ALWAYS_INLINE float error_by_result(int step) { return (float)(step + 2) * 0x1p-24f; }
ALWAYS_INLINE float error_by_bounds(int step) { return (float)(step + 3) * 0x1p-24f; }

/* Adds what an f16 sum needs to unit_split's work. A's bounds are scaled to their share of the error. */
ALWAYS_INLINE void unit_widen(int step, bool is_b, vec pairs, struct unit_line *even, struct unit_line *odd, int part)
{
    vec values[2];
    unpack_f16(values, pairs);
    UNROLLED
    for (int i = 0; i < 2; i++) {
        const vec bound = max_u32(values[i] & ~DOT_SIGN, splat_f32(0x1p-14f));
        (i ? odd : even)->value.parts[part] = values[i];
        (i ? odd : even)->bound.parts[part] = is_b ? bound : mul_f32(bound, splat_f32(error_by_bounds(step)));
    }
}

ALWAYS_INLINE bool unit_factors_are_bounded(enum dot_type type, struct magnitude_range range)
{
    const int fraction_bits = dot_format_of(type).fraction_bits;
    const uint32_t greatest = type == DOT_BF16  ? ((128u + GREATEST_UNIT_FACTOR) << fraction_bits) - 1
                              : type == DOT_FP8 ? dot_magnitude_mask(type) - 1
                                                : dot_magnitude_mask(type) - (1u << fraction_bits);
    return !any_mask16(gt_i16(range.greatest, splat_i16(greatest)));
}

/* Whether no product of two sets of bf16 factors is too small, given `least` of each. Other types have none so small.
 */
static inline bool unit_products_are_large(vec a, vec b)
{
    enum { LEAST_FIELDS = LEAST_PRODUCT_TOP - PRODUCT_TOP_BIAS + 2 * 127 };
    const vec fields = shr_u16(min_u16(join_i16(a, b), join_i16(a >> 16, b >> 16)), 7);
    if (LIKELY(!any_mask16(gt_i16(splat_i16(LEAST_FIELDS / 2 + 1), fields))))
        return true;
    vec least = fields;
    for (int lane = 0; lane < VEC_LANES; lane++)
        least = min_u16(least, splat_i32(fields[lane]));
    return least[0] % 0x10000 + least[0] / 0x10000 >= LEAST_FIELDS;
}

/* Whether each element is zero, or may be an accumulator. */
static inline bool unit_sums_are_moderate(const line *sums)
{
    return lines_are_within(sums, LINE_LENGTH, LEAST_UNIT_SUM, GREATEST_UNIT_SUM);
}

/* A product, or the sum of a group of them. */
struct unit_term {
    vec units, top;
};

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
    const struct unit_term first = unit_group(step / 2, products), second = unit_group(step / 2, products + step / 2);
    const vec top = unit_top(sum, acc, max_u8(first.top, second.top)), scaled = in_units(acc, top);
    mask32 vanishes = gt_i32(splat_f32(-1), scaled); /* as integers, so between -1 and zero */
    if (sum == DOT_F16)
        vanishes &= gt_i32(top, splat_i32(ABOVE_TOP + least_exponent_field(DOT_F16) + UNITS_BELOW_TOP));
    const vec addend = select_i32(vanishes, (vec){0}, i32_from_f32(floor_f32(scaled)));
    return (struct unit_sum){units_at(first, top) + units_at(second, top) + addend, top << 23};
}

/* What a step multiplies, for one part of a row. */
struct unit_step {
    const struct unit_line *a, *b;
    const line *picks; /* or NULL */
    size_t first, row;
    int count, part;
};

ALWAYS_INLINE const struct unit_line *met_line(struct unit_step step, int i)
{
    return &step.b[step.picks ? step.picks[step.first + i].u32[step.row] : step.first + i];
}

ALWAYS_INLINE struct unit_sum unit_sum_of(bool gfx11, enum dot_type sum, struct unit_step step, vec acc)
{
    struct unit_term products[8];
    UNROLLED
    for (int i = 0; i < step.count; i++) {
        const struct unit_line *x = &step.a[step.first + i], *y = met_line(step, i);
        products[i].units = madd_i16(splat_i32(x->significand.u32[step.row]), y->significand.parts[step.part]);
        products[i].top = sub_sat_u8(splat_i32(x->exponent.u32[step.row]), y->exponent.parts[step.part]);
    }
    return gfx11 ? unit_sum_gfx11(sum, products, acc) : unit_sum_gfx12(sum, step.count, products, acc);
}

/* Where every term is zero, so is the grid. Adding zero makes a zero positive. */
ALWAYS_INLINE vec unit_round_f32(struct unit_sum total)
{
    const vec grid = sub_sat_u16(total.scale, splat_i32(DOT_SIGN | UNITS_BELOW_TOP << 23));
    return fma_f32(f32_from_i32(total.units), grid, (vec){0});
}

/* A number whose last place is that of an f16 as large as `value`, were there no greatest exponent. */
ALWAYS_INLINE vec f16_pivot(vec value)
{
    return max_u32(value & DOT_INFINITY, splat_f32(0x1p-14f)) + (13 << 23 | 1 << 22);
}

ALWAYS_INLINE vec round_by(vec pivot, vec value) { return sub_f32(add_f32(value, pivot), pivot); }

/* Rounding to odd, where f32 would round, makes the second rounding harmless. */
ALWAYS_INLINE vec unit_round_f16(struct unit_sum total)
{
    const vec excess = min_u32(abs_i32(total.units) >> 19, splat_i32(31));
    total.units = (total.units | ((total.units & excess) + excess)) & ~excess;
    const vec value = unit_round_f32(total);
    return round_by(f16_pivot(value), value);
}

/* A step by FMAs, whose magnitude lies between these bounds. */
struct f16_estimate {
    vec value, negated_low, high;
};

ALWAYS_INLINE struct f16_estimate estimate_step(struct unit_step step, vec acc)
{
    vec error = splat_f32(LEAST_F16_STEP_ERROR);
    UNROLLED
    for (int i = 0; i < step.count; i++) {
        const struct unit_line *x = &step.a[step.first + i], *y = met_line(step, i);
        acc = fma_f32(splat_i32(x->value.u32[step.row]), y->value.parts[step.part], acc);
        error = fma_f32(splat_i32(x->bound.u32[step.row]), y->bound.parts[step.part], error);
    }
    return (struct f16_estimate){acc, fma_f32(acc & ~DOT_SIGN, splat_f32(error_by_result(step.count) - 1), error),
                                 fma_f32(acc & ~DOT_SIGN, splat_f32(error_by_result(step.count) + 1), error)};
}

/* f16 is so coarse that both bounds mostly round alike. Summing and rounding are separate loops, here and below, since
 * one long chain of operations for each row would keep the host waiting. */
ALWAYS_INLINE void step_tile_f16(bool gfx11, struct unit_step step, line *restrict sums, vec *greatest)
{
    struct f16_estimate estimates[LINE_LENGTH][LINE_PARTS];
    for (step.row = 0; step.row < LINE_LENGTH; step.row++)
        UNROLLED
    for (step.part = 0; step.part < LINE_PARTS; step.part++)
        estimates[step.row][step.part] = estimate_step(step, sums[step.row].parts[step.part]);
    for (step.row = 0; step.row < LINE_LENGTH; step.row++)
        UNROLLED
    for (step.part = 0; step.part < LINE_PARTS; step.part++) {
        const struct f16_estimate estimate = estimates[step.row][step.part];
        const vec pivot = f16_pivot(estimate.negated_low);
        vec *acc = &sums[step.row].parts[step.part];
        *greatest = max_u32(*greatest, estimate.high);
        if (UNLIKELY(any_mask32(ne_i32(sub_f32(pivot, estimate.negated_low), add_f32(pivot, estimate.high)))))
            *acc = unit_round_f16(unit_sum_of(gfx11, DOT_F16, step, *acc));
        else
            *acc = round_by(pivot, estimate.value);
    }
}

ALWAYS_INLINE void step_tile(bool gfx11, enum dot_type sum, struct unit_step step, line *restrict sums)
{
    struct unit_sum totals[LINE_LENGTH * LINE_PARTS];
    for (step.row = 0; step.row < LINE_LENGTH; step.row++)
        UNROLLED
    for (step.part = 0; step.part < LINE_PARTS; step.part++)
        totals[step.row * LINE_PARTS + step.part] = unit_sum_of(gfx11, sum, step, sums[step.row].parts[step.part]);
#pragma GCC unroll 4
    for (int i = 0; i < LINE_LENGTH * LINE_PARTS; i++)
        ((vec *)sums)[i] = unit_round_f32(totals[i]) & (sum == DOT_BF16 ? 0xffff0000 : UINT32_MAX);
}

/* As tile_dot_steps, with one copy of A and B. False, with `sums` spoilt, if an f16 sum may overflow. */
ALWAYS_INLINE bool tile_unit_steps(bool gfx11, enum dot_type sum, int count, line *restrict sums,
                                   const struct unit_line *a, const struct unit_line *b, const line *picks)
{
    vec greatest = {0};
    for (size_t k = 0; k < LINE_LENGTH; k += count) {
        const struct unit_step step = {a, b, picks, .first = k, .count = count};
        if (sum == DOT_F16)
            step_tile_f16(gfx11, step, sums, &greatest);
        else
            step_tile(gfx11, sum, step, sums);
    }
    return !any_mask32(gt_i32(greatest, splat_f32(0x1.ffcp15f)));
}
