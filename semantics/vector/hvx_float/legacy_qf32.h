/* Short paths for qf32 up to v75, which is all that most HVX float code uses. They work on the packed form in place,
 * and leave the ends of the range to the general kernels. Like those, they do not depend on the host's float mode. */
#pragma once

#include "semantics/vector/hvx_float/qfloat_elements.h"

/* Digits here have their last place at bit 6, so a result that rises to the next exponent is already where it belongs.
 */
enum {
    FIELD = 0xff,
    LAST_PLACE_BIT = 6,
    LAST_PLACE = 1 << LAST_PLACE_BIT,
    GROUP_SIZE = 4 * LAST_PLACE,
    ONE_BIT = LAST_PLACE_BIT + SINGLE_FRACTION_BITS,
    SINGLE_ONE = 1 << SINGLE_FRACTION_BITS,
};

struct fixed {
    vec digits, exponent;
};

struct short_result {
    vec bits;
    mask32 is_at_an_end; /* where they are wrong */
};

/* Twice the digits. */
ALWAYS_INLINE vec packed_digits(vec qfloat) { return (qfloat & ~(uint32_t)FIELD) | 2 * LAST_PLACE; }

ALWAYS_INLINE struct fixed fixed_qfloat(vec a)
{
    return (struct fixed){(shr_i32(a, 1) & -(uint32_t)LAST_PLACE) | (int)LAST_PLACE, a & (int)FIELD};
}

/* Unless the digits are known to be inexact, the bits below half a place must show whether they are. One sum of bytes
 * finds both a carry and the middle of a group. */
ALWAYS_INLINE mask32 keeps_exponent(vec digits, bool is_inexact)
{
    enum { CARRY = 0x40000000 };
    vec moved = add_i8(digits, splat_i32(CARRY + GROUP_SIZE - 3 * LAST_PLACE / 2 - !is_inexact));
    return gt_i32(moved & (2u * CARRY + GROUP_SIZE - LAST_PLACE), (vec){0});
}

/* Digits that rise and lie just at the middle of their group go down. */
ALWAYS_INLINE vec settled(vec digits) { return digits & ((digits - 1) | ~(uint32_t)GROUP_SIZE); }

/* Rounds as round_to_legacy does, at an exponent below the greatest. */
ALWAYS_INLINE vec packed_fixed(struct fixed x, bool is_inexact)
{
    mask32 stays = keeps_exponent(x.digits, is_inexact);
    vec risen = is_inexact ? x.digits : settled(x.digits);
    return select_bits(splat_i32(FIELD), select_i32(stays, x.exponent, x.exponent + 1),
                       select_i32(stays, x.digits + x.digits, risen));
}

ALWAYS_INLINE mask32 is_at_an_end(struct fixed x) { return gt_u32(x.exponent, splat_i32(FIELD - 1)); }

ALWAYS_INLINE struct short_result packed_or_zero(struct fixed x, vec deferred)
{
    vec bits = select_i32(ne_i32(x.digits, (vec){0}), packed_fixed(x, false), (vec){0});
    return (struct short_result){bits ^ (deferred & ~(uint32_t)FIELD), is_at_an_end(x)};
}

/* Sums */

ALWAYS_INLINE struct fixed fixed_single(vec a, vec negative)
{
    struct unpacked x = unpack_ieee(SF, a, false);
    return (struct fixed){negate_where(SF, negative, x.size << (int)LAST_PLACE_BIT), x.exponent};
}

/* A qfloat is odd, so the count alone says whether it is left with less than half a place. */
ALWAYS_INLINE vec lowered(vec digits, vec count, bool is_odd)
{
    if (is_odd)
        return shr_far_i32(digits, count) | (min_u32(count, splat_i32(2)) & 2);
    vec half = shr_i32(digits, 1);
    return shr_far_i32(half, count) - shr_far_i32(-half, count);
}

