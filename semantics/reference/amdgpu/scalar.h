/* The scalar operations that no vector instruction shares. A flag is SCC. */
#pragma once

#include "semantics/bits.h"

static inline uint32_t ref_add_overflow_i32(uint32_t a, uint32_t b, bool *overflow)
{
    int64_t exact = (int64_t)(int32_t)a + (int32_t)b;
    *overflow = exact < INT32_MIN || exact > INT32_MAX;
    return (uint32_t)exact;
}

static inline uint32_t ref_sub_overflow_i32(uint32_t a, uint32_t b, bool *overflow)
{
    int64_t exact = (int64_t)(int32_t)a - (int32_t)b;
    *overflow = exact < INT32_MIN || exact > INT32_MAX;
    return (uint32_t)exact;
}

#define SCALED_ADD(name, shift)                                         \
    static inline uint32_t name(uint32_t a, uint32_t b, bool *overflow) \
    {                                                                   \
        uint64_t exact = ((uint64_t)a << (shift)) + b;                  \
        *overflow = exact > UINT32_MAX;                                 \
        return (uint32_t)exact;                                         \
    }

SCALED_ADD(ref_add_shifted1_u32, 1)
SCALED_ADD(ref_add_shifted2_u32, 2)
SCALED_ADD(ref_add_shifted3_u32, 3)
SCALED_ADD(ref_add_shifted4_u32, 4)

static inline uint32_t ref_absolute_i32(uint32_t a) { return (int32_t)a < 0 ? -a : a; }
/* The difference wraps first. */
static inline uint32_t ref_absolute_difference_i32(uint32_t a, uint32_t b) { return ref_absolute_i32(a - b); }

/* The flag tells whether the first was chosen. */
#define PICKS(pick_min, pick_max, type)                                  \
    static inline uint32_t pick_min(uint32_t a, uint32_t b, bool *first) \
    {                                                                    \
        *first = (type)a < (type)b;                                      \
        return *first ? a : b;                                           \
    }                                                                    \
    static inline uint32_t pick_max(uint32_t a, uint32_t b, bool *first) \
    {                                                                    \
        *first = (type)a >= (type)b;                                     \
        return *first ? a : b;                                           \
    }

PICKS(ref_pick_min_i32, ref_pick_max_i32, int32_t)
PICKS(ref_pick_min_u32, ref_pick_max_u32, uint32_t)

static inline uint64_t ref_not_b64(uint64_t a) { return ~a; }
static inline uint64_t ref_and_b64(uint64_t a, uint64_t b) { return a & b; }
static inline uint64_t ref_or_b64(uint64_t a, uint64_t b) { return a | b; }
static inline uint64_t ref_xor_b64(uint64_t a, uint64_t b) { return a ^ b; }
static inline uint64_t ref_xnor_b64(uint64_t a, uint64_t b) { return ~(a ^ b); }
static inline uint64_t ref_choose_b64(uint64_t a, uint64_t b, bool second) { return second ? b : a; }

/* The control word of s_bfe has the offset at the bottom and the width from bit 16. A field stops at the top bit. */
static inline uint64_t scalar_field(uint64_t a, unsigned bits, uint32_t control, bool is_signed)
{
    unsigned offset = control % bits, width = (unsigned)bit_field(control, 16, 7);
    width = width < bits - offset ? width : bits - offset;
    if (width == 0)
        return 0;
    return is_signed ? (uint64_t)sign_extend(a >> offset, width) : bit_field(a, offset, width);
}

/* How many bits from the top are `bit`, or -1 if all are. */
static inline uint32_t scalar_run_from_top(uint64_t a, bool bit)
{
    for (uint32_t run = 0; run < 64; run++)
        if ((a >> (63 - run) & 1) != bit)
            return run;
    return UINT32_MAX;
}

static inline uint32_t ref_and_not_b32(uint32_t a, uint32_t b) { return a & ~b; }
static inline uint32_t ref_or_not_b32(uint32_t a, uint32_t b) { return a | ~b; }
static inline uint32_t ref_nand_b32(uint32_t a, uint32_t b) { return ~(a & b); }
static inline uint32_t ref_nor_b32(uint32_t a, uint32_t b) { return ~(a | b); }
static inline uint32_t ref_field_u32(uint32_t a, uint32_t field) { return (uint32_t)scalar_field(a, 32, field, false); }
static inline uint32_t ref_field_i32(uint32_t a, uint32_t field) { return (uint32_t)scalar_field(a, 32, field, true); }
static inline uint32_t ref_set_bit_b32(uint32_t a, uint32_t bit) { return a | UINT32_C(1) << bit % 32; }
static inline uint32_t ref_clear_bit_b32(uint32_t a, uint32_t bit) { return a & ~(UINT32_C(1) << bit % 32); }
static inline bool ref_bit_is_set_b32(uint32_t a, uint32_t bit) { return a >> bit % 32 & 1; }
static inline bool ref_bit_is_clear_b32(uint32_t a, uint32_t bit) { return !(a >> bit % 32 & 1); }
static inline uint32_t ref_ones_b32(uint32_t a) { return (uint32_t)__builtin_popcountll(a); }
static inline uint32_t ref_zeros_b32(uint32_t a) { return 32 - ref_ones_b32(a); }

