/* HVX operations on IEEE formats. Narrower formats are worked in single precision, which is wide enough that rounding
 * a sum or a product twice does no harm. */
#pragma once

#include "semantics/vector/hvx_float/real.h"

ALWAYS_INLINE vec with_default_nans(enum real_type type, vec a)
{
    if (type == SF)
        return select_i32(is_nan_f32(a), default_nans(SF), a);
    return select_i16(gt_i16(magnitudes_of(type, a), splat_i16(infinity_of(type))), default_nans(type), a);
}

ALWAYS_INLINE vec calculate_singles(enum real_operation operation, vec a, vec b)
{
    return operation == SUM ? add_f32(a, b) : operation == DIFFERENCE ? sub_f32(a, b) : mul_f32(a, b);
}

/* The lower and upper halves of a vector of hf, in order, and back. */
ALWAYS_INLINE struct vec_pair unpack_halves(vec a)
{
    return (struct vec_pair){f32_from_packed_f16(a, 0), f32_from_packed_f16(a, 1)};
}
ALWAYS_INLINE vec pack_halves(vec lower, vec upper) { return with_default_nans(HF, packed_f16_from_f32(lower, upper)); }

/* The even and the odd elements of a vector of hf or bf. */
ALWAYS_INLINE struct vec_pair deal_singles(enum real_type type, vec a)
{
    if (type == BF)
        return (struct vec_pair){a << 16, a & 0xffff0000};
    return (struct vec_pair){f32_from_f16(a), f32_from_f16(odd_u16(a))};
}

/* Unpacks f8 values that each fill the low byte of a half. Moved into an hf's fields, one is only too small. */
ALWAYS_INLINE struct vec_pair unpack_f8(vec a)
{
    vec fields = shl_i16(a & splat_i16(0x7f), fraction_bits_of(HF) - fraction_bits_of(F8));
    vec halves = fields | (shl_i16(a, 8) & splat_i16(sign_bit_of(HF)));
    struct vec_pair small = unpack_halves(select_i16(eq_i16(a, splat_i16(sign_bit_of(F8))), default_nans(HF), halves));
    vec scale = splat_f32(1 << (bias_of(HF) - bias_of(F8)));
    return (struct vec_pair){mul_f32(small.lo, scale), mul_f32(small.hi, scale)};
}

/* Arithmetic */

ALWAYS_INLINE vec calculate_halves(enum real_operation operation, struct vec_pair a, struct vec_pair b)
{
    return pack_halves(calculate_singles(operation, a.lo, b.lo), calculate_singles(operation, a.hi, b.hi));
}

ALWAYS_INLINE vec vec_real_arithmetic(enum real_operation operation, enum real_type type, vec a, vec b)
{
    if (type == SF)
        return with_default_nans(SF, calculate_singles(operation, a, b));
    return calculate_halves(operation, unpack_halves(a), unpack_halves(b));
}

ALWAYS_INLINE struct vec_pair vec_real_widening(enum real_operation operation, enum real_type type, vec a, vec b)
{
    if (type == F8)
        return (struct vec_pair){calculate_halves(operation, unpack_f8(even_u8(a)), unpack_f8(even_u8(b))),
                                 calculate_halves(operation, unpack_f8(odd_u8(a)), unpack_f8(odd_u8(b)))};
    struct vec_pair x = deal_singles(type, a), y = deal_singles(type, b);
    return (struct vec_pair){vec_real_arithmetic(operation, SF, x.lo, y.lo),
                             vec_real_arithmetic(operation, SF, x.hi, y.hi)};
}

ALWAYS_INLINE vec vec_fused_halves(vec sum, vec a, vec b)
{
    struct vec_pair x = unpack_halves(a), y = unpack_halves(b), z = unpack_halves(sum);
    return pack_halves(short_fma_to_odd_f32(x.lo, y.lo, z.lo), short_fma_to_odd_f32(x.hi, y.hi, z.hi));
}

ALWAYS_INLINE vec fused_f8(vec sum, vec a, vec b)
{
    struct vec_pair x = unpack_f8(a), y = unpack_f8(b), z = unpack_halves(sum);
    return pack_halves(fma_f32(x.lo, y.lo, z.lo), fma_f32(x.hi, y.hi, z.hi));
}

ALWAYS_INLINE struct vec_pair vec_fused_widening(enum real_type type, vec even_sum, vec odd_sum, vec a, vec b)
{
    if (type == F8)
        return (struct vec_pair){fused_f8(even_sum, even_u8(a), even_u8(b)), fused_f8(odd_sum, odd_u8(a), odd_u8(b))};
    struct vec_pair x = deal_singles(type, a), y = deal_singles(type, b);
    return (struct vec_pair){with_default_nans(SF, fma_f32(x.lo, y.lo, even_sum)),
                             with_default_nans(SF, fma_f32(x.hi, y.hi, odd_sum))};
}

