/* Chains of qf32 operations on the host's floats: products of singles, a sum or product of two terms, a conversion to a
 * single. Of two terms a single comes last. Every qf32 is a float's worth of digits, so what lies between the steps is
 * never packed. The results hold only if `is_in_range` says so afterwards, which it does for zeros and for all but very
 * large and very small numbers. */
#pragma once

#include "semantics/vector/hvx_float/qfloat_rounding.h"

enum {
    BINADE = 1 << SINGLE_FRACTION_BITS,
    EXPONENT_BITS = 0xff * BINADE,
    /* Values are held times 2^MAGNIFICATION, which makes a normal float of 2^-150. That is the older format's zero, and
     * what either format reads in a register of zero bits. */
    MAGNIFICATION = 72,
    LEGACY_ZERO = (MAGNIFICATION - SINGLE_FRACTION_BITS) * BINADE,
    /* The product of two such factors is normal, and so is its rounding error, or that is at least not flushed. */
    LEAST_FACTOR = (SINGLE_BIAS - 50) * BINADE,
    TOO_LARGE = 253 * BINADE,
};

struct chain_state {
    bool extended;
    int magnification;   /* 0 will do for a single of the extended format, which needs no exponents */
    vec least, greatest; /* as unsigned integers: less one, so that zero passes, and as they are */
};

ALWAYS_INLINE struct chain_state start_chain(bool extended, bool is_magnified)
{
    return (struct chain_state){extended, is_magnified ? MAGNIFICATION : 0, splat_i32(LEAST_FACTOR),
                                splat_i32(TOO_LARGE)};
}

ALWAYS_INLINE bool is_in_range(const struct chain_state *chain)
{
    return !any_mask32(ne_i32((chain->least ^ (int)LEAST_FACTOR) | (chain->greatest ^ (int)TOO_LARGE), (vec){0}));
}

/* An exponent is in the place of a float's, and magnified like the value. What lies below it does not count. */
struct term {
    vec value, exponent;
    vec deferred; /* in the sign bit; only in the extended format */
    vec size;     /* has the exponent at which a sum would normalise the term */
    bool is_single, is_product;
    vec factors[2];
};

ALWAYS_INLINE vec magnified(const struct chain_state *chain, vec single)
{
    return chain->magnification ? mul_f32(single, splat_i32((SINGLE_BIAS + chain->magnification) * BINADE)) : single;
}

/* Any zero becomes +0. */
ALWAYS_INLINE vec unmagnified(vec a) { return fma_f32(a, splat_i32((SINGLE_BIAS - MAGNIFICATION) * BINADE), (vec){0}); }

ALWAYS_INLINE vec signs_of(vec a) { return a & sign_bit_of(SF); }
ALWAYS_INLINE vec error_of_product(vec a, vec b, vec product) { return fma_f32(a, b, (vec)(-(vec_f32)product)); }

/* In the extended format a power of two needs one less where it is held negative. */
ALWAYS_INLINE vec extended_size(vec value, vec deferred)
{
    return magnitudes_of(SF, value) + where_negative(SF, value ^ deferred);
}

/* A result is deferred where it was rounded up, or is exact and `inherited` says so. `error` is never -0. */
ALWAYS_INLINE vec deferred_after(vec error, vec inherited) { return error + where_negative(SF, inherited); }

ALWAYS_INLINE vec less_one_where(mask32 mask, vec a) { return add_where_i32(mask, a, ~(vec){0}); }

/* Terms */

ALWAYS_INLINE struct vec_qlane negated_where(vec condition, struct vec_qlane a)
{
    struct vec_qlane flips = negated(QF32, (struct vec_qlane){0});
    return (struct vec_qlane){a.bits ^ (flips.bits & condition), a.hidden ^ (flips.hidden & condition)};
}

