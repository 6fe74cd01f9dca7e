/* What the IEEE and qfloat kernels share. Here a condition is a vector with every bit of an element set or clear. */
#pragma once

#include "semantics/hvx_float.h"
#include "semantics/vector/hvx/lane.h"

enum { SINGLE_FRACTION_BITS = 23, SINGLE_BIAS = 127 };

ALWAYS_INLINE int fraction_bits_of(enum real_type type)
{
    return type == F8 ? 3 : type == BF ? 7 : real_bits(type) == 16 ? 10 : SINGLE_FRACTION_BITS;
}
ALWAYS_INLINE int bias_of(enum real_type type)
{
    return type == F8 ? 8 : type == HF || type == QF16 ? 15 : SINGLE_BIAS;
}
ALWAYS_INLINE uint32_t sign_bit_of(enum real_type type) { return 1u << (real_bits(type) - 1); }
ALWAYS_INLINE uint32_t infinity_of(enum real_type type) { return sign_bit_of(type) - (1u << fraction_bits_of(type)); }

ALWAYS_INLINE vec splat_real(enum real_type type, uint32_t bits)
{
    return real_bits(type) == 8 ? splat_i8(bits) : real_bits(type) == 16 ? splat_i16(bits) : splat_i32(bits);
}

/* These two compare elements of the type's size as signed integers. */
ALWAYS_INLINE vec where_greater(enum real_type type, vec a, vec b)
{
    return real_bits(type) == 8    ? vec_of_mask8(gt_i8(a, b))
           : real_bits(type) == 16 ? vec_of_mask16(gt_i16(a, b))
                                   : vec_of_mask32(gt_i32(a, b));
}
ALWAYS_INLINE vec where_equal(enum real_type type, vec a, vec b)
{
    return real_bits(type) == 8    ? vec_of_mask8(eq_i8(a, b))
           : real_bits(type) == 16 ? vec_of_mask16(eq_i16(a, b))
                                   : vec_of_mask32(eq_i32(a, b));
}

ALWAYS_INLINE vec where_negative(enum real_type type, vec a)
{
    return real_bits(type) == 8    ? where_greater(type, (vec){0}, a)
           : real_bits(type) == 16 ? shr_i16(a, 15)
                                   : shr_i32(a, 31);
}

ALWAYS_INLINE vec magnitudes_of(enum real_type type, vec a) { return a & splat_real(type, sign_bit_of(type) - 1); }

ALWAYS_INLINE vec default_nans(enum real_type type)
{
    return splat_real(type, type == F8 ? sign_bit_of(type) : sign_bit_of(type) - 1);
}

ALWAYS_INLINE vec where_nan(enum real_type type, vec a)
{
    if (type == F8)
        return where_equal(type, a, default_nans(type));
    return where_greater(type, magnitudes_of(type, a), splat_real(type, infinity_of(type)));
}

ALWAYS_INLINE vec flushed(enum real_type type, vec a, struct float_mode mode)
{
    if (LIKELY(type != SF || !mode.flushes))
        return a;
    return select_i32(overlap_i32(a, splat_i32(infinity_of(SF))), a, a & sign_bit_of(SF));
}

/* The magnitude, in another format, of single * 2^scale, where `single` is positive and normal or zero. `nudge` is 1 or
 * -1 where the true value lies a little further out or in. Nothing above the pattern `limit` comes out. Integers do
 * the rounding, since small results are common and some hosts are slow at subnormals. */
ALWAYS_INLINE vec rounded_magnitudes(enum real_type to, vec single, vec scale, vec nudge, uint32_t limit)
{
    enum { SPARE = 2, LEADING_ONE = 1 << SINGLE_FRACTION_BITS };
    vec significand = (((single & (LEADING_ONE - 1)) | (int)LEADING_ONE) << (int)SPARE) + nudge;
    vec binade = (single >> (int)SINGLE_FRACTION_BITS) + scale + (uint32_t)(bias_of(to) - SINGLE_BIAS - 1);
    vec stored_binade = max_i32(binade, (vec){0});
    vec dropped =
        min_u32(stored_binade - binade + (SPARE + SINGLE_FRACTION_BITS - fraction_bits_of(to)), splat_i32(31));
    vec below_half = splat_i32(INT32_MAX) >> (32 - dropped);
    vec rounded = (significand + below_half + (significand >> dropped & 1)) >> dropped;
    vec result = min_u32((stored_binade << fraction_bits_of(to)) + rounded, splat_i32(limit));
    return select_i32(eq_i32(single, (vec){0}), (vec){0}, result);
}
