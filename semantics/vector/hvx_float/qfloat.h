/* HVX qfloat arithmetic, in fixed point. */
#pragma once

#include "semantics/vector/hvx_float/legacy_qf32.h"
#include "semantics/vector/hvx_float/qfloat_rounding.h"

/* Sums */

/* How far the operand with the higher exponent may be normalised: without end if it is zero. */
ALWAYS_INLINE vec room_of(enum real_type type, vec upper, vec size, vec may_cancel, bool extended)
{
    vec allowance = splat_real(type, fraction_bits_of(type) + 1 - real_bits(type));
    if (extended)
        allowance = choose(type, are_equal(type, upper, (vec){0}), splat_real(type, greatest_exponent(type, true)),
                           minus(type, allowance, may_cancel));
    return plus(type, leading_zeros_of(type, size), allowance);
}

/* a * 2^(GUARD_BITS - count). The sum of a floor and a ceiling is odd where they differ, which is the sticky bit. */
ALWAYS_INLINE vec add_lowered(enum real_type type, vec sum, vec a, vec count)
{
    vec half = shifted_up(type, a, GUARD_BITS - 1);
    return minus(type, plus(type, sum, each_shifted_down(type, half, count)),
                 each_shifted_down(type, minus(type, (vec){0}, half), count));
}

/* The operand with the higher exponent is normalised, as far as the other's exponent, and the other shifted to it. Of
 * two IEEE operands that one is normal already. */
ALWAYS_INLINE struct unrounded add_unpacked(enum real_type type, bool has_qfloat, struct unpacked a, struct unpacked b,
                                            bool extended)
{
    element_mask a_is_upper = are_greater(type, a.exponent, b.exponent);
    vec upper = choose(type, a_is_upper, a.significand, b.significand);
    vec lower = choose(type, a_is_upper, b.significand, a.significand);
    vec exponent = greater(type, a.exponent, b.exponent),
        gap = minus(type, exponent, lesser(type, a.exponent, b.exponent));
    vec may_cancel = a.negative ^ b.negative, raised = {0}, sum = shifted_up(type, upper, GUARD_BITS);
    if (has_qfloat) {
        raised =
            lesser(type, room_of(type, upper, choose(type, a_is_upper, a.size, b.size), may_cancel, extended), gap);
        sum = AS_WIDE_AS(type, shl_each_i, sum, extended ? raised & splat_real(type, real_bits(type) - 1) : raised);
    } else if (extended) {
        raised = lesser(type, minus(type, (vec){0}, may_cancel), gap);
        sum = AS_WIDE_AS(type, shl_each_i, sum, raised);
    }
    vec deferred = a.deferred & b.deferred;
    return (struct unrounded){negate_where(type, deferred, add_lowered(type, sum, lower, minus(type, gap, raised))),
                              minus(type, exponent, raised), deferred};
}

/* Of two NaNs a positive one wins. Opposite infinities give that too. */
ALWAYS_INLINE struct specials specials_of_sum(struct specials a, struct specials b)
{
    vec a_is_nan = a.is_special & a.is_nan, b_is_nan = b.is_special & b.is_nan;
    vec a_counts = a_is_nan | (a.is_special & ~b_is_nan), b_counts = b_is_nan | (b.is_special & ~a_is_nan);
    return (struct specials){
        .is_special = a.is_special | b.is_special,
        .is_nan = a_is_nan | b_is_nan | (a.is_special & b.is_special & (a.negative ^ b.negative)),
        .negative = (a.negative | ~a_counts) & (b.negative | ~b_counts),
    };
}

ALWAYS_INLINE struct vec_qlane rounded_sum(enum real_type a_type, enum real_type b_type, struct unpacked a,
                                           struct unpacked b, bool extended)
{
    enum real_type to = qfloat_for(a_type);
    struct unrounded sum = add_unpacked(to, is_qfloat(a_type) || is_qfloat(b_type), a, b, extended);
    if (!extended)
        return vec_plain(round_to_legacy(to, sum));
    sum = fit_to_extended(to, sum);
    if (UNLIKELY(any_in_either(to, may_be_special(a_type, a), may_be_special(b_type, b))))
        sum = with_specials(to, sum, specials_of_sum(specials_of(a_type, a), specials_of(b_type, b)));
    return pack_extended(to, sum, rounding_bits(to, sum.digits));
}

/* Products */

/* With guard bits. A product of odd numbers is never exact. */
ALWAYS_INLINE vec product_digits(enum real_type type, vec a, vec b, bool both_odd)
{
    int excess = fraction_bits_of(type) - GUARD_BITS;
    vec low = AS_WIDE_AS(type, mul_i, a, b), one = splat_real(type, 1);
    vec sticky = both_odd ? one : lesser(type, low & splat_real(type, low_bits(excess)), one);
    if (type == QF16)
        return shl_i16(mul_high_i16(a, b), 16 - excess) | shr_u16(low, excess) | sticky;
    vec even = shr_u64(mul_even_i32(a, b), excess);
    vec odd = shl_i64(mul_even_i32(shr_u64(a, 32), shr_u64(b, 32)), 32 - excess);
    return select_bits(splat_i64(UINT32_MAX), even, odd) | sticky;
}

struct factors {
    vec first, second, exponent, deferred;
};