/* A normal single's own size outweighs any exponent in the older format's sums. */
ALWAYS_INLINE struct term single_term(const struct chain_state *chain, vec single)
{
    vec value = magnified(chain, single), size = magnitudes_of(SF, value);
    vec least = splat_i32((1 + MAGNIFICATION) * BINADE);
    return (struct term){value, chain->extended ? max_i32(size, least) : least, single, size, .is_single = true};
}

ALWAYS_INLINE struct term qfloat_term(struct chain_state *chain, struct vec_qlane qfloat)
{
    /* From here on a sum can normalise a term, and still have a float for the size of its last place. */
    enum { LEAST_EXPONENT = 2 * (SINGLE_FRACTION_BITS + 1) };
    struct unpacked x = unpack_qfloat(QF32, qfloat, chain->extended);
    int32_t rebias = SINGLE_BIAS + chain->magnification - exponent_of_one(QF32, chain->extended);
    vec field = x.exponent + (uint32_t)rebias;
    if (chain->extended) {
        /* A product of zero has the format's least exponent, for which 0 stands. */
        vec zero_for_that = x.exponent + min_u32(x.significand, splat_i32(1));
        mask32 is_too_small = gt_u32(splat_i32(LEAST_EXPONENT - rebias + 1), zero_for_that - 1);
        chain->least = select_i32(is_too_small, (vec){0}, chain->least);
        field = max_i32(field, (vec){0});
    }
    vec exponent = field << (int)SINGLE_FRACTION_BITS, place = exponent - SINGLE_FRACTION_BITS * BINADE;
    chain->greatest = max_u32(chain->greatest, exponent);
    vec value = mul_f32(f32_from_i32(x.significand), chain->extended ? magnitudes_of(SF, place) : place);
    return (struct term){value, exponent, x.deferred,
                         chain->extended ? extended_size(value, x.deferred) : magnitudes_of(SF, value)};
}

/* The host's result is right but for its last two bits, once ties go down. 0 moves to the neighbour on the exact
 * product's side, and so does 2 if the product has carried. Otherwise 2 stays, at the next exponent. */
ALWAYS_INLINE struct term legacy_product(const struct chain_state *chain, vec a, vec b)
{
    enum { NO_CARRY_AT_TWO = BINADE | 2 };
    vec x = magnified(chain, magnitudes_of(SF, a)), y = magnitudes_of(SF, b), differences = a ^ b;
    vec nearest = fma_f32(x, y, splat_f32(-0x1p-126f)), error = error_of_product(x, y, nearest);
    mask32 rises = eq_i32(((differences & (int)BINADE) ^ nearest) & (BINADE | 3), splat_i32(NO_CARRY_AT_TWO));
    vec odd = less_one_where(gt_i32(nearest & 2, error) & ~rises, nearest) | 1;
    vec size = max_i32(less_one_where(rises, odd), splat_i32(LEGACY_ZERO));
    return (struct term){size | signs_of(differences), add_where_i32(rises, size, splat_i32(BINADE)), .size = size,
                         .is_product = true};
}

ALWAYS_INLINE struct term product_term(struct chain_state *chain, vec a, vec b)
{
    chain->least = min_u32(chain->least, min_u32(magnitudes_of(SF, a), magnitudes_of(SF, b)) - 1);
    if (!chain->extended)
        return legacy_product(chain, a, b);
    a = magnified(chain, a);
    vec value = mul_f32(a, b), deferred = deferred_after(error_of_product(a, b, value), value);
    return (struct term){value,
                         extended_size(value, deferred),
                         deferred,
                         extended_size(value, deferred),
                         .is_product = true,
                         .factors = {a, b}};
}

ALWAYS_INLINE vec single_of_product(struct chain_state *chain, struct term product)
{
    vec size = chain->extended ? magnitudes_of(SF, product.value) : product.size;
    chain->greatest = max_u32(chain->greatest, size);
    if (chain->extended)
        return product.value;
    return max_i32(size - MAGNIFICATION * BINADE, (vec){0}) | signs_of(product.value);
}

