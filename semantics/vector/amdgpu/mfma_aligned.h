/* The matrix cores of gfx942 and gfx950, on lines as tile_multiply_add has them.
 *
 * A product is exact in f32. Scaled by a power of two so that its group's grid is 1, and converted to an integer, it is
 * cut as the hardware cuts it. The exponent of a group, its top, is the largest sum of two factors' stored exponents.
 */
#pragma once

#include "semantics/vector/amdgpu/matrix.h"

enum {
    SCALE_SPAN = 32,
    TOP_FRACTION_BITS = 24, /* a sum of products is in units of 2^(top - 24) */
};

/* Whether adding the `kept` bits of any element to `pivot` is exact, and changes only its low `bits`. */
ALWAYS_INLINE bool lines_are_short(const line *lines, unsigned count, uint32_t kept, float pivot, int bits)
{
    vec inexact = {0}, units = {0};
#pragma GCC unroll 4
    for (unsigned i = 0; i < count * LINE_PARTS; i++) {
        const vec x = part_of_lines(lines, i) & kept, moved = add_f32(x, splat_f32(pivot));
        inexact |= sub_f32(moved, splat_f32(pivot)) ^ x;
        units |= moved ^ splat_f32(pivot);
    }
    return !any_mask32(ne_i32(inexact | units >> bits, (vec){0}));
}

/* Eighths below 16 have products in 64ths, which no grid cuts, and 128 of them add up to less than 2^15. The first line
 * settles it for most data. */
static inline bool lines_are_short_factors(const line *lines, unsigned count)
{
    return lines_are_short(lines, 1, ~DOT_SIGN, 0x1p20f, 7) && lines_are_short(lines, count, ~DOT_SIGN, 0x1p20f, 7);
}

/* 64ths of at most 2^16 in magnitude, but not -0. */
static inline bool lines_are_short_sums(const line *lines, unsigned count)
{
    return lines_are_short(lines, count, UINT32_MAX, 0x1.8p17f, 23);
}

/* Scales a span of lines, and with them `least`, the exponent field of their denormals. False if that underflows. */
static inline bool lines_scale(line *lines, line *least, line scales)
{
    mask32 underflows = mask32_of_bits(0);
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec scale = scales.parts[part], field = least->parts[part] + (scale << 1 >> 24) - 127;
        vec magnitudes = {0};
        for (int k = 0; k < SCALE_SPAN; k++) {
            magnitudes |= lines[k].parts[part] << 1;
            lines[k].parts[part] = mul_f32(lines[k].parts[part], scale);
        }
        underflows |= ne_i32(magnitudes, (vec){0}) & gt_i32(splat_i32(4), field);
        least->parts[part] = min_i32(max_i32(field, splat_i32(1)), splat_i32(254));
    }
    return !any_mask32(underflows);
}

/* The products of a step so far, for each row of a tile. */
struct product_sums {
    line units[LINE_LENGTH], tops[LINE_LENGTH];
};

ALWAYS_INLINE vec power_of_two(vec exponent) { return (exponent + 127) << 23; }

/* The units of `group` have only the step's fraction bits. */
static inline void merge_group(struct product_sums *sums, const struct product_sums *group, struct mfma_step step,
                               bool is_first)
{
    for (int row = 0; row < LINE_LENGTH; row++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec units = group->units[row].parts[part] << (TOP_FRACTION_BITS - step.fraction_bits),
            top = group->tops[row].parts[part];
        if (!is_first) {
            const vec earlier = sums->tops[row].parts[part], both = max_i32(top, earlier);
            units = shr_each_i32(units, dot_shift_count(both - top)) +
                    shr_each_i32(sums->units[row].parts[part], dot_shift_count(both - earlier));
            top = both;
        }
        sums->units[row].parts[part] = units;
        sums->tops[row].parts[part] = top;
    }
}

/* One half of the lanes of units + addend, as f64 rounded down to 31 bits of fraction. */
ALWAYS_INLINE vec wide_total(vec units, vec addend, int half)
{
    const vec total = add_f64(f64_from_i32(units, half), f64_from_f32(addend, half)), cut = splat_i64((1 << 21) - 1);
    return add_i64(total, vec_of_mask64(lt_f64(total, (vec){0})) & cut) & ~cut;
}

/* The operands of a step. A sparse A meets twice as many lines of B, which `picks` numbers from `first_pick`. */
struct step_lines {
    const line *a, *a_least, *b, *b_least, *picks;
    unsigned first_pick;
};

/* A number as twice its significand, and its stored exponent. */
struct split_line {
    line significand, exponent;
};

ALWAYS_INLINE vec doubled_significand(vec x, vec field) { return mul_f32(x, (255 - field) << 23); }