ALWAYS_INLINE struct fixed fixed_sum(enum real_type a_type, enum real_type b_type, struct fixed a, struct fixed b)
{
    mask32 a_is_upper = gt_i32(a.exponent, b.exponent);
    vec upper = select_i32(a_is_upper, a.digits, b.digits), lower = select_i32(a_is_upper, b.digits, a.digits);
    vec high = max_i32(a.exponent, b.exponent), low = min_i32(a.exponent, b.exponent), exponent = high;
    if (a_type == QF32) {
        exponent = max_i32(high + (31 - ONE_BIT) - leading_zeros_of(QF32, abs_i32(upper)), low);
        upper = shl_each_i32(upper, high - exponent);
    }
    return (struct fixed){upper + lowered(lower, exponent - low, b_type == QF32), exponent};
}

/* Products */

/* The 32 bits of each product from bit `first` up. */
ALWAYS_INLINE vec product_bits(vec a, vec b, int first)
{
    vec even = shr_u64(mul_even_i32(a, b), first);
    vec odd = shl_i64(mul_even_i32(shr_u64(a, 32), shr_u64(b, 32)), 32 - first);
    return select_bits(splat_i64(UINT32_MAX), even, odd);
}

ALWAYS_INLINE struct fixed product_of_qfloats(vec a, vec b)
{
    return (struct fixed){product_bits(packed_digits(a), packed_digits(b), ONE_BIT + 2),
                          (a & (int)FIELD) + (b & (int)FIELD) - (int)SINGLE_BIAS};
}

ALWAYS_INLINE struct fixed product_of_singles(vec a, vec b)
{
    enum { EXCESS = 2 * SINGLE_FRACTION_BITS - ONE_BIT };
    vec x = unpack_ieee(SF, a, false).size, y = unpack_ieee(SF, b, false).size;
    vec fields =
        max_i32(a & infinity_of(SF), splat_i32(SINGLE_ONE)) + max_i32(b & infinity_of(SF), splat_i32(SINGLE_ONE));
    vec sticky = min_u32(x * y << (32 - EXCESS), splat_i32(1));
    return (struct fixed){product_bits(x, y, EXCESS) | sticky,
                          (fields >> (int)SINGLE_FRACTION_BITS) - (int)SINGLE_BIAS};
}

/* Instructions. Of two operands a single comes last. */

ALWAYS_INLINE struct short_result short_sum(enum real_type a_type, enum real_type b_type, vec a, vec b)
{
    vec deferred = a_type == SF ? where_negative(SF, a & b) : (vec){0};
    struct fixed x = a_type == SF ? fixed_single(a, where_negative(SF, a) ^ deferred) : fixed_qfloat(a);
    struct fixed y = b_type == SF ? fixed_single(b, where_negative(SF, b) ^ deferred) : fixed_qfloat(b);
    return packed_or_zero(fixed_sum(a_type, b_type, x, y), deferred);
}

ALWAYS_INLINE struct short_result short_product(enum real_type type, vec a, vec b)
{
    struct fixed x = type == SF ? product_of_singles(a, b) : product_of_qfloats(a, b);
    if (type == QF32)
        return (struct short_result){packed_fixed(x, true), is_at_an_end(x)};
    return (struct short_result){packed_or_zero(x, where_negative(SF, a ^ b)).bits,
                                 is_at_an_end(x) & ne_i32(x.digits, (vec){0})};
}

/* The digits convert exactly. Half of the least subnormal, which is the format's zero, vanishes. */
ALWAYS_INLINE struct short_result short_single(vec qfloat)
{
    enum { ABOVE_ZERO = 1 - SINGLE_FRACTION_BITS * SINGLE_ONE };
    vec scale = ((qfloat & (int)FIELD) - (SINGLE_BIAS + ONE_BIT + 1)) << (int)SINGLE_FRACTION_BITS;
    vec size = magnitudes_of(SF, f32_from_i32(packed_digits(qfloat))) + scale;
    return (struct short_result){max_i32(size, (vec){0}) | (qfloat & sign_bit_of(SF)),
                                 gt_u32(splat_i32(SINGLE_ONE - ABOVE_ZERO), size - (uint32_t)ABOVE_ZERO)};
}
