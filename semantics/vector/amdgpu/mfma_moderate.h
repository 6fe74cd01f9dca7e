/* The steps of mfma_aligned.h, where every term is finite and far from the ends of f32's range. Exponents are then
 * bytes, and products need not be taken apart. */
#pragma once

#include "semantics/vector/amdgpu/mfma_aligned.h"

enum {
    /* With moderate factors and sums, every scaling by a power of two stays within f32's normal range. */
    LEAST_MODERATE_FACTOR = -28,
    GREATEST_MODERATE_FACTOR = 16,
    LEAST_MODERATE_SUM = 2 * LEAST_MODERATE_FACTOR,
    GREATEST_MODERATE_SUM = 45,
    MOST_UNITS = 0x3c000000, /* in the products of a step, for add_moderate_sum */
};

/* Whether each element is zero, or has an exponent that a moderate sum may. */
static inline bool lines_are_moderate(const line *lines, unsigned count)
{
    return lines_are_within(lines, count, 127 + LEAST_MODERATE_SUM, 127 + GREATEST_MODERATE_SUM);
}

/* Exchanges the place of a byte within its lane with that of the lane among four. */
ALWAYS_INLINE vec transpose_bytes(vec bytes)
{
    return shuffle_bytes(bytes, lane_numbers(0) % 4 * 0x01010101 + 0x0c080400);
}

/* The stored exponents of each four lines, as the signed bytes of one; A's are transposed. A zero has the least. False
 * unless the factors are moderate, but for f32 denormals, which pass for zeros. */
ALWAYS_INLINE bool lines_pack_exponents(bool is_a, line *packed, const line *lines, const line *least, unsigned count)
{
    vec lowest = ~(vec){0}, highest = {0};
    for (unsigned k = 0; k < count; k += 4)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        const vec low = select_bits(splat_i32(0xff), lines[k].parts[part] >> 23, lines[k + 1].parts[part] >> 15);
        const vec high = select_bits(splat_i32(0xff0000), lines[k + 2].parts[part] >> 7, lines[k + 3].parts[part] << 1);
        const vec fields = select_bits(splat_i32(0xffff), low, high);
        const vec stored = max_u8(fields, least[k / SCALE_SPAN].parts[part] * 0x01010101);
        lowest = min_u8(lowest, sub_i8(fields, splat_i8(1)));
        highest = max_u8(highest, stored);
        const vec exponents = select_i8(eq_i8(fields, (vec){0}), splat_i8(INT8_MIN), sub_i8(stored, splat_i8(127)));
        packed[k / 4].parts[part] = is_a ? transpose_bytes(exponents) : exponents;
    }
    return !any_mask8(gt_u8(splat_i8(126 + LEAST_MODERATE_FACTOR), lowest) |
                      gt_u8(highest, splat_i8(127 + GREATEST_MODERATE_FACTOR)));
}

/* The tops of a group. The bytes of each lane are those of four rows. */
ALWAYS_INLINE void find_moderate_tops(line *restrict tops, int count, const line *a_exponents, const line *b_exponents)
{
    for (int part = 0; part < LINE_PARTS; part++) {
        vec of_columns[MFMA_GROUP];
        UNROLLED
        for (int k = 0; k < count; k++)
            of_columns[k] =
                shuffle_bytes(b_exponents[k / 4].parts[part], (lane_numbers(0) % 4 * 4 + k % 4) * 0x01010101);
        UNROLLED
        for (int four = 0; four < LINE_LENGTH / 4; four++) {
            vec top = splat_i8(LEAST_MODERATE_SUM);
            UNROLLED
            for (int k = 0; k < count; k++)
                top = max_i8(top, add_sat_i8(splat_i32(a_exponents[k / 4].u32[4 * four + k % 4]), of_columns[k]));
            tops[four].parts[part] = top;
        }
    }
}

/* For each row of a tile, a group's products in units of its grid, and the f32 that is the inverse of that grid. */
struct scaled_sums {
    line units[LINE_LENGTH], scales[LINE_LENGTH];
};

/* Tops, products and their sum with the accumulator are separate loops, since one long chain of operations for each row
 * would keep the host waiting. */
ALWAYS_INLINE void sum_moderate_group(struct scaled_sums *restrict sums, int count, int fraction_bits, const line *a,
                                      const line *a_exponents, const line *b, const line *b_exponents)
{
    line tops[LINE_LENGTH / 4];
    find_moderate_tops(tops, count, a_exponents, b_exponents);
    for (int part = 0; part < LINE_PARTS; part++)
        for (int four = 0; four < LINE_LENGTH / 4; four++) {
            const vec fields = sub_i8(splat_i8(127 + fraction_bits), tops[four].parts[part]);
            UNROLLED
            for (int i = 0; i < 4; i++) {
                const int row = 4 * four + i;
                const vec scale = (i < 3 ? fields << (23 - 8 * i) : fields >> 1) & DOT_INFINITY;
                vec units[2] = {0};
                UNROLLED
                for (int k = 0; k < count; k++)
                    units[k % 2] += i32_from_f32(mul_f32(mul_f32(splat_i32(a[k].u32[row]), b[k].parts[part]), scale));
                sums->units[row].parts[part] = units[0] + units[1];
                sums->scales[row].parts[part] = scale;
            }
        }
}

