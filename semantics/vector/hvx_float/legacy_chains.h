/* Chains of qf32 operations up to v75. The host's floats multiply singles, and add them where a single comes of it.
 * Other sums are quicker in fixed point. */
#pragma once

#include "semantics/vector/hvx_float/legacy_qf32.h"
#include "semantics/vector/hvx_float/qfloat_chains.h"

enum { LEGACY_ZERO = (MAGNIFICATION - SINGLE_FRACTION_BITS) * BINADE };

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

ALWAYS_INLINE vec size_of_product(struct legacy_product x)
{
    return max_i32(less_one_where(x.rises, less_one_where(x.is_above & ~x.rises, x.nearest) | 1),
                   splat_i32(LEGACY_ZERO));
}

ALWAYS_INLINE vec legacy_single_of_product(struct chain_state *chain, struct legacy_product x)
{
    chain->greatest = max_u32(chain->greatest, size_of_product(x));
    return max_i32(size_of_product(x) - MAGNIFICATION * BINADE, (vec){0}) | signs_of(x.signs);
}

ALWAYS_INLINE struct fixed fixed_product(struct chain_state *chain, struct legacy_product x)
{
    vec size = max_i32(less_one_where(x.is_above, x.nearest), (vec){0});
    chain->greatest = max_u32(chain->greatest, size);
    vec significand = (size & (BINADE - 1)) | min_u32(size, splat_i32(BINADE));
    vec digits = shl_each_i32(significand, less_one_where(x.rises, splat_i32(LAST_PLACE_BIT)));
    vec exponent = (size >> (int)SINGLE_FRACTION_BITS) - less_one_where(x.rises, splat_i32(MAGNIFICATION));
    return (struct fixed){((digits ^ where_negative(SF, x.signs)) & -(uint32_t)LAST_PLACE) | (int)LAST_PLACE,
                          max_i32(exponent, (vec){0})};
}

/* A single from a sum with a single */

/* A sum normalises both terms, so each is a magnified float. Terms that are both small are out of range, but for zeros.
 * Their place is too small for a float, which rightly makes the result zero. */
ALWAYS_INLINE vec single_of_floats(struct chain_state *chain, vec a, vec a_size, vec single, vec deferred)
{
    vec b = magnified(chain, single), size = max_i32(a_size, magnitudes_of(SF, b)),
        exponent = size & (int)EXPONENT_BITS;
    chain->greatest = max_u32(chain->greatest, exponent);
    chain->least = min_u32(chain->least, size - (LEGACY_ZERO + 1));
    vec x = a ^ deferred, y = b ^ deferred, sum = add_f32(x, y), error = error_of_sum_f32(x, y, sum);

    /* The sum is a whole number of half places. Only the error's sign counts, unless a tie has gone up. */
    vec sticky = max_i32(min_i32(error, splat_i32(LAST_PLACE / 2 - 1)), splat_i32(1 - LAST_PLACE / 2));
    mask32 is_tie = eq_i32(error, exponent + (sign_bit_of(SF) - (SINGLE_FRACTION_BITS + 1) * BINADE));
    vec digits = less_one_where(is_tie, i32_from_f32(mul_f32(sum, scale_for(exponent, ONE_BIT))) + sticky);

    vec place = max_i32(exponent - (MAGNIFICATION + ONE_BIT) * BINADE, (vec){0});
    mask32 stays = keeps_exponent(digits, false);
    digits = select_i32(stays, (digits & -(uint32_t)LAST_PLACE) | (int)LAST_PLACE,
                        (settled(digits) & -(2u * LAST_PLACE)) | 2 * LAST_PLACE);
    /* As an unsigned integer, only a sum of zero is less than its place. */
    return mul_f32(f32_from_i32(digits), min_u32(place, sum)) ^ deferred;
}

ALWAYS_INLINE vec legacy_single_of_multiply_add(struct chain_state *chain, struct legacy_product a, vec b)
{
    return single_of_floats(chain, size_of_product(a) | signs_of(a.signs), size_of_product(a), b, (vec){0});
}

/* Only a sum of two negative singles is deferred. */
ALWAYS_INLINE vec legacy_single_of_singles(struct chain_state *chain, vec a, vec b)
{
    return single_of_floats(chain, magnified(chain, a), magnitudes_of(SF, magnified(chain, a)), b, signs_of(a & b));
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