/* The extended format multiplies magnitudes, unless it holds two negative numbers. A qfloat operand comes first. */
ALWAYS_INLINE struct factors factors_of(enum real_type to, enum real_type from, struct unpacked a, struct unpacked b,
                                        bool extended)
{
    vec flips = extended && is_qfloat(from) ? where_negative(from, a.held | b.held) : (vec){0};
    int rebias = exponent_of_one(to, extended) - 2 * exponent_of_one(from, extended);
    return (struct factors){negate_where(from, flips, a.held), b.held,
                            offset_by(from, plus(from, a.exponent, b.exponent), rebias),
                            a.deferred ^ b.deferred ^ flips};
}

ALWAYS_INLINE struct specials specials_of_product(enum real_type a_type, enum real_type b_type, struct unpacked a,
                                                  struct unpacked b)
{
    struct specials x = specials_of(a_type, a), y = specials_of(b_type, b);
    vec has_zero = where_equal(a_type, a.significand, (vec){0}) | where_equal(b_type, b.significand, (vec){0});
    return (struct specials){x.is_special | y.is_special,
                             (x.is_special & x.is_nan) | (y.is_special & y.is_nan) | has_zero, x.negative ^ y.negative};
}

/* A product of zero has the least exponent. */
ALWAYS_INLINE struct unrounded with_least_zeros(enum real_type type, struct unrounded x)
{
    x.exponent = choose(type, are_equal(type, x.digits, (vec){0}), (vec){0}, x.exponent);
    return x;
}

ALWAYS_INLINE struct vec_qlane rounded_product(enum real_type a_type, enum real_type b_type, struct unpacked a,
                                               struct unpacked b, bool extended)
{
    enum real_type to = qfloat_for(a_type);
    struct factors factors = factors_of(to, a_type, a, b, extended);
    vec digits = product_digits(to, factors.first, factors.second, !extended && is_qfloat(b_type));
    struct unrounded product = {digits, factors.exponent, factors.deferred};
    if (!extended)
        return vec_plain(round_to_legacy(to, product));
    product = fit_to_extended(to, with_least_zeros(to, product));
    if (UNLIKELY(any_in_either(to, may_be_special(a_type, a), may_be_special(b_type, b))))
        product = with_specials(to, product, specials_of_product(a_type, b_type, a, b));
    return pack_extended(to, product, rounding_bits(to, product.digits));
}

/* Of the even (0) or odd (1) elements. It is exact in a qf32, and well within its range. */
ALWAYS_INLINE struct unrounded wide_product(struct factors factors, int index)
{
    vec exact = index ? mul_odd_i16(factors.first, factors.second) : mul_even_i16(factors.first, factors.second);
    struct unrounded product = {exact << (fraction_bits_of(QF32) + GUARD_BITS - 2 * fraction_bits_of(QF16)),
                                widened(factors.exponent, index), widened(factors.deferred, index)};
    return with_least_zeros(QF32, carry_exactly(QF32, product));
}

ALWAYS_INLINE struct vec_qlane pack_wide_specials(struct unrounded x, struct specials specials, int index)
{
    x = with_specials(QF32, x, widened_specials(specials, index));
    return pack_extended(QF32, x, rounding_bits(QF32, x.digits));
}

/* Instructions */

ALWAYS_INLINE struct vec_qlane vec_qfloat_arithmetic(enum real_operation operation, enum real_type a_type,
                                                     enum real_type b_type, struct vec_qlane a, struct vec_qlane b,
                                                     struct float_mode mode)
{
    b = operation == DIFFERENCE ? negated(b_type, b) : b;
    if (!mode.extended && real_bits(a_type) == 32) {
        struct short_result result =
            operation == PRODUCT ? short_product(a_type, a.bits, b.bits) : short_sum(a_type, b_type, a.bits, b.bits);
        if (LIKELY(!any_mask32(result.is_at_an_end)))
            return vec_plain(result.bits);
    }
    struct unpacked x = unpack(a_type, a, mode), y = unpack(b_type, b, mode);
    if (operation == PRODUCT)
        return rounded_product(a_type, b_type, x, y, mode.extended);
    return rounded_sum(a_type, b_type, x, y, mode.extended);
}

ALWAYS_INLINE struct vec_qpair vec_qfloat_widening_product(enum real_type a_type, enum real_type b_type,
                                                           struct vec_qlane a, struct vec_qlane b,
                                                           struct float_mode mode)
{
    struct unpacked x = unpack(a_type, a, mode), y = unpack(b_type, b, mode);
    struct factors factors = factors_of(QF32, a_type, x, y, mode.extended);
    struct unrounded even = wide_product(factors, 0), odd = wide_product(factors, 1);
    if (!mode.extended)
        return (struct vec_qpair){{visible_bits(QF32, even, even.exponent)}, {visible_bits(QF32, odd, odd.exponent)}};
    if (LIKELY(!any_in_either(a_type, may_be_special(a_type, x), may_be_special(b_type, y))))
        return (struct vec_qpair){pack_extended(QF32, even, (vec){0}), pack_extended(QF32, odd, (vec){0})};
    struct specials specials = specials_of_product(a_type, b_type, x, y);
    return (struct vec_qpair){pack_wide_specials(even, specials, 0), pack_wide_specials(odd, specials, 1)};
}

ALWAYS_INLINE struct vec_qlane vec_normalise(enum sign_change change, enum real_type type, struct vec_qlane a,
                                             struct float_mode mode)
{
    struct unpacked x = unpack(type, change == OPPOSITE_SIGN ? negated(type, a) : a, mode);
    struct unpacked minus_zero = {.negative = ~(vec){0}, .deferred = ~(vec){0}};
    return rounded_sum(type, qfloat_for(type), change == NO_SIGN ? without_sign(type, x) : x, minus_zero, true);
}