ALWAYS_INLINE vec dot_of_halves(vec a, vec b)
{
    struct vec_pair x = deal_singles(HF, a), y = deal_singles(HF, b);
    return fma_f32(x.lo, y.lo, mul_f32(x.hi, y.hi));
}

ALWAYS_INLINE vec vec_dot_halves(vec a, vec b) { return with_default_nans(SF, dot_of_halves(a, b)); }
ALWAYS_INLINE vec vec_dot_halves_into(vec sum, vec a, vec b)
{
    return vec_real_arithmetic(SUM, SF, sum, dot_of_halves(a, b));
}

/* Signs and order */

ALWAYS_INLINE vec vec_change_sign(enum sign_change change, enum real_type type, vec a)
{
    vec signs = splat_real(type, sign_bit_of(type));
    if (type == F8)
        signs &= ~where_equal(type, magnitudes_of(type, a), (vec){0});
    return change == SAME_SIGN ? a : change == NO_SIGN ? a & ~signs : a ^ signs;
}

/* Signed integers in the order of the values, with -0 just below +0. */
ALWAYS_INLINE vec ranks_of(enum real_type type, vec a) { return a ^ magnitudes_of(type, where_negative(type, a)); }

/* As integers, only two negative numbers are in the opposite order. */
ALWAYS_INLINE vec extreme_by_rank(enum real_extreme extreme, enum real_type type, vec a, vec b)
{
    vec higher = real_bits(type) == 8 ? max_i8(a, b) : real_bits(type) == 16 ? max_i16(a, b) : max_i32(a, b);
    return higher ^ ((a ^ b) & (extreme == GREATEST ? where_negative(type, higher) : ~where_negative(type, higher)));
}

ALWAYS_INLINE vec vec_real_extreme(enum real_extreme extreme, enum real_type type, vec a, vec b)
{
    return select_bits(where_nan(type, a) | where_nan(type, b), default_nans(type),
                       extreme_by_rank(extreme, type, a, b));
}

ALWAYS_INLINE vec vec_ranked_extreme(enum real_extreme extreme, enum real_type type, vec a, vec b,
                                     struct float_mode mode)
{
    if (mode.honours_nans) {
        vec a_is_nan = where_nan(type, a), b_is_nan = where_nan(type, b);
        vec first = select_bits(b_is_nan & ~a_is_nan, b, a), second = select_bits(a_is_nan & ~b_is_nan, a, b);
        return extreme_by_rank(extreme, type, first, second) | magnitudes_of(type, a_is_nan | b_is_nan);
    }
    return extreme_by_rank(extreme, type, a, b);
}

ALWAYS_INLINE vec vec_real_compare(enum real_relation relation, enum real_type type, vec a, vec b,
                                   struct float_mode mode)
{
    a = flushed(type, a, mode);
    b = flushed(type, b, mode);
    vec both_zero = where_equal(type, magnitudes_of(type, a | b), (vec){0});
    vec holds = relation == IS_EQUAL ? where_equal(type, a, b) | both_zero
                                     : where_greater(type, ranks_of(type, a), ranks_of(type, b)) & ~both_zero;
    return mode.honours_nans && type != BF ? holds & ~(where_nan(type, a) | where_nan(type, b)) : holds;
}

ALWAYS_INLINE vec vec_real_compare_into(enum predicate_update update, enum real_relation relation, enum real_type type,
                                        vec old, vec a, vec b, struct float_mode mode)
{
    vec holds = vec_real_compare(relation, type, a, b, mode);
    return update == XOR_INTO ? holds ^ old : update == OR_INTO ? holds | old : holds & old;
}

/* Conversions */

ALWAYS_INLINE struct vec_pair vec_widen_reals(enum real_type from, vec a)
{
    if (from == F8) {
        struct vec_pair even = unpack_f8(even_u8(a)), odd = unpack_f8(odd_u8(a));
        return (struct vec_pair){pack_halves(even.lo, even.hi), pack_halves(odd.lo, odd.hi)};
    }
    struct vec_pair singles = deal_singles(from, a);
    return (struct vec_pair){with_default_nans(SF, singles.lo), with_default_nans(SF, singles.hi)};
}

ALWAYS_INLINE vec interleave_halves(vec even, vec odd) { return f16_from_f32(even) | f16_from_f32(odd) << 16; }

ALWAYS_INLINE vec brain_from_single(vec a)
{
    return select_i32(is_nan_f32(a), default_nans(SF), a + 0x7fff + (a >> 16 & 1)) >> 16;
}

