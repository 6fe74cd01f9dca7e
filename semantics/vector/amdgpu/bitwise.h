/* Moves, logic, shifts, bit fields and bit counts. */
#pragma once

#include "semantics/host/host.h"

/* All ones if that bit of the table is set. */
ALWAYS_INLINE vec truth_of(unsigned table, int row) { return splat_i32(-(table >> row & 1)); }

/* The function of b and c in the table's low four bits. */
ALWAYS_INLINE vec logic2(vec b, vec c, unsigned table)
{
    return select_bits(b, select_bits(c, truth_of(table, 3), truth_of(table, 2)),
                       select_bits(c, truth_of(table, 1), truth_of(table, 0)));
}

ALWAYS_INLINE vec vec_move_b32(vec a) { return a; }
ALWAYS_INLINE vec vec_choose_b32(vec a, vec b, mask32 second) { return select_i32(second, b, a); }
ALWAYS_INLINE vec vec_not_b32(vec a) { return ~a; }
ALWAYS_INLINE vec vec_and_b32(vec a, vec b) { return a & b; }
ALWAYS_INLINE vec vec_or_b32(vec a, vec b) { return a | b; }
ALWAYS_INLINE vec vec_xor_b32(vec a, vec b) { return a ^ b; }
ALWAYS_INLINE vec vec_logic3_b32(vec a, vec b, vec c, unsigned table)
{
    return select_bits(a, logic2(b, c, table >> 4), logic2(b, c, table));
}
ALWAYS_INLINE vec vec_shift_left_b32(vec count, vec a) { return shl_each_i32(a, count & splat_i32(31)); }
ALWAYS_INLINE vec vec_shift_right_u32(vec count, vec a) { return shr_each_u32(a, count & splat_i32(31)); }
ALWAYS_INLINE vec vec_shift_right_i32(vec count, vec a) { return shr_each_i32(a, count & splat_i32(31)); }

ALWAYS_INLINE vec vec_move_b16(vec a) { return a; }
ALWAYS_INLINE vec vec_choose_b16(vec a, vec b, mask32 second) { return select_i32(second, b, a); }
ALWAYS_INLINE vec vec_not_b16(vec a) { return ~a; }
ALWAYS_INLINE vec vec_and_b16(vec a, vec b) { return a & b; }
ALWAYS_INLINE vec vec_or_b16(vec a, vec b) { return a | b; }
ALWAYS_INLINE vec vec_xor_b16(vec a, vec b) { return a ^ b; }
ALWAYS_INLINE vec vec_logic3_b16(vec a, vec b, vec c, unsigned table) { return vec_logic3_b32(a, b, c, table); }
ALWAYS_INLINE vec vec_shift_left_b16(vec count, vec a) { return shl_each_i16(a, count & splat_i16(15)); }
ALWAYS_INLINE vec vec_shift_right_u16(vec count, vec a) { return shr_each_u16(a, count & splat_i16(15)); }
ALWAYS_INLINE vec vec_shift_right_i16(vec count, vec a) { return shr_each_i16(a, count & splat_i16(15)); }

ALWAYS_INLINE vec vec_xnor_b32(vec a, vec b) { return a ^ ~b; }
ALWAYS_INLINE vec vec_or3_b32(vec a, vec b, vec c) { return a | b | c; }
ALWAYS_INLINE vec vec_xor3_b32(vec a, vec b, vec c) { return a ^ b ^ c; }
ALWAYS_INLINE vec vec_and_or_b32(vec a, vec b, vec c) { return (a & b) | c; }
ALWAYS_INLINE vec vec_shift_or_b32(vec a, vec count, vec c) { return vec_shift_left_b32(count, a) | c; }
ALWAYS_INLINE vec vec_merge_b32(vec chosen, vec a, vec b) { return select_bits(chosen, a, b); }

ALWAYS_INLINE vec low_ones(vec width) { return ~vec_shift_left_b32(width, splat_i32(UINT32_MAX)); }

ALWAYS_INLINE vec vec_field_mask_b32(vec width, vec offset) { return vec_shift_left_b32(offset, low_ones(width)); }
ALWAYS_INLINE vec vec_extract_u32(vec a, vec offset, vec width)
{
    return vec_shift_right_u32(offset, a) & low_ones(width);
}
ALWAYS_INLINE vec vec_extract_i32(vec a, vec offset, vec width)
{
    vec ones = low_ones(width), sign = ones ^ ones >> 1;
    return ((vec_shift_right_i32(offset, a) & ones) ^ sign) - sign;
}

ALWAYS_INLINE vec vec_align_bits_b32(vec high, vec low, vec count)
{
    return vec_shift_right_u32(count, low) | vec_shift_left_b32(~count, high + high);
}
ALWAYS_INLINE vec vec_align_bytes_b32(vec high, vec low, vec count)
{
    return vec_align_bits_b32(high, low, count << 3);
}

/* Exchanges each group of `width` bits that `lower` marks with the group above it. */
ALWAYS_INLINE vec swap_groups(vec a, int width, uint32_t lower)
{
    return select_bits(splat_i32(lower), a >> width, a << width);
}
ALWAYS_INLINE vec vec_reverse_b32(vec a)
{
    a = swap_groups(swap_groups(a, 16, 0x0000ffff), 8, 0x00ff00ff);
    return swap_groups(swap_groups(swap_groups(a, 4, 0x0f0f0f0f), 2, 0x33333333), 1, 0x55555555);
}

ALWAYS_INLINE vec vec_count_ones_b32(vec a, vec addend)
{
    vec pairs = a - (a >> 1 & 0x55555555), nibbles = (pairs & 0x33333333) + (pairs >> 2 & 0x33333333);
    return (((nibbles + (nibbles >> 4)) & 0x0f0f0f0f) * 0x01010101 >> 24) + addend;
}

ALWAYS_INLINE vec vec_first_one_from_top(vec a) { return leading_zeros_i32(a) | vec_of_mask32(eq_i32(a, (vec){0})); }
ALWAYS_INLINE vec vec_first_one_from_bottom(vec a) { return 31 - leading_zeros_i32(a & -a); }
ALWAYS_INLINE vec vec_first_unlike_sign(vec a) { return vec_first_one_from_top(a ^ shr_i32(a, 31)); }

ALWAYS_INLINE vec vec_next_random(vec a)
{
    enum { TAPS = 197 };
    return (a + a) ^ (shr_i32(a, 31) & TAPS);
}