/* Leaves the sum in the first, with all of TOP_FRACTION_BITS. False if it has more than MOST_UNITS, as only four groups
 * can. */
ALWAYS_INLINE bool merge_moderate_groups(struct scaled_sums *groups, int count, int fraction_bits)
{
    const int unkept = TOP_FRACTION_BITS - fraction_bits;
    vec greatest = {0};
#pragma GCC unroll 4
    for (int row = 0; row < LINE_LENGTH; row++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec units = groups->units[row].parts[part] << unkept, scale = groups->scales[row].parts[part];
        UNROLLED
        for (int i = 1; i < count; i++) {
            const vec own = groups[i].scales[row].parts[part], both = min_u32(own, scale);
            units = shr_far_i32(units, (scale - both) >> 23) +
                    shr_far_i32(groups[i].units[row].parts[part] << unkept, (own - both) >> 23);
            scale = both;
        }
        groups->units[row].parts[part] = units;
        groups->scales[row].parts[part] = scale + (unkept << 23);
        greatest = max_u32(greatest, abs_i32(units));
    }
    return count <= 2 || !any_mask32(gt_i32(greatest, splat_i32(MOST_UNITS)));
}

/* A total that 32 bits hold is added as an integer. For a larger one, that integer is only what an estimate leaves
 * over. The estimate's exponent says which bits are cut; it errs upwards, or a negative total just short of a power of
 * two would lose one too many. `is_narrow` is for several groups, and drops a far accumulator. */
ALWAYS_INLINE vec add_moderate_sum(vec acc, vec units, vec scale, bool is_narrow)
{
    const vec magnitude = mul_f32(acc, scale) & ~DOT_SIGN;
    if (is_narrow)
        acc = select_i32(gt_i32(splat_f32(0.5f), magnitude), (vec){0}, acc);
    const vec estimate = fma_f32(acc, scale, f32_from_i32(units + 32));
    const vec kept_bits = sub_sat_u8(splat_i32(127 + 31 + 31), estimate >> 23);
    /* Either test leaves the accumulator so coarse that it differs from the estimate exactly. */
    const mask32 is_large = is_narrow ? gt_i32(magnitude, splat_f32(0x1p30f)) : gt_i32(splat_i32(33), kept_bits);
    const vec base = select_i32(is_large, estimate, (vec){0});
    const vec addend = i32_from_f32(floor_f32(fma_f32(acc, scale, (vec)(-(vec_f32)base))));
    const vec rest = (units + addend) & shr_far_i32(splat_i32(DOT_SIGN), kept_bits);
    return mul_f32(add_f32(base, f32_from_i32(rest)), (2 * 127u << 23) - scale);
}

static __attribute__((noinline, unused)) void add_large_sums(struct tile_rows accs, const struct scaled_sums *sums)
{
    for (int row = 0; row < LINE_LENGTH; row++)
        for (int part = 0; part < LINE_PARTS; part++) {
            const vec top = 127 + TOP_FRACTION_BITS - (sums->scales[row].parts[part] >> 23);
            vec *acc = &row_of(&accs, row)->parts[part];
            *acc = add_any_sum(*acc, sums->units[row].parts[part], top, true);
        }
}

/* A step of half a group or of whole ones, on dense and moderate factors and moderate sums. */
ALWAYS_INLINE void tile_moderate_step(int count, int fraction_bits, const struct tile_rows *accs, const line *a,
                                      const line *a_exponents, const line *b, const line *b_exponents)
{
    const bool is_narrow = count > MFMA_GROUP;
    struct scaled_sums groups[SCALE_SPAN / MFMA_GROUP];
    for (int k = 0; k < count; k += MFMA_GROUP)
        sum_moderate_group(&groups[k / MFMA_GROUP], is_narrow ? MFMA_GROUP : count, fraction_bits, a + k,
                           a_exponents + k / 4, b + k, b_exponents + k / 4);
    if (is_narrow && !merge_moderate_groups(groups, count / MFMA_GROUP, fraction_bits)) {
        add_large_sums(*accs, groups);
        return;
    }
    UNROLLED
    for (int row = 0; row < LINE_LENGTH; row++)
        UNROLLED
    for (int part = 0; part < LINE_PARTS; part++) {
        vec *acc = &row_of(accs, row)->parts[part];
        *acc = add_moderate_sum(*acc, groups->units[row].parts[part], groups->scales[row].parts[part], is_narrow);
    }
}