/* Returns the lanes that are infinite or NaN. */
static inline mask32 split_lines(struct split_line *split, const line *lines, const line *least, unsigned count)
{
    mask32 special = mask32_of_bits(0);
    for (unsigned k = 0; k < count; k++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec x = lines[k].parts[part], field = max_i32(x << 1 >> 24, least->parts[part]);
        split[k].significand.parts[part] = doubled_significand(x, field);
        split[k].exponent.parts[part] =
            select_i32(eq_i32(x << 1, (vec){0}), splat_i32(ZERO_FACTOR_EXPONENT), field - 127);
        special |= dot_is_special(DOT_F32, x);
    }
    return special;
}

ALWAYS_INLINE void sum_any_group(struct product_sums *sums, int count, int fraction_bits, const struct split_line *a,
                                 const struct split_line *b, const line *picks, unsigned first_pick)
{
    for (int row = 0; row < LINE_LENGTH; row++)
        for (int part = 0; part < LINE_PARTS; part++) {
            vec products[MFMA_GROUP], exponents[MFMA_GROUP], top = splat_i32(2 * ZERO_FACTOR_EXPONENT), units = {0};
            UNROLLED
            for (int k = 0; k < count; k++) {
                const struct split_line *met = &b[picks ? picks[k].u32[row] - first_pick : (unsigned)k];
                products[k] = mul_f32(splat_i32(a[k].significand.u32[row]), met->significand.parts[part]);
                exponents[k] = a[k].exponent.u32[row] + met->exponent.parts[part];
                top = max_i32(top, exponents[k]);
            }
            const vec bias = 127 - 2 + (uint32_t)fraction_bits - top;
            UNROLLED
            for (int k = 0; k < count; k++)
                units += i32_from_f32(mul_f32(products[k], max_i32(exponents[k] + bias, (vec){0}) << 23));
            sums->units[row].parts[part] = units;
            sums->tops[row].parts[part] = top;
        }
}

/* The units of the products first give up what lies 32 bits below the accumulator, or 31 below the normal range. */
ALWAYS_INLINE vec add_any_sum(vec acc, vec units, vec top, bool drops_far_addend)
{
    const vec field = max_i32(acc << 1 >> 24, splat_i32(1)), exponent = field - 127;
    const vec raised = max_i32(max_i32(top, exponent - 8), splat_i32(-133));
    units = shr_each_i32(units, dot_shift_count(raised - top));
    const vec above = max_i32(exponent - raised, splat_i32(-60));
    vec addend = floor_f32(mul_f32(doubled_significand(acc, field), power_of_two(above + TOP_FRACTION_BITS - 1)));
    if (drops_far_addend)
        addend = select_i32(gt_i32(splat_i32(-MFMA_FAR_ADDEND), above), (vec){0}, addend);

    const vec grid = raised - TOP_FRACTION_BITS, first = shr_i32(grid, 1);
    vec halves[2];
    UNROLLED
    for (int half = 0; half < 2; half++)
        halves[half] =
            mul_f64(wide_total(units, addend, half),
                    mul_f64(f64_from_f32(power_of_two(first), half), f64_from_f32(power_of_two(grid - first), half)));
    const vec result = add_f32(f32_from_f64(halves[0], halves[1]), (vec){0});
    return select_i32(dot_is_special(DOT_F32, acc), tile_round(DOT_F32, acc), result);
}

/* Any step. False if a factor is not finite, a product may overflow, or a sum would have to be saturated. */
static inline bool tile_aligned_step(struct mfma_step step, line *accs, const struct step_lines *lines, bool saturates)
{
    struct split_line a[SCALE_SPAN], b[SCALE_SPAN];
    mask32 special = split_lines(a, lines->a, lines->a_least, step.count) |
                     split_lines(b, lines->b, lines->b_least, lines->picks ? 2 * step.count : step.count);
    if (any_mask32(special))
        return false;
    struct product_sums sums, group;
    for (unsigned k = 0; k < step.count; k += MFMA_GROUP) {
        if (step.count < MFMA_GROUP)
            sum_any_group(&group, MFMA_GROUP / 2, step.fraction_bits, a, b, NULL, 0);
        else if (lines->picks)
            sum_any_group(&group, MFMA_GROUP, step.fraction_bits, a + k, b, lines->picks + k, lines->first_pick);
        else
            sum_any_group(&group, MFMA_GROUP, step.fraction_bits, a + k, b + k, NULL, 0);
        merge_group(&sums, &group, step, k == 0);
    }
    for (int row = 0; row < LINE_LENGTH; row++)
        for (int part = 0; part < LINE_PARTS; part++) {
            const vec top = sums.tops[row].parts[part];
            vec *acc = &accs[row].parts[part];
            *acc = add_any_sum(*acc, sums.units[row].parts[part], top, step.drops_far_addend);
            special |= gt_i32(top, splat_i32(126));
            if (saturates)
                special |= dot_is_special(DOT_F32, *acc);
        }
    return !any_mask32(special);
}
