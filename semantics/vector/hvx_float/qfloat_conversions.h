/* Out of qfloat, and the instructions that reach its hidden bits. */
#pragma once

#include "semantics/vector/hvx_float/ieee.h"
#include "semantics/vector/hvx_float/qfloat.h"

/* One qfloat in each 32-bit lane. Its magnitude is single * 2^scale; `nudge` is as rounded_magnitudes takes it. */
struct scaled {
    vec single, scale, nudge, negative;
    struct specials specials;
};

ALWAYS_INLINE vec element_as_word(enum real_type from, vec a, int index)
{
    return from == QF32 ? a : widened(a, index);
}

ALWAYS_INLINE struct scaled scaled_element(enum real_type from, struct vec_qlane a, int index, bool extended)
{
    struct unpacked x = unpack_qfloat(from, a, extended);
    struct specials specials = extended ? specials_of(from, x) : (struct specials){0};
    vec scale = offset_by(from, x.exponent, -exponent_of_one(from, extended) - fraction_bits_of(from));
    vec nudge = negate_where(QF32, x.negative, (a.hidden & (int)HIDDEN_INEXACT) + x.deferred);
    return (struct scaled){
        .single = f32_from_i32(element_as_word(from, AS_WIDE_AS(from, abs_i, x.significand), index)),
        .scale = element_as_word(from, scale, index),
        .nudge = extended && from == QF32 ? nudge : (vec){0},
        .negative = element_as_word(from, x.negative, index),
        .specials = from == QF32 ? specials : widened_specials(specials, index),
    };
}

ALWAYS_INLINE vec convert_any(enum real_type to, struct scaled x, bool extended)
{
    uint32_t all_ones = sign_bit_of(to) - 1;
    vec magnitude = rounded_magnitudes(to, x.single, x.scale, x.nudge, extended ? infinity_of(to) : all_ones);
    magnitude = select_bits(x.specials.is_special & x.specials.is_nan, splat_i32(all_ones), magnitude);
    return magnitude | (x.negative & sign_bit_of(to));
}

/* The magnitude as a single, if that is normal. A smaller one is less as a signed integer, and zero is least. */
ALWAYS_INLINE vec scaled_single(struct scaled x)
{
    vec scaled = x.single + (x.scale << (int)SINGLE_FRACTION_BITS);
    return select_i32(eq_i32(x.single, (vec){0}), splat_i32(INT32_MIN), scaled);
}

/* Where the exponent is so high that the result might not be a finite number of the type. */
ALWAYS_INLINE mask32 may_overflow(enum real_type to, enum real_type from, struct scaled x)
{
    return gt_i32(x.scale, splat_i32(bias_of(to) - 1 - fraction_bits_of(from)));
}

ALWAYS_INLINE vec singles_from_qfloats(struct scaled x, bool extended)
{
    /* Half of the least subnormal, which is what the older format has for zero, vanishes unless it is nudged. */
    int32_t subnormal_from = -SINGLE_FRACTION_BITS * (1 << SINGLE_FRACTION_BITS) + !extended;
    vec scaled = scaled_single(x);
    mask32 is_subnormal =
        gt_u32(splat_i32((1 << SINGLE_FRACTION_BITS) - subnormal_from), scaled - (uint32_t)subnormal_from);
    if (UNLIKELY(any_mask32(is_subnormal | may_overflow(SF, QF32, x))))
        return convert_any(SF, x, extended);
    return max_i32(scaled, (vec){0}) | (x.negative & sign_bit_of(SF));
}

/* With the nudge as a sticky bit, so that the host can round it to a half. */
ALWAYS_INLINE vec sticky_single(struct scaled x)
{
    vec magnitude = max_i32(scaled_single(x), splat_i32(1 << SINGLE_FRACTION_BITS));
    return (magnitude + shr_i32(x.nudge, 1)) | (x.nudge & 1) | (x.negative & sign_bit_of(SF));
}

