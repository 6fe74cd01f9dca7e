/* Reading qfloats and their IEEE operands into fixed point. An element is worked at its own width: sixteen bits hold a
 * qf16 sum or product with its guard bits exactly. A type is always a constant, so each test of it folds away. */
#pragma once

#include "semantics/vector/hvx_float/real.h"

struct vec_qlane {
    vec bits, hidden;
};

struct vec_qpair {
    struct vec_qlane lo, hi;
};

ALWAYS_INLINE struct vec_qlane vec_plain(vec bits) { return (struct vec_qlane){bits}; }

/* Integers as wide as the type */

/* Holds a mask of either width. It is never complemented, which would set the flags that a narrower one lacks. */
typedef mask16 element_mask;

#define AS_WIDE_AS(type, stem, ...) (real_bits(type) == 16 ? stem##16(__VA_ARGS__) : stem##32(__VA_ARGS__))

ALWAYS_INLINE vec plus(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, add_i, a, b); }
ALWAYS_INLINE vec minus(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, sub_i, a, b); }
ALWAYS_INLINE vec offset_by(enum real_type type, vec a, int amount) { return plus(type, a, splat_real(type, amount)); }
ALWAYS_INLINE vec shifted_up(enum real_type type, vec a, int count) { return AS_WIDE_AS(type, shl_i, a, count); }
ALWAYS_INLINE vec shifted_down(enum real_type type, vec a, int count) { return AS_WIDE_AS(type, shr_i, a, count); }
ALWAYS_INLINE vec lesser(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, min_i, a, b); }
ALWAYS_INLINE vec greater(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, max_i, a, b); }
ALWAYS_INLINE vec negate_where(enum real_type type, vec condition, vec a)
{
    return minus(type, a ^ condition, condition);
}

ALWAYS_INLINE element_mask are_equal(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, eq_i, a, b); }
ALWAYS_INLINE element_mask are_greater(enum real_type type, vec a, vec b) { return AS_WIDE_AS(type, gt_i, a, b); }
ALWAYS_INLINE element_mask are_outside(enum real_type type, vec a, uint32_t highest)
{
    return AS_WIDE_AS(type, gt_u, a, splat_real(type, highest));
}
ALWAYS_INLINE element_mask have_any_of(enum real_type type, vec a, uint32_t bits)
{
    return AS_WIDE_AS(type, overlap_i, a, splat_real(type, bits));
}
ALWAYS_INLINE vec choose(enum real_type type, element_mask mask, vec a, vec b)
{
    return AS_WIDE_AS(type, select_i, mask, a, b);
}
ALWAYS_INLINE bool any_in_either(enum real_type type, element_mask a, element_mask b)
{
    return real_bits(type) == 16 ? any_mask16(a | b) : any_mask32((mask32)a | (mask32)b);
}

/* By any count that is not negative. */
ALWAYS_INLINE vec each_shifted_down(enum real_type type, vec a, vec counts)
{
    return real_bits(type) == 16 ? shr_each_i16(a, min_i16(counts, splat_i16(15))) : shr_far_i32(a, counts);
}

/* Of a size that a single holds exactly. */
ALWAYS_INLINE vec leading_zeros_of(enum real_type type, vec size)
{
    if (real_bits(type) == 32)
        return short_leading_zeros_i32(size);
    return (short_leading_zeros_i32(even_u16(size)) | short_leading_zeros_i32(odd_u16(size)) << 16) - splat_i16(16);
}

/* The even (0) or odd (1) signed 16-bit elements. */
ALWAYS_INLINE vec widened(vec a, int index) { return index ? odd_i16(a) : even_i16(a); }

/* Formats. Here an exponent counts up from the least that the qfloat of the type's width has. */

ALWAYS_INLINE enum real_type qfloat_for(enum real_type type) { return real_bits(type) == 32 ? QF32 : QF16; }
ALWAYS_INLINE int field_bits_of(enum real_type type) { return real_bits(type) - fraction_bits_of(type) - 1; }
ALWAYS_INLINE uint32_t field_mask_of(enum real_type type) { return low_bits(field_bits_of(type)); }
ALWAYS_INLINE int greatest_exponent(enum real_type type, bool extended)
{
    return (int)low_bits(field_bits_of(type) + (extended && real_bits(type) == 32));
}
ALWAYS_INLINE int exponent_of_one(enum real_type type, bool extended) { return greatest_exponent(type, extended) / 2; }

/* The field of an extended qf32 has a hidden ninth bit, and wraps around from LEAST_FIELD. */
enum { NINTH_BIT = 256, LEAST_FIELD = 128 };

/* Operands */

