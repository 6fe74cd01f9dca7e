/* Chains of qf32 operations up to v75. The host's floats multiply singles, and add them where a single comes of it.
 * Other sums are quicker in fixed point. */
#pragma once

#include "semantics/vector/hvx_float/legacy_qf32.h"
#include "semantics/vector/hvx_float/qfloat_chains.h"

ALWAYS_INLINE vec less_one_where(mask32 mask, vec a) { return add_where_i32(mask, a, ~(vec){0}); }

ALWAYS_INLINE vec checked(struct chain_state *chain, struct short_result result)
{
    chain->is_at_an_end |= result.is_at_an_end;
    return result.bits;
}

/* Products */

struct legacy_product {
    vec nearest; /* the magnified magnitude, or a negative number for zero */
    mask32 is_above, rises;
    vec signs;
};

/* The host's result is right but for its last two bits, once ties go down. 0 moves to the neighbour on the exact
 * product's side, and so does 2 if the product has carried. Otherwise 2 stays, at the next exponent. */
ALWAYS_INLINE struct legacy_product legacy_product(struct chain_state *chain, vec a, vec b)
{
    enum { NO_CARRY_AT_TWO = BINADE | 2 };
    note_factors(chain, a, b);
    vec x = magnified(chain, magnitudes_of(SF, a)), y = magnitudes_of(SF, b), differences = a ^ b;
    vec nearest = fma_f32(x, y, splat_f32(-0x1p-126f)), error = error_of_product(x, y, nearest);
    mask32 rises = eq_i32(((differences & (int)BINADE) ^ nearest) & (BINADE | 3), splat_i32(NO_CARRY_AT_TWO));
    return (struct legacy_product){nearest, gt_i32(nearest & 2, error), rises, differences};
}

ALWAYS_INLINE vec size_of_product(struct legacy_product x, uint32_t zero)
{
    return max_i32(select_i32(x.rises, x.nearest, less_one_where(x.is_above, x.nearest) | 1), splat_i32(zero));
}

ALWAYS_INLINE vec legacy_single_of_product(struct chain_state *chain, struct legacy_product x)
{
    vec size = size_of_product(x, MAGNIFICATION * BINADE);
    chain->greatest = max_u32(chain->greatest, size);
    return (size - MAGNIFICATION * BINADE) | signs_of(x.signs);
}

ALWAYS_INLINE struct fixed fixed_product(struct chain_state *chain, struct legacy_product x)
{
    vec size = max_i32(less_one_where(x.is_above, x.nearest), (vec){0});
    chain->greatest = max_u32(chain->greatest, size);
    vec significand = (size & (BINADE - 1)) | min_u32(size, splat_i32(BINADE));
    vec digits = shl_each_i32(significand, less_one_where(x.rises, splat_i32(LAST_PLACE_BIT)));
    vec exponent = sub_sat_u16(size >> (int)SINGLE_FRACTION_BITS, less_one_where(x.rises, splat_i32(MAGNIFICATION)));
    return (struct fixed){((digits ^ where_negative(SF, x.signs)) & -(uint32_t)LAST_PLACE) | (int)LAST_PLACE, exponent};
}

/* A single from a sum with a single */

/* A product of zero is 2^-150, which beside any single in range shows only by its sign. So one that no scale can make
 * vanish stands for it. Both are magnified. */
enum { ZERO_PRODUCT = (SINGLE_BIAS - 50) * BINADE, LEAST_ADDEND = ZERO_PRODUCT + (SINGLE_FRACTION_BITS + 4) * BINADE };

ALWAYS_INLINE vec magnified_addend(struct chain_state *chain, vec single)
{
    vec value = magnified(chain, single);
    chain->least = min_u32(chain->least, magnitudes_of(SF, value) - (LEAST_ADDEND - LEAST_FACTOR + 1));
    return value;
}

/* A sum normalises both terms, so each is a magnified float. The greater becomes a whole number, and the sum of the
 * other's floor and ceiling is odd where they differ, which is the sticky bit. */
ALWAYS_INLINE vec single_of_floats(struct chain_state *chain, vec a, vec a_size, vec single, vec deferred)
{
    vec b = magnified_addend(chain, single), exponent = max_i32(a_size, magnitudes_of(SF, b)) & (int)EXPONENT_BITS;
    chain->greatest = max_u32(chain->greatest, exponent);
    vec scale = scale_for(exponent, ONE_BIT - 1) ^ deferred, x = mul_f32(a, scale), y = mul_f32(b, scale);
    vec digits = floor_i32_from_f32(x) + ceil_i32_from_f32(x) + (floor_i32_from_f32(y) + ceil_i32_from_f32(y));
    vec rounded = select_i32(keeps_exponent(digits, false), (digits & -(uint32_t)LAST_PLACE) | (int)LAST_PLACE,
                             (settled(digits) & -(2u * LAST_PLACE)) | 2 * LAST_PLACE);

    /* The place of two zeros is too small for a float, which rightly makes the result zero. As an unsigned integer,
     * only a sum of zero is less than its place. */
    vec place = sub_sat_u16(exponent, splat_i32((MAGNIFICATION + ONE_BIT) * BINADE));
    return mul_f32(f32_from_i32(rounded), min_u32(place, add_f32(a, b))) ^ deferred;
}

ALWAYS_INLINE vec legacy_single_of_multiply_add(struct chain_state *chain, struct legacy_product a, vec b)
{
    vec size = size_of_product(a, ZERO_PRODUCT);
    return single_of_floats(chain, size | signs_of(a.signs), size, b, (vec){0});
}

/* Only a sum of two negative singles is deferred. */
ALWAYS_INLINE vec legacy_single_of_singles(struct chain_state *chain, vec a, vec b)
{
    vec value = magnified_addend(chain, a);
    return single_of_floats(chain, value, magnitudes_of(SF, value), b, signs_of(a & b));
}

/* A qfloat that converts to this single, which a chain has made. The digits are odd, and those of zero are 1 or -1. */
ALWAYS_INLINE vec legacy_qfloat_of_single(vec single)
{
    const struct unpacked x = unpack_ieee(SF, single, false);
    const vec size = max_u32(x.size, splat_i32(1));
    const vec zeros = (f32_from_i32(size & -size) >> (int)SINGLE_FRACTION_BITS) - (int)SINGLE_BIAS;
    const vec digits = negate_where(SF, where_negative(SF, single), shr_each_u32(size, zeros));
    return (digits << (LAST_PLACE_BIT + 1) & ~(uint32_t)FIELD) |
           select_i32(eq_i32(x.size, (vec){0}), (vec){0}, x.exponent + zeros);
}
