/* Shifts, and narrowing to elements of half the size. */
#pragma once

#include "semantics/vector/hvx/arithmetic.h"

/* These take counts below the size of their 16-bit or 32-bit elements. */
ALWAYS_INLINE vec left_by(enum element type, vec a, vec counts)
{
    return element_bits(type) == 16 ? shl_each_i16(a, counts) : shl_each_i32(a, counts);
}
ALWAYS_INLINE vec right_by(enum element type, vec a, vec counts)
{
    return type == U16   ? shr_each_u16(a, counts)
           : type == I16 ? shr_each_i16(a, counts)
           : type == U32 ? shr_each_u32(a, counts)
                         : shr_each_i32(a, counts);
}
ALWAYS_INLINE vec right_by_one_count(enum element type, vec a, int count)
{
    return type == U16   ? shr_u16(a, count)
           : type == I16 ? shr_i16(a, count)
           : type == U32 ? a >> count
                         : shr_i32(a, count);
}

ALWAYS_INLINE vec vec_shift_left(enum element type, vec a, uint32_t count)
{
    return element_bits(type) == 16 ? shl_i16(a, count & 15) : shl_i32(a, count & 31);
}

ALWAYS_INLINE vec vec_shift_right(enum element type, vec a, uint32_t count)
{
    if (type == U8)
        return shr_u16(a, count & 7) & splat_i8(0xff >> (count & 7));
    return right_by_one_count(type, a, count & (element_bits(type) - 1));
}

ALWAYS_INLINE vec count_bits(enum element type, vec counts)
{
    return counts & vec_splat_element(type, element_bits(type) - 1);
}

ALWAYS_INLINE vec by_sign_of_count(enum element type, vec counts, vec if_negative, vec otherwise)
{
    if (element_bits(type) == 16)
        return select_i16(overlap_i16(counts, splat_i16(16)), if_negative, otherwise);
    return select_i32(overlap_i32(counts, splat_i32(32)), if_negative, otherwise);
}

/* A negative count can be the whole size, so it takes two shifts: by one, and by its complement. */
ALWAYS_INLINE vec vec_shift_left_each(enum element type, vec a, vec counts)
{
    vec reversed = right_by(type, right_by_one_count(type, a, 1), count_bits(type, ~counts));
    return by_sign_of_count(type, counts, reversed, left_by(type, a, count_bits(type, counts)));
}
ALWAYS_INLINE vec vec_shift_right_each(enum element type, vec a, vec counts)
{
    vec reversed = left_by(type, vec_add(type, a, a), count_bits(type, ~counts));
    return by_sign_of_count(type, counts, reversed, right_by(type, a, count_bits(type, counts)));
}

ALWAYS_INLINE vec vec_rotate_right(vec a, vec counts) { return a >> (counts & 31) | a << (-counts & 31); }

ALWAYS_INLINE vec vec_funnel_bytes_left(vec a, vec b, uint32_t count)
{
    uint32_t bits = (count & 3) * 8;
    return a << bits | b >> 1 >> (31 - bits);
}

/* Bits 6 and 5 of the count choose which of two neighbouring words, each shifted right by its low five bits, land in
 * the result. Those words are, from the top: a's sign, a, the window onto `under`, and zero. */
ALWAYS_INLINE struct vec_pair vec_shift_right_into(vec under, vec a, vec counts)
{
    vec shift = counts & 31, window = vec_ones() >> shift;
    vec top = shr_each_i32(a, shift), middle = a << 1 << (31 - shift) | (under & window), bottom = under & ~window;
    mask32 leftward = overlap_i32(counts, splat_i32(64)), next_word = overlap_i32(counts, splat_i32(32));
    vec lo = select_i32(leftward, select_i32(next_word, bottom, vec_zero()), select_i32(next_word, top, middle));
    vec hi = select_i32(leftward, select_i32(next_word, middle, bottom), select_i32(next_word, shr_i32(a, 31), top));
    return (struct vec_pair){lo, hi};
}

ALWAYS_INLINE vec vec_narrow(enum element from, enum element to, vec odd, vec even)
{
    vec lane = lane_numbers(0) & 3;
    vec order = lane * 0x02020202 + (element_bits(to) == 8 ? 0x09010800 : 0x09080100);
    return shuffle_bytes(pack_blocks(from, to, even, odd), order);
}

/* To round, the highest dropped bit is added after the shift, where it cannot overflow. */
ALWAYS_INLINE vec rounded_high_half(enum element type, vec a)
{
    vec doubled = right_by_one_count(type, a, element_bits(type) / 2 - 1);
    return vec_sub(type, doubled, right_by_one_count(type, doubled, 1));
}
ALWAYS_INLINE vec divide_by(enum element type, vec a, vec counts, enum dropped_bits dropped)
{
    vec last_dropped = right_by(type, vec_add(type, a, a), counts) & vec_splat_element(type, dropped == ROUND);
    return vec_add(type, right_by(type, a, counts), last_dropped);
}

ALWAYS_INLINE vec vec_narrow_high(enum element from, enum element to, vec odd, vec even)
{
    return vec_narrow(from, to, rounded_high_half(from, odd), rounded_high_half(from, even));
}

/* By less than half the size, so that a value too large to take the rounding would saturate anyway. */
ALWAYS_INLINE vec quotient_to_narrow(enum element type, vec a, int count, enum dropped_bits dropped)
{
    vec half = vec_splat_element(type, 1u << count >> 1),
        largest = element_is_signed(type) ? ~sign_bits(type) : vec_ones();
    if (dropped == ROUND)
        a = element_bits(type) == 16 ? vec_add_sat(type, a, half) : vec_min(type, a, largest - half) + half;
    return right_by_one_count(type, a, count);
}

ALWAYS_INLINE vec vec_narrow_shift(enum element from, enum element to, vec odd, vec even, uint32_t count,
                                   enum dropped_bits dropped)
{
    count &= element_bits(to) - 1;
    return vec_narrow(from, to, quotient_to_narrow(from, odd, count, dropped),
                      quotient_to_narrow(from, even, count, dropped));
}

ALWAYS_INLINE vec vec_narrow_shift_each(enum element from, enum element to, struct vec_pair a, vec counts,
                                        enum dropped_bits dropped)
{
    struct vec_pair shifts = vec_widen(unsigned_element(to), count_bits(to, counts));
    return vec_narrow(from, to, divide_by(from, a.hi, shifts.hi, dropped), divide_by(from, a.lo, shifts.lo, dropped));
}

ALWAYS_INLINE vec vec_narrow_shift_wrapping(vec odd, vec even, uint32_t count)
{
    return join_i16(even >> (count & 15), odd >> (count & 15));
}