/* Each result lies in the low byte of its half. Only an f8 subnormal drops more bits than the formats differ by. */
ALWAYS_INLINE vec f8_from_halves(vec a, bool saturates)
{
    int point = fraction_bits_of(HF), rebias = bias_of(HF) - bias_of(F8);
    vec nan = splat_i16(sign_bit_of(F8)), one = splat_i16(1), magnitude = magnitudes_of(HF, a);
    vec field = min_i16(max_i16(shr_u16(magnitude, point), one), splat_i16(rebias + 1));
    vec digits = sub_i16(magnitude, shl_i16(sub_i16(field, one), point));
    vec dropped = sub_i16(splat_i16(point - fraction_bits_of(F8) + rebias + 1), field);
    vec below_half = shr_each_u16(splat_i16(INT16_MAX), sub_i16(splat_i16(16), dropped));
    vec rounded = shr_each_u16(add_i16(add_i16(digits, below_half), shr_each_u16(digits, dropped) & one), dropped);
    vec code = min_i16(rounded, splat_i16(sign_bit_of(F8) - saturates));
    code = select_i16(eq_i16(code, (vec){0}), code, code | (shr_u16(a, 8) & nan));
    return select_bits(where_nan(HF, a), nan, code);
}

ALWAYS_INLINE vec vec_narrow_reals(enum real_type to, vec even, vec odd, struct float_mode mode)
{
    if (to == F8)
        return f8_from_halves(even, mode.saturates) | f8_from_halves(odd, mode.saturates) << 8;
    if (to == BF)
        return brain_from_single(even) | brain_from_single(odd) << 16;
    return with_default_nans(HF, interleave_halves(even, odd));
}

ALWAYS_INLINE vec vec_reals_from_integers(enum element from, vec a)
{
    if (from == I32)
        return f32_from_i32(a);
    bool is_signed = element_is_signed(from);
    return interleave_halves(f32_from_i32(is_signed ? even_i16(a) : even_u16(a)),
                             f32_from_i32(is_signed ? odd_i16(a) : odd_u16(a)));
}

ALWAYS_INLINE vec whole_singles(enum integer_rule rule, vec a) { return rule == TOWARDS_ZERO ? a : round_even_f32(a); }

ALWAYS_INLINE vec words_from_singles(enum integer_rule rule, vec a)
{
    vec for_nan = rule == LIKE_VCVT ? splat_i32(INT32_MAX) : shr_i32(a, 31) ^ INT32_MAX;
    return select_i32(is_nan_f32(a), for_nan, saturated_i32_from_f32(whole_singles(rule, a)));
}

/* An infinity or a NaN first becomes the largest hf, which is beyond the range of every type but U16. */
ALWAYS_INLINE vec shorts_from_halves(enum element to, enum integer_rule rule, vec a)
{
    vec signs = a & splat_i16(sign_bit_of(HF)) & ~(rule == LIKE_VCVT ? where_nan(HF, a) : (vec){0});
    vec magnitudes = magnitudes_of(HF, a), largest = splat_i16(infinity_of(HF) - 1);
    struct vec_pair singles = unpack_halves(min_i16(magnitudes, largest) | signs);
    vec lower = i32_from_f32(whole_singles(rule, singles.lo)), upper = i32_from_f32(whole_singles(rule, singles.hi));
    if (to == U16)
        return order_packed(pack_i32_u16(lower, upper)) | where_greater(HF, magnitudes | signs, largest);
    vec shorts = order_packed(pack_i32_i16(lower, upper));
    if (to == I16)
        return shorts;
    return max_i16(min_i16(shorts, splat_i16(to == I8 ? INT8_MAX : UINT8_MAX)), splat_i16(to == I8 ? INT8_MIN : 0));
}

/* For a narrower type each result still has a half to itself. */
ALWAYS_INLINE vec vec_integers_from_reals(enum element to, enum integer_rule rule, vec a)
{
    return to == I32 ? words_from_singles(rule, a) : shorts_from_halves(to, rule, a);
}

/* Swaps the middle two bytes of each lane if the order is ADJACENT. */
ALWAYS_INLINE vec in_alternate_order(enum byte_order order, vec a)
{
    return order == ALTERNATE ? a : (a & 0xff0000ff) | (a >> 8 & 0xff00) | (a & 0xff00) << 8;
}

ALWAYS_INLINE struct vec_pair vec_halves_from_bytes(enum element from, enum byte_order order, vec a)
{
    a = in_alternate_order(order, a);
    bool is_signed = element_is_signed(from);
    return (struct vec_pair){vec_reals_from_integers(I16, is_signed ? even_i8(a) : even_u8(a)),
                             vec_reals_from_integers(I16, is_signed ? odd_i8(a) : odd_u8(a))};
}

ALWAYS_INLINE vec vec_bytes_from_halves(enum element to, enum byte_order order, vec a, vec b)
{
    return in_alternate_order(
        order, join_i8(vec_integers_from_reals(to, LIKE_VCVT, a), vec_integers_from_reals(to, LIKE_VCVT, b)));
}