/* Sums up to v75 */

/* What takes a value at this exponent to an integer with `places` bits after the point. */
ALWAYS_INLINE vec scale_for(vec exponent, int places) { return (2u * SINGLE_BIAS + places) * BINADE - exponent; }

struct legacy_sum {
    vec digits, exponent, deferred; /* as in struct unrounded, but with the exponent in a float's place */
    vec nearest;
};

/* `least` bounds the exponent from below. Only a sum of two negative singles is deferred. */
ALWAYS_INLINE struct legacy_sum legacy_sum(struct chain_state *chain, struct term a, struct term b, vec least)
{
    vec deferred = a.is_single ? where_negative(SF, a.value & b.value) : (vec){0};
    vec exponent = max_i32(a.size, least) & (int)EXPONENT_BITS;
    chain->greatest = max_u32(chain->greatest, exponent);
    vec x = a.value ^ signs_of(deferred), y = b.value ^ signs_of(deferred);
    vec sum = add_f32(x, y), error = error_of_sum_f32(x, y, sum);

    /* The sum is a whole number of half places. Only the error's sign counts, unless a tie has gone up. */
    vec sticky = max_i32(min_i32(error, splat_i32(PLACE / 2 - 1)), splat_i32(1 - PLACE / 2));
    mask32 is_tie = eq_i32(error, exponent + (sign_bit_of(SF) - (SINGLE_FRACTION_BITS + 1) * BINADE));
    vec digits = i32_from_f32(mul_f32(sum, scale_for(exponent, SINGLE_FRACTION_BITS + GUARD_BITS)));
    return (struct legacy_sum){less_one_where(is_tie, digits + sticky), exponent, deferred, sum};
}

ALWAYS_INLINE mask32 rises_of(vec digits)
{
    const uint32_t two = 2 * digits_of_one(QF32);
    mask32 carries = gt_i32(digits + (sign_bit_of(SF) + two), splat_i32(sign_bit_of(SF) + 2 * two - 1));
    return carries | eq_i32(from_middle(QF32, digits), (vec){0});
}

/* Digits that rise and lie just at the middle of their group go down. */
ALWAYS_INLINE vec settled(vec digits, mask32 rises)
{
    return add_where_i32(rises, digits, where_negative(SF, digits << (31 - __builtin_ctz(GROUP))));
}

/* The second term's size, or the lower of the two exponents if that is more. */
ALWAYS_INLINE vec least_exponent_of(struct term a, struct term b)
{
    vec lower = min_i32(a.exponent, b.exponent), of_zero = splat_i32(MAGNIFICATION * BINADE);
    return max_i32(b.size, !a.is_product ? lower : b.is_single ? of_zero : max_i32(lower, of_zero));
}

ALWAYS_INLINE vec legacy_qfloat_of_sum(struct chain_state *chain, struct term a, struct term b)
{
    struct legacy_sum x = legacy_sum(chain, a, b, least_exponent_of(a, b));
    mask32 rises = rises_of(x.digits);
    vec count = less_one_where(rises, splat_i32(field_bits_of(QF32) - GUARD_BITS - 1));
    vec field = (x.exponent >> (int)SINGLE_FRACTION_BITS) - less_one_where(rises, splat_i32(MAGNIFICATION));
    vec bits = (shl_each_i32(settled(x.digits, rises), count) & ~field_mask_of(QF32)) | field;
    return select_i32(eq_i32(x.digits, (vec){0}), (vec){0}, bits) ^ (x.deferred & ~field_mask_of(QF32));
}

/* Terms that are both small are out of range, but for a zero and a single's zero. Their place is too small for a float,
 * which rightly makes the result zero. */
