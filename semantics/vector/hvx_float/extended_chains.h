/* Chains of qf32 operations from v79. A sum's exponent never drops a bit that IEEE's would keep, so its value is the
 * host's. Of two terms a single comes last. */
#pragma once

#include "semantics/vector/hvx_float/qfloat_chains.h"

/* An exponent is in the place of a float's, and magnified like the value. What lies below it does not count. */
struct term {
    vec value, exponent;
    vec deferred; /* in the sign bit */
    bool is_single, is_product;
    vec factors[2];
};

/* Any zero becomes +0. */
ALWAYS_INLINE vec unmagnified(vec a) { return fma_f32(a, splat_i32((SINGLE_BIAS - MAGNIFICATION) * BINADE), (vec){0}); }

/* Has the exponent that would normalise the value. A power of two needs one less where it is held negative. */
ALWAYS_INLINE vec extended_size(vec value, vec deferred)
{
    return magnitudes_of(SF, value) + where_negative(SF, value ^ deferred);
}

/* A result is deferred where it was rounded up, or is exact and `inherited` says so. `error` is never -0. */
ALWAYS_INLINE vec deferred_after(vec error, vec inherited) { return error + where_negative(SF, inherited); }

/* Terms */

ALWAYS_INLINE struct term single_term(const struct chain_state *chain, vec single)
{
    vec value = magnified(chain, single);
    return (struct term){value, max_i32(magnitudes_of(SF, value), splat_i32((1 + MAGNIFICATION) * BINADE)), single,
                         .is_single = true};
}

ALWAYS_INLINE struct term qfloat_term(struct chain_state *chain, struct vec_qlane qfloat)
{
    /* From here on a sum can normalise a term, and still have a float for the size of its last place. */
    enum { LEAST_EXPONENT = 2 * (SINGLE_FRACTION_BITS + 1) };
    struct unpacked x = unpack_qfloat(QF32, qfloat, true);
    int32_t rebias = SINGLE_BIAS + chain->magnification - exponent_of_one(QF32, true);
    /* A product of zero has the format's least exponent, for which 0 stands. */
    vec zero_for_that = x.exponent + min_u32(x.significand, splat_i32(1));
    chain->is_at_an_end |= gt_u32(splat_i32(LEAST_EXPONENT - rebias + 1), zero_for_that - 1);
    vec exponent = max_i32(x.exponent + (uint32_t)rebias, (vec){0}) << (int)SINGLE_FRACTION_BITS;
    chain->greatest = max_u32(chain->greatest, exponent);
    vec value = mul_f32(f32_from_i32(x.significand), magnitudes_of(SF, exponent - SINGLE_FRACTION_BITS * BINADE));
    return (struct term){value, exponent, x.deferred};
}

/* A product is held negative just where its magnitude was rounded up. */
ALWAYS_INLINE struct term product_term(struct chain_state *chain, vec a, vec b)
{
    note_factors(chain, a, b);
    a = magnified(chain, a);
    vec value = mul_f32(a, b), truncated = truncated_mul_f32(a, b);
    return (struct term){value, magnitudes_of(SF, truncated), value ^ (truncated - value), .is_product = true,
                         .factors = {a, b}};
}

/* Results */

/* Of a chain that is not magnified. */
ALWAYS_INLINE vec extended_single_of_product(struct chain_state *chain, struct term product)
{
    chain->greatest = max_u32(chain->greatest, magnitudes_of(SF, product.value));
    return product.value;
}

ALWAYS_INLINE vec with_sign_of_zero(vec a, vec deferred)
{
    return a | select_i32(eq_f32(a, (vec){0}), signs_of(deferred), (vec){0});
}

ALWAYS_INLINE vec extended_single_of_sum(struct chain_state *chain, struct term a, struct term b)
{
    vec sum = add_f32(a.value, b.value), size = magnitudes_of(SF, sum);
    chain->greatest = max_u32(chain->greatest, size);
    if (a.is_product && b.is_single) /* the exact sum is negative where the product was rounded up to cancel */
        return sum | (fma_f32(a.factors[0], a.factors[1], b.value) & signs_of(b.value));
    if (chain->magnification) { /* a subnormal result would be rounded twice, and a negated zero has the wrong sign */
        chain->least = min_u32(chain->least, size - 1);
        sum = unmagnified(sum);
    }
    return with_sign_of_zero(sum, a.deferred & b.deferred);
}

ALWAYS_INLINE struct term noted(struct chain_state *chain, struct term x)
{
    chain->greatest = max_u32(chain->greatest, x.exponent);
    return x;
}