static inline uint64_t ref_and_not_b64(uint64_t a, uint64_t b) { return a & ~b; }
static inline uint64_t ref_or_not_b64(uint64_t a, uint64_t b) { return a | ~b; }
static inline uint64_t ref_nand_b64(uint64_t a, uint64_t b) { return ~(a & b); }
static inline uint64_t ref_nor_b64(uint64_t a, uint64_t b) { return ~(a | b); }
static inline uint64_t ref_field_u64(uint64_t a, uint32_t field) { return scalar_field(a, 64, field, false); }
static inline uint64_t ref_field_i64(uint64_t a, uint32_t field) { return scalar_field(a, 64, field, true); }
static inline uint64_t ref_set_bit_b64(uint64_t a, uint32_t bit) { return a | UINT64_C(1) << bit % 64; }
static inline uint64_t ref_clear_bit_b64(uint64_t a, uint32_t bit) { return a & ~(UINT64_C(1) << bit % 64); }
static inline bool ref_bit_is_set_b64(uint64_t a, uint32_t bit) { return a >> bit % 64 & 1; }
static inline bool ref_bit_is_clear_b64(uint64_t a, uint32_t bit) { return !(a >> bit % 64 & 1); }
static inline uint32_t ref_ones_b64(uint64_t a) { return (uint32_t)__builtin_popcountll(a); }
static inline uint32_t ref_zeros_b64(uint64_t a) { return 64 - ref_ones_b64(a); }

/* One bit for each four, or all four, set if any of them is. */
static inline uint64_t ref_any_in_quads_b64(uint64_t a)
{
    uint64_t result = 0;
    for (unsigned quad = 0; quad < 16; quad++)
        result |= (uint64_t)(bit_field(a, 4 * quad, 4) != 0) << quad;
    return result;
}
static inline uint64_t ref_whole_quads_b64(uint64_t a)
{
    for (unsigned quad = 0; quad < 16; quad++)
        a |= (uint64_t)(bit_field(a, 4 * quad, 4) ? 0xf : 0) << 4 * quad;
    return a;
}
static inline uint32_t ref_any_in_quads_b32(uint32_t a) { return (uint32_t)ref_any_in_quads_b64(a); }
static inline uint32_t ref_whole_quads_b32(uint32_t a) { return (uint32_t)ref_whole_quads_b64(a); }

static inline uint64_t ref_field_mask_b64(uint32_t width, uint32_t offset)
{
    return ((UINT64_C(1) << width % 64) - 1) << offset % 64;
}
static inline uint32_t ref_first_one_from_top_b64(uint64_t a) { return scalar_run_from_top(a, false); }
static inline uint32_t ref_first_unlike_sign_b64(uint64_t a) { return scalar_run_from_top(a, a >> 63); }
static inline uint32_t ref_first_one_from_bottom_b64(uint64_t a)
{
    return a ? (uint32_t)__builtin_ctzll(a) : UINT32_MAX;
}

static inline uint32_t ref_first_zero_from_bottom_b64(uint64_t a) { return ref_first_one_from_bottom_b64(~a); }
static inline uint32_t ref_first_zero_from_bottom(uint32_t a) { return ref_first_one_from_bottom_b64(~a); }
static inline uint64_t ref_reverse_b64(uint64_t a)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < 64; bit++)
        result = result << 1 | (a >> bit & 1);
    return result;
}

static inline uint64_t ref_double_bits(uint32_t a)
{
    uint64_t result = 0;
    for (unsigned bit = 0; bit < 32; bit++)
        result |= (uint64_t)(a >> bit & 1) * 3 << 2 * bit;
    return result;
}

static inline uint32_t ref_extend_low_i8(uint32_t a) { return (uint32_t)sign_extend(a, 8); }
static inline uint32_t ref_extend_low_i16(uint32_t a) { return (uint32_t)sign_extend(a, 16); }

/* One half of each source; the first goes in the low half. */
static inline uint32_t ref_pack_low_low(uint32_t a, uint32_t b) { return (uint16_t)a | b << 16; }
static inline uint32_t ref_pack_low_high(uint32_t a, uint32_t b) { return ref_pack_low_low(a, b >> 16); }
static inline uint32_t ref_pack_high_low(uint32_t a, uint32_t b) { return ref_pack_low_low(a >> 16, b); }
static inline uint32_t ref_pack_high_high(uint32_t a, uint32_t b) { return ref_pack_low_low(a >> 16, b >> 16); }