ALWAYS_INLINE vec legacy_single_of_sum(struct chain_state *chain, struct term a, struct term b)
{
    struct legacy_sum x = legacy_sum(chain, a, b, b.is_single ? b.size : least_exponent_of(a, b));
    chain->least = min_u32(chain->least, max_i32(a.size, b.size) - (LEGACY_ZERO + (uint32_t)b.is_single));
    vec place = max_i32(x.exponent - (MAGNIFICATION + SINGLE_FRACTION_BITS + GUARD_BITS) * BINADE, (vec){0});
    mask32 rises = rises_of(x.digits);
    vec step = add_where_i32(rises, splat_i32(PLACE), splat_i32(PLACE));
    vec digits = (settled(x.digits, rises) & -step) | step;
    /* As an unsigned integer, only a sum of zero is less than its place. */
    return mul_f32(f32_from_i32(digits), min_u32(place, x.nearest)) ^ signs_of(x.deferred);
}

/* From v79. A sum's exponent never drops a bit that IEEE's would keep, so the value is the host's. */

ALWAYS_INLINE vec with_sign_of_zero(vec a, vec deferred)
{
    return a | select_i32(eq_f32(a, (vec){0}), signs_of(deferred), (vec){0});
}

ALWAYS_INLINE vec extended_single_of_sum(struct chain_state *chain, struct term a, struct term b)
{
    vec sum = add_f32(a.value, b.value), size = magnitudes_of(SF, sum);
    chain->greatest = max_u32(chain->greatest, size);
    if (a.is_product && b.is_single) /* the exact sum is negative where the product was rounded up to cancel */
        return sum | signs_of(fma_f32(a.factors[0], a.factors[1], b.value) & b.value);
    if (chain->magnification) { /* a subnormal result would be rounded twice, and a negated zero has the wrong sign */
        chain->least = min_u32(chain->least, size - 1);
        sum = unmagnified(sum);
    }
    return with_sign_of_zero(sum, a.deferred & b.deferred);
}

ALWAYS_INLINE struct term with_whole_exponent(struct chain_state *chain, struct term x)
{
    x.exponent &= (int)EXPONENT_BITS;
    chain->greatest = max_u32(chain->greatest, x.exponent);
    return x;
}

struct extended_result {
    struct term term;
    vec error;
};

/* Where the signs are alike, the sum's own exponent is as high as the one that would be taken from the terms. */
ALWAYS_INLINE struct extended_result extended_sum(struct chain_state *chain, struct term a, struct term b)
{
    vec sum = add_f32(a.value, b.value), error = error_of_sum_f32(a.value, b.value, sum);
    vec deferred = deferred_after(error, a.deferred & b.deferred), size = extended_size(sum, deferred);
    vec exponent = max_i32(min_i32(a.exponent, b.exponent), max_i32(a.size, b.size) - (int)BINADE);
    struct term result = {sum, max_i32(exponent, size), deferred, size};
    return (struct extended_result){with_whole_exponent(chain, result), error};
}

/* Of two qfloats. Where they are not normalised, adding a power of two rounds the product to fewer digits. */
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

    vec holds_negative = ((a.value ^ a.deferred) & ~a.size) | ((b.value ^ b.deferred) & ~b.size);
    vec deferred = deferred_after(error, a.deferred ^ b.deferred ^ holds_negative),
        size = extended_size(value, deferred);
    chain->greatest = max_u32(chain->greatest, exponent);
    struct term result = {value, max_i32(exponent, size), deferred, size};
    return (struct extended_result){with_whole_exponent(chain, result), error};
}

ALWAYS_INLINE struct vec_qlane extended_qfloat_of(struct extended_result x)
{
    vec increment = where_negative(SF, x.term.deferred), exponent = x.term.exponent;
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
    return (struct unpacked_term){x.value, x.exponent | signs_of(x.deferred)};
}

ALWAYS_INLINE struct term unpacked_term(struct unpacked_term x, vec signs)
{
    vec value = x.value ^ signs;
    return (struct term){value, magnitudes_of(SF, x.tag), x.tag ^ signs, extended_size(x.value, x.tag)};
}