struct extended_result {
    struct term term;
    vec error;
};

/* The reference also keeps the exponent within one of the upper term's size. Here that follows: the lower term's
 * exponent is as high, or else that term is too small to cancel more. */
ALWAYS_INLINE struct extended_result extended_sum(struct chain_state *chain, struct term a, struct term b)
{
    vec sum = add_f32(a.value, b.value), error = error_of_sum_f32(a.value, b.value, sum);
    vec deferred = deferred_after(error, a.deferred & b.deferred);
    struct term result = {sum, max_i32(min_i32(a.exponent, b.exponent), extended_size(sum, deferred)), deferred};
    return (struct extended_result){noted(chain, result), error};
}

/* In the sign bit, and never for zero. */
ALWAYS_INLINE vec is_held_negative(struct term x) { return (x.value ^ x.deferred) & -magnitudes_of(SF, x.value); }

/* Of two qfloats, whose exponents have nothing below them. Where they are not normalised, adding a power of two rounds
 * the product to fewer digits. */
ALWAYS_INLINE struct extended_result extended_product(struct chain_state *chain, struct term a, struct term b)
{
    enum { MAGNIFIED = MAGNIFICATION * BINADE };
    vec lower = min_u32(a.exponent - 1, b.exponent - 1);
    chain->least = min_u32(chain->least, max_u32(lower, splat_i32(MAGNIFIED)) - (int)MAGNIFIED);
    vec y = unmagnified(b.value), nearest = mul_f32(a.value, y);
    vec exponent = a.exponent + b.exponent - (SINGLE_BIAS + MAGNIFICATION) * BINADE;
    exponent = select_i32(eq_f32(nearest, (vec){0}), (vec){0}, exponent);
    vec power = select_i32(gt_i32(exponent, magnitudes_of(SF, nearest)), exponent | signs_of(nearest), (vec){0});
    vec rounded = fma_f32(a.value, y, power), value = sub_f32(rounded, power);
    vec error = fma_f32(a.value, y, sub_f32(power, rounded));

    vec holds_negative = is_held_negative(a) | is_held_negative(b);
    vec deferred = deferred_after(error, a.deferred ^ b.deferred ^ holds_negative);
    chain->greatest = max_u32(chain->greatest, exponent);
    struct term result = {value, max_i32(exponent, extended_size(value, deferred)), deferred};
    return (struct extended_result){noted(chain, result), error};
}

ALWAYS_INLINE struct vec_qlane extended_qfloat_of(struct extended_result x)
{
    vec increment = where_negative(SF, x.term.deferred), exponent = x.term.exponent & (int)EXPONENT_BITS;
    vec digits = i32_from_f32(mul_f32(x.term.value, scale_for(exponent, SINGLE_FRACTION_BITS))) + increment;
    vec field = (exponent >> (int)SINGLE_FRACTION_BITS) + (NINTH_BIT - MAGNIFICATION);
    field = select_i32(eq_i32(exponent, (vec){0}), splat_i32(LEAST_FIELD), field);
    vec hidden = (increment & (HIDDEN_INCREMENT | HIDDEN_INEXACT)) ^ min_u32(x.error, splat_i32(HIDDEN_INEXACT));
    hidden |=
        (digits * (int)HIDDEN_LOW & (int)HIDDEN_LOW) | (field / (NINTH_BIT / HIDDEN_EXPONENT) & (int)HIDDEN_EXPONENT);
    return (struct vec_qlane){select_bits(splat_i32(field_mask_of(QF32)), field, digits << (field_bits_of(QF32) - 1)),
                              hidden};
}

/* All that a sum or a product reads of an extended qf32, in two vectors. It is always magnified. */
struct unpacked_term {
    vec value, tag; /* the latter has the exponent, and the sign bit where it is deferred */
};

ALWAYS_INLINE struct unpacked_term unpacked_term_of(struct term x)
{
    return (struct unpacked_term){x.value, select_bits(splat_i32(sign_bit_of(SF)), x.deferred, x.exponent)};
}

ALWAYS_INLINE struct term unpacked_term(struct unpacked_term x, vec signs)
{
    vec value = x.value ^ signs;
    return (struct term){value, x.tag & (int)EXPONENT_BITS, x.tag ^ signs};
}

/* Whether it was rounded is lost, which only a conversion could tell. */
ALWAYS_INLINE struct vec_qlane extended_qfloat_of_unpacked(struct unpacked_term x)
{
    return extended_qfloat_of((struct extended_result){unpacked_term(x, (vec){0})});
}
