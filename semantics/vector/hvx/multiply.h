/* Products of elements. */
#pragma once

#include "semantics/vector/hvx/shift.h"

ALWAYS_INLINE vec vec_mul(enum element type, vec a, vec b) { return element_bits(type) == 16 ? mul_i16(a, b) : a * b; }

ALWAYS_INLINE struct vec_pair vec_widening_mul(enum element a_type, enum element b_type, vec a, vec b)
{
    if (a_type == U8 && b_type == I8)
        return (struct vec_pair){mul_even_u8_i8(a, b), mul_odd_u8_i8(a, b)};
    if (a_type == I16 && b_type == I16)
        return (struct vec_pair){mul_even_i16(a, b), mul_odd_i16(a, b)};
    return (struct vec_pair){vec_mul(wider_element(a_type), vec_even(a_type, a), vec_even(b_type, b)),
                             vec_mul(wider_element(a_type), vec_odd(a_type, a), vec_odd(b_type, b))};
}

ALWAYS_INLINE struct vec_pair vec_widening_mul_add_sat(struct vec_pair acc, vec a, vec b)
{
    return (struct vec_pair){dot2_sat_i16(acc.lo, a, b & 0xffff), dot2_sat_i16(acc.hi, a, b & 0xffff0000)};
}

ALWAYS_INLINE struct vec_pair vec_mul_pairs(enum element a_type, enum element b_type, struct vec_pair a,
                                            struct vec_pair b)
{
    return vec_add_pairs(wider_element(a_type), vec_widening_mul(a_type, b_type, a.lo, b.lo),
                         vec_widening_mul(a_type, b_type, a.hi, b.hi));
}

/* The even (0) or odd (1) bytes of a scalar, over and over. Compilers do not fold a shuffle of a constant. */
ALWAYS_INLINE vec splat_byte_pair(uint32_t scalar, int index)
{
    if (__builtin_constant_p(scalar))
        return splat_i16((scalar >> 8 * index & 0xff) | (scalar >> 8 * (index + 1) & 0xff00));
    return shuffle_bytes(splat_i32(scalar), splat_i16(index ? 0x0301 : 0x0200));
}

ALWAYS_INLINE struct vec_pair vec_weigh_pair(enum element a_type, enum element weight_type, struct vec_pair a,
                                             uint32_t weights)
{
    if (element_bits(a_type) == 16)
        return vec_mul_pairs(a_type, I16, a, vec_widen(weight_type, splat_i32(weights)));
    return vec_mul_pairs(a_type, weight_type, a,
                         (struct vec_pair){splat_byte_pair(weights, 0), splat_byte_pair(weights, 1)});
}

ALWAYS_INLINE vec vec_mul_fraction(vec a, vec b, enum dropped_bits dropped)
{
    return dropped == ROUND ? mul_fraction_round_i16(a, b) : mul_fraction_i16(a, b);
}

ALWAYS_INLINE vec vec_mul_high_u16(vec a, vec b) { return mul_high_u16(a, b); }

/* (a + b) >> count of signed words, where the sum may need 33 bits. */
ALWAYS_INLINE vec shifted_sum(vec a, vec b, int count) { return shr_i32((a & b) + shr_i32(a ^ b, 1), count - 1); }

/* A word by a half is two products of halves, each of which fits in 32 bits. */
ALWAYS_INLINE vec vec_mul_by_low_half(vec a, vec b) { return odd_i16(a) * even_u16(b) + mul_high_u16(a, even_u16(b)); }

/* The product of the high halves counts twice, so it takes both places of a dot product. */
ALWAYS_INLINE vec vec_mul_by_high_half_sat(vec acc, vec a, vec b, enum dropped_bits dropped)
{
    vec low = even_u16(a) * odd_i16(b) + (dropped == ROUND ? 1u << 14 : 0), high_half_twice = splat_i32(0x03020302);
    return dot2_sat_i16(shifted_sum(low, acc, 15), pick_in_lanes(a, high_half_twice),
                        pick_in_lanes(b, high_half_twice));
}

ALWAYS_INLINE struct vec_pair vec_mul_by_low_half_64(vec a, vec b)
{
    return (struct vec_pair){mul_i16(a, b) << 16, vec_mul_by_low_half(a, b)};
}

ALWAYS_INLINE struct vec_pair vec_mul_by_high_half_64(struct vec_pair acc, vec a, vec b)
{
    vec low = even_u16(a) * odd_i16(b);
    return (struct vec_pair){(low + acc.hi) << 16 | acc.lo >> 16, mul_odd_i16(a, b) + shifted_sum(low, acc.hi, 16)};
}

/* These two are what a product by the low half and one by the high half come to together. */

ALWAYS_INLINE struct vec_pair vec_mul_words_64(vec a, vec b)
{
    vec even = mul_even_i32(a, b), odd = mul_even_i32(shr_u64(a, 32), shr_u64(b, 32)), low = splat_i64(UINT32_MAX);
    return (struct vec_pair){select_bits(low, even, shl_i64(odd, 32)), select_bits(low, shr_u64(even, 32), odd)};
}

/* Only -1 squared gives the most negative Q31 product, and it must be the most positive. */
ALWAYS_INLINE vec vec_mul_word_fraction(vec a, vec b, enum dropped_bits dropped)
{
    vec half = splat_i64(dropped == ROUND ? 1u << 30 : 0);
    vec even = add_i64(mul_even_i32(a, b), half), odd = add_i64(mul_even_i32(shr_u64(a, 32), shr_u64(b, 32)), half);
    vec wrapped = select_bits(splat_i64(UINT32_MAX), shr_u64(even, 31), add_i64(odd, odd));
    return add_where_i32(eq_i32(wrapped, sign_bits(I32)), wrapped, vec_ones());
}

ALWAYS_INLINE vec vec_look_up_quarter(vec a, uint64_t table)
{
    return shuffle_bytes(splat_i64(table), mul_i16(shr_u16(a, 14), splat_i16(0x0202)) | splat_i16(0x0100));
}

ALWAYS_INLINE vec horner_sum(enum element type, vec product, int sign, vec coefficient)
{
    if (element_is_signed(type))
        return shr_i32(product + (coefficient << 14), 15);
    return shifted_sum(product, sign < 0 ? -(coefficient << 15) : coefficient << 15, 16);
}

ALWAYS_INLINE vec vec_horner_step(enum element type, vec acc, vec a, int sign, uint64_t table)
{
    struct vec_pair products = vec_widening_mul(I16, type, acc, a);
    struct vec_pair coefficients = vec_widen(type, vec_look_up_quarter(a, table));
    return vec_narrow(I32, I16, horner_sum(type, products.hi, sign, coefficients.hi),
                      horner_sum(type, products.lo, sign, coefficients.lo));
}
