/* The steps of dot_moderate.h on a whole tile. */
#pragma once

#include "semantics/vector/amdgpu/dot_moderate.h"
#include "semantics/vector/amdgpu/matrix.h"

struct unit_line {
    line significand, exponent;
    line value, bound; /* only for f16 sums: as an f32, and a magnitude no less than its stored exponent says */
};

/* unit_split, to one part of two lines. */
ALWAYS_INLINE void unit_split_lines(bool gfx11, enum dot_type type, bool is_b, vec pairs, struct unit_line *even,
                                    struct unit_line *odd, int part, struct magnitude_range *range)
{
    struct unit_factor split[2];
    unit_split(gfx11, type, is_b, pairs, split, range);
    UNROLLED
    for (int i = 0; i < 2; i++) {
        (i ? odd : even)->significand.parts[part] = split[i].significand;
        (i ? odd : even)->exponent.parts[part] = split[i].exponent;
    }
}

/* A step errs by less than three units of its grid. A unit is at most 2^-40, 2^-24 of a product's bound, or 2^-26 of
 * the accumulator. FMAs err by 2^-24 of each partial sum. So the two differ by less than these shares of the result and
 * of the sum of the bounds, which leave room for the rounding of the estimate itself. */
#define LEAST_F16_STEP_ERROR 0x1p-38f
ALWAYS_INLINE float error_by_result(int step) { return (float)(step + 2) * 0x1p-24f; }
ALWAYS_INLINE float error_by_bounds(int step) { return (float)(step + 3) * 0x1p-24f; }

/* Adds what an f16 sum needs to that. A's bounds are scaled to their share of the error. */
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

/* Whether no product of two sets of bf16 factors is too small, given `least` of each. */
static inline bool unit_products_are_large(vec a, vec b)
{
    const uint32_t fields = shr_u16(least_across_lanes(min_u16(join_i16(a, b), join_i16(a >> 16, b >> 16))), 7)[0];
    return fields % 0x10000 + fields / 0x10000 >= LEAST_FACTOR_FIELDS;
}

/* Whether each element is zero, or may be an accumulator. */
static inline bool unit_sums_are_moderate(const line *sums)
{
    return lines_are_within(sums, LINE_LENGTH, LEAST_UNIT_SUM, GREATEST_UNIT_SUM);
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
        const struct unit_factor of_row = {splat_i32(x->significand.u32[step.row]),
                                           splat_i32(x->exponent.u32[step.row])};
        products[i] =
            unit_product(of_row, (struct unit_factor){y->significand.parts[step.part], y->exponent.parts[step.part]});
    }
    return gfx11 ? unit_sum_gfx11(sum, products, acc) : unit_sum_gfx12(sum, step.count, products, acc);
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
        ((vec *)sums)[i] = unit_round(sum, totals[i]);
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