ALWAYS_INLINE vec narrow_scaled(enum real_type to, enum real_type from, struct scaled even, struct scaled odd,
                                bool extended)
{
    if (LIKELY(to == HF && !any_mask32(may_overflow(HF, from, even) | may_overflow(HF, from, odd))))
        return interleave_halves(sticky_single(even), sticky_single(odd));
    return convert_any(to, even, extended) | convert_any(to, odd, extended) << 16;
}

ALWAYS_INLINE vec vec_reals_from_qfloats(enum real_type from, struct vec_qlane a, struct float_mode mode)
{
    if (!mode.extended && from == QF32 && LIKELY(!any_mask32(short_single(a.bits).is_at_an_end)))
        return short_single(a.bits).bits;
    struct scaled first = scaled_element(from, a, 0, mode.extended);
    if (from == QF32)
        return singles_from_qfloats(first, mode.extended);
    return narrow_scaled(HF, from, first, scaled_element(from, a, 1, mode.extended), mode.extended);
}

ALWAYS_INLINE vec vec_narrow_qfloats(enum real_type to, struct vec_qlane even, struct vec_qlane odd,
                                     struct float_mode mode)
{
    return narrow_scaled(to, QF32, scaled_element(QF32, even, 0, mode.extended),
                         scaled_element(QF32, odd, 0, mode.extended), mode.extended);
}

/* NaN, like the pattern that stands for it, is negative. */
ALWAYS_INLINE struct vec_qlane qfloats_from_widened_f8(vec halves)
{
    return vec_normalise(SAME_SIGN, HF, vec_plain(halves | where_nan(HF, halves)),
                         (struct float_mode){.extended = true});
}

ALWAYS_INLINE struct vec_qpair vec_qfloats_from_f8(vec a)
{
    struct vec_pair halves = vec_widen_reals(F8, a);
    return (struct vec_qpair){qfloats_from_widened_f8(halves.lo), qfloats_from_widened_f8(halves.hi)};
}

ALWAYS_INLINE vec vec_f8_from_qfloats(struct vec_qlane a)
{
    return f8_from_halves(vec_reals_from_qfloats(QF16, a, (struct float_mode){.extended = true}), false);
}

ALWAYS_INLINE vec vec_integer_log2(enum real_type type, struct vec_qlane a)
{
    struct unpacked x = unpack(type, a, (struct float_mode){.extended = true});
    struct specials specials = specials_of(type, x);
    vec biased = minus(type, x.exponent, leading_zeros_of(type, AS_WIDE_AS(type, abs_i, x.significand)));
    vec result = offset_by(type, biased, field_bits_of(type) - exponent_of_one(type, true));
    result = choose(type, are_equal(type, x.significand, (vec){0}), splat_real(type, sign_bit_of(type)), result);
    return select_bits(specials.is_special, minus(type, splat_real(type, sign_bit_of(type) - 2), specials.is_nan),
                       result);
}

/* Bit N in byte N. Multiplying by EVERY_BYTE repeats a lane's low byte, or sums its bytes in the top one. */
enum { BIT_OF_EACH_BYTE = 0x08040201, EVERY_BYTE = 0x01010101 };

ALWAYS_INLINE vec vec_get_hidden(struct vec_qlane a, vec bytes)
{
    return bytes & vec_of_mask8(overlap_i8(a.hidden * (int)EVERY_BYTE, splat_i32(BIT_OF_EACH_BYTE)));
}

ALWAYS_INLINE vec vec_get_hidden_into(vec old, struct vec_qlane a, vec bytes) { return old | vec_get_hidden(a, bytes); }

ALWAYS_INLINE struct vec_qlane vec_set_hidden(vec a, vec bytes)
{
    return (struct vec_qlane){.hidden =
                                  (vec_of_mask8(overlap_i8(a, bytes)) & (int)BIT_OF_EACH_BYTE) * (int)EVERY_BYTE >> 24};
}

ALWAYS_INLINE struct vec_qlane vec_merge_hidden(struct vec_qlane a, vec bits)
{
    return (struct vec_qlane){bits, a.hidden};
}
