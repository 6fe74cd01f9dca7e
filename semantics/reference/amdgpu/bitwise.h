/* Moves, logic, shifts, bit fields and bit counts. A shift takes its count first, and only the count's low bits. */
#pragma once

#include "semantics/bits.h"

static inline uint16_t ref_move_b16(uint16_t a) { return a; }
static inline uint16_t ref_choose_b16(uint16_t a, uint16_t b, bool second) { return second ? b : a; }
static inline uint16_t ref_not_b16(uint16_t a) { return ~a; }
static inline uint16_t ref_and_b16(uint16_t a, uint16_t b) { return a & b; }
static inline uint16_t ref_or_b16(uint16_t a, uint16_t b) { return a | b; }
static inline uint16_t ref_xor_b16(uint16_t a, uint16_t b) { return a ^ b; }
static inline uint16_t ref_shift_left_b16(uint16_t count, uint16_t a) { return a << count % 16; }
static inline uint16_t ref_shift_right_u16(uint16_t count, uint16_t a) { return a >> count % 16; }
static inline uint16_t ref_shift_right_i16(uint16_t count, uint16_t a) { return (uint16_t)((int16_t)a >> count % 16); }

static inline uint32_t ref_move_b32(uint32_t a) { return a; }
static inline uint32_t ref_choose_b32(uint32_t a, uint32_t b, bool second) { return second ? b : a; }
static inline uint32_t ref_not_b32(uint32_t a) { return ~a; }
static inline uint32_t ref_and_b32(uint32_t a, uint32_t b) { return a & b; }
static inline uint32_t ref_or_b32(uint32_t a, uint32_t b) { return a | b; }
static inline uint32_t ref_xor_b32(uint32_t a, uint32_t b) { return a ^ b; }
static inline uint32_t ref_shift_left_b32(uint32_t count, uint32_t a) { return a << count % 32; }
static inline uint32_t ref_shift_right_u32(uint32_t count, uint32_t a) { return a >> count % 32; }
static inline uint32_t ref_shift_right_i32(uint32_t count, uint32_t a) { return (uint32_t)((int32_t)a >> count % 32); }

static inline uint32_t ref_xnor_b32(uint32_t a, uint32_t b) { return ~(a ^ b); }
static inline uint32_t ref_or3_b32(uint32_t a, uint32_t b, uint32_t c) { return a | b | c; }
static inline uint32_t ref_xor3_b32(uint32_t a, uint32_t b, uint32_t c) { return a ^ b ^ c; }
static inline uint32_t ref_and_or_b32(uint32_t a, uint32_t b, uint32_t c) { return (a & b) | c; }
static inline uint32_t ref_shift_or_b32(uint32_t a, uint32_t count, uint32_t c) { return a << count % 32 | c; }
static inline uint32_t ref_merge_b32(uint32_t chosen, uint32_t a, uint32_t b) { return (chosen & a) | (~chosen & b); }

/* Each bit of the result is bit 4a + 2b + c of the table. */
static inline uint32_t ref_logic3_b32(uint32_t a, uint32_t b, uint32_t c, unsigned table)
{
    uint32_t result = 0;
    for (unsigned row = 0; row < 8; row++)
        if (table >> row & 1)
            result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
    return result;
}
static inline uint16_t ref_logic3_b16(uint16_t a, uint16_t b, uint16_t c, unsigned table)
{
    return (uint16_t)ref_logic3_b32(a, b, c, table);
}

static inline uint32_t ref_field_mask_b32(uint32_t width, uint32_t offset)
{
    return ((1u << width % 32) - 1) << offset % 32;
}
static inline uint32_t ref_extract_u32(uint32_t a, uint32_t offset, uint32_t width)
{
    return width % 32 ? (uint32_t)bit_field(a, offset % 32, width % 32) : 0;
}
/* A field that reaches past bit 31 finds the sign there. */
static inline uint32_t ref_extract_i32(uint32_t a, uint32_t offset, uint32_t width)
{
    return width % 32 ? (uint32_t)sign_extend(ref_shift_right_i32(offset, a), width % 32) : 0;
}

static inline uint32_t ref_align_bits_b32(uint32_t high, uint32_t low, uint32_t count)
{
    return (uint32_t)(((uint64_t)high << 32 | low) >> count % 32);
}
static inline uint32_t ref_align_bytes_b32(uint32_t high, uint32_t low, uint32_t count)
{
    return ref_align_bits_b32(high, low, count % 4 * 8);
}

static inline uint32_t ref_reverse_b32(uint32_t a)
{
    uint32_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result = result << 1 | (a >> bit & 1);
    return result;
}

static inline uint32_t ref_count_ones_b32(uint32_t a, uint32_t addend)
{
    return (uint32_t)__builtin_popcount(a) + addend;
}

/* These give -1 if there is no such bit. */
static inline uint32_t ref_first_one_from_top(uint32_t a) { return a ? (uint32_t)__builtin_clz(a) : UINT32_MAX; }
static inline uint32_t ref_first_one_from_bottom(uint32_t a) { return a ? (uint32_t)__builtin_ctz(a) : UINT32_MAX; }
static inline uint32_t ref_first_unlike_sign(uint32_t a) { return ref_first_one_from_top(a >> 31 ? ~a : a); }

/* One step of the shift register that also seeds stochastic rounding. */
static inline uint32_t ref_next_random(uint32_t a)
{
    enum { TAPS = 197 };
    return a >> 31 ? a << 1 ^ TAPS : a << 1;
}