struct unpacked {
    vec significand, exponent;
    vec negative, deferred;
    vec held; /* what the hardware holds: the significand, negated where `deferred` */
    vec size; /* has as many bits as the significand needs, its sign aside */
};

ALWAYS_INLINE struct unpacked unpack_ieee(enum real_type type, vec a, bool extended)
{
    int point = fraction_bits_of(type);
    vec leading_one = splat_real(type, 1u << point), field = a & splat_real(type, infinity_of(type));
    vec size = (a & splat_real(type, low_bits(point))) | lesser(type, field, leading_one);
    vec negative = where_negative(type, a), exponent = shifted_down(type, greater(type, field, leading_one), point);
    return (struct unpacked){
        .significand = negate_where(type, negative, size),
        .exponent = offset_by(type, exponent, exponent_of_one(type, extended) - bias_of(type)),
        .negative = negative,
        .deferred = negative,
        .held = size,
        .size = size,
    };
}

ALWAYS_INLINE struct unpacked unpack_qfloat(enum real_type type, struct vec_qlane a, bool extended)
{
    vec one = splat_real(type, 1), field_mask = splat_real(type, field_mask_of(type));
    vec digits = shifted_down(type, a.bits, field_bits_of(type) - 1), negative = where_negative(type, a.bits);
    if (!extended)
        return (struct unpacked){.significand = digits | one,
                                 .exponent = a.bits & field_mask,
                                 .negative = negative,
                                 .held = digits | one,
                                 .size = (digits ^ negative) | one};

    /* Registers keep how the hidden bits differ from the default, so that is the nearest to hand. */
    vec changed = a.hidden ^ (uint32_t)HIDDEN_DEFAULT;
    if (type == QF16)
        changed = changed << 2 | changed << 16;
    vec increment = where_negative(type, changed << (real_bits(type) - 1 - __builtin_ctz(HIDDEN_INCREMENT)));
    vec field = a.bits & field_mask, ninth_bit = changed * (NINTH_BIT / HIDDEN_EXPONENT) & (int)NINTH_BIT;
    digits = select_bits(one, ~(changed / (int)HIDDEN_LOW), digits);
    return (struct unpacked){
        .significand = minus(type, digits, increment),
        .exponent = type == QF32 ? (field + (int)LEAST_FIELD) ^ ninth_bit : field,
        .negative = negative,
        .deferred = increment,
        .held = digits ^ increment,
        .size = digits ^ negative,
    };
}

ALWAYS_INLINE struct unpacked unpack(enum real_type type, struct vec_qlane a, struct float_mode mode)
{
    return is_qfloat(type) ? unpack_qfloat(type, a, mode.extended)
                           : unpack_ieee(type, flushed(type, a.bits, mode), mode.extended);
}

/* A qfloat is negated by flipping its significand and its increment. */
ALWAYS_INLINE struct vec_qlane negated(enum real_type type, struct vec_qlane a)
{
    uint32_t bits = is_qfloat(type) ? ~field_mask_of(type) : sign_bit_of(type), hidden = HIDDEN_LOW | HIDDEN_INCREMENT;
    return (struct vec_qlane){a.bits ^ splat_real(type, bits),
                              a.hidden ^ (type == QF16 ? hidden | hidden >> 2 : hidden)};
}

ALWAYS_INLINE struct unpacked without_sign(enum real_type type, struct unpacked x)
{
    x.significand = negate_where(type, x.negative, x.significand);
    x.deferred ^= x.negative;
    x.negative = (vec){0};
    return x;
}

/* Infinities and NaNs, which only the extended format has */

struct specials {
    vec is_special, is_nan, negative; /* the last two count only with the first */
};

ALWAYS_INLINE element_mask may_be_special(enum real_type type, struct unpacked x)
{
    int exponent = type == SF ? exponent_of_one(SF, true) + SINGLE_BIAS + 1 : greatest_exponent(type, true);
    return are_equal(type, x.exponent, splat_real(type, exponent));
}

ALWAYS_INLINE struct specials specials_of(enum real_type type, struct unpacked x)
{
    int point = fraction_bits_of(type);
    vec at_end = choose(type, may_be_special(type, x), ~(vec){0}, (vec){0});
    if (!is_qfloat(type))
        return (struct specials){at_end, where_greater(type, x.size, splat_real(type, 1u << point)), x.negative};
    return (struct specials){at_end & where_equal(type, x.size, splat_real(type, low_bits(point + 1))),
                             x.deferred ^ x.negative, x.negative};
}

ALWAYS_INLINE struct specials widened_specials(struct specials x, int index)
{
    return (struct specials){widened(x.is_special, index), widened(x.is_nan, index), widened(x.negative, index)};
}
