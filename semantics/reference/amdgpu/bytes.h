/* Operations on the small integers packed in a lane: permutes, absolute differences, dot products and packs. */
#pragma once

#include "semantics/reference/amdgpu/integer.h"

static inline int64_t packed_element(uint64_t packed, unsigned index, unsigned width, bool is_signed)
{
    uint64_t bits = bit_field(packed, index * width, width);
    return is_signed ? sign_extend(bits, width) : (int64_t)bits;
}

/* A selector names a byte of {high, low}, from 8 the sign of one of its halfwords, at 12 zero, and beyond that ones. */
static inline uint32_t ref_permute_bytes(uint32_t high, uint32_t low, uint32_t selectors)
{
    enum { FIRST_SIGN = 8, ZERO = 12 };
    uint64_t both = (uint64_t)high << 32 | low;
    uint32_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        unsigned selector = (unsigned)bit_field(selectors, 8 * i, 8);
        uint32_t byte = selector == ZERO ? 0 : 0xff;
        if (selector < FIRST_SIGN)
            byte = (uint32_t)packed_element(both, selector, 8, false);
        else if (selector < ZERO)
            byte = packed_element(both, selector - FIRST_SIGN, 16, true) < 0 ? 0xff : 0;
        result |= byte << 8 * i;
    }
    return result;
}

/* Bit 0 of each byte of `round_up` says which way that mean rounds. */
static inline uint32_t ref_average_bytes(uint32_t a, uint32_t b, uint32_t round_up)
{
    uint32_t result = 0;
    for (unsigned low = 0; low < 32; low += 8)
        result |= (uint32_t)((bit_field(a, low, 8) + bit_field(b, low, 8) + bit_field(round_up, low, 1)) / 2) << low;
    return result;
}

/* A masked sum leaves out the elements where `b` is zero. */
static inline int64_t sum_of_differences(uint32_t a, uint32_t b, unsigned width, bool masked)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < 32 / width; i++) {
        int64_t x = packed_element(a, i, width, false), y = packed_element(b, i, width, false);
        if (y != 0 || !masked)
            sum += x > y ? x - y : y - x;
    }
    return sum;
}

#define SUM_OF_DIFFERENCES(wrapping, saturating, width, masked, shift)                \
    static inline uint32_t wrapping(uint32_t a, uint32_t b, uint32_t c)               \
    {                                                                                 \
        return (uint32_t)((sum_of_differences(a, b, width, masked) << (shift)) + c);  \
    }                                                                                 \
    static inline uint32_t saturating(uint32_t a, uint32_t b, uint32_t c)             \
    {                                                                                 \
        return nearest_u32((sum_of_differences(a, b, width, masked) << (shift)) + c); \
    }

SUM_OF_DIFFERENCES(ref_sad_u8, ref_sad_u8_saturate, 8, false, 0)
SUM_OF_DIFFERENCES(ref_sad_high_u8, ref_sad_high_u8_saturate, 8, false, 16)
SUM_OF_DIFFERENCES(ref_masked_sad_u8, ref_masked_sad_u8_saturate, 8, true, 0)
SUM_OF_DIFFERENCES(ref_sad_u16, ref_sad_u16_saturate, 16, false, 0)
SUM_OF_DIFFERENCES(ref_sad_u32, ref_sad_u32_saturate, 32, false, 0)

/* `pattern` against four windows of `row` a byte apart, each sum added to 16 bits of `sums`. */
static inline uint64_t sliding_sums(uint64_t row, uint32_t pattern, uint64_t sums, bool masked, bool saturate)
{
    uint64_t result = 0;
    for (unsigned i = 0; i < 4; i++) {
        int64_t sum =
            sum_of_differences((uint32_t)(row >> 8 * i), pattern, 8, masked) + packed_element(sums, i, 16, false);
        result |= (uint64_t)(saturate ? nearest_u16(sum) : (uint16_t)sum) << 16 * i;
    }
    return result;
}

#define SLIDING_SUMS(name, masked, saturate)                                   \
    static inline uint64_t name(uint64_t row, uint32_t pattern, uint64_t sums) \
    {                                                                          \
        return sliding_sums(row, pattern, sums, masked, saturate);             \
    }

SLIDING_SUMS(ref_sliding_sad, false, false)
SLIDING_SUMS(ref_sliding_sad_saturate, false, true)
SLIDING_SUMS(ref_sliding_masked_sad, true, false)
SLIDING_SUMS(ref_sliding_masked_sad_saturate, true, true)

/* Bits 0 and 1 of `signedness` make the elements of `a` and `b` signed. */
static inline int64_t sum_of_products(uint32_t a, uint32_t b, unsigned width, unsigned signedness)
{
    int64_t sum = 0;
    for (unsigned i = 0; i < 32 / width; i++)
        sum += packed_element(a, i, width, signedness & 1) * packed_element(b, i, width, signedness & 2);
    return sum;
}

#define INTEGER_DOTS(i32, saturate_i32, u32, saturate_u32, width)                                \
    static inline uint32_t i32(uint32_t a, uint32_t b, uint32_t c, unsigned signedness)          \
    {                                                                                            \
        return (uint32_t)(sum_of_products(a, b, width, signedness) + c);                         \
    }                                                                                            \
    static inline uint32_t saturate_i32(uint32_t a, uint32_t b, uint32_t c, unsigned signedness) \
    {                                                                                            \
        return nearest_i32(sum_of_products(a, b, width, signedness) + value_of_i32(c));          \
    }                                                                                            \
    static inline uint32_t u32(uint32_t a, uint32_t b, uint32_t c) { return i32(a, b, c, 0); }   \
    static inline uint32_t saturate_u32(uint32_t a, uint32_t b, uint32_t c)                      \
    {                                                                                            \
        return nearest_u32(sum_of_products(a, b, width, 0) + c);                                 \
    }

INTEGER_DOTS(ref_dot2_i32, ref_dot2_saturate_i32, ref_dot2_u32, ref_dot2_saturate_u32, 16)
INTEGER_DOTS(ref_dot4_i32, ref_dot4_saturate_i32, ref_dot4_u32, ref_dot4_saturate_u32, 8)
INTEGER_DOTS(ref_dot8_i32, ref_dot8_saturate_i32, ref_dot8_u32, ref_dot8_saturate_u32, 4)

#define SIGNED_DOT(name, of_any_signedness) \
    static inline uint32_t name(uint32_t a, uint32_t b, uint32_t c) { return of_any_signedness(a, b, c, 3); }

SIGNED_DOT(ref_dot2_signed, ref_dot2_i32)
SIGNED_DOT(ref_dot4_signed, ref_dot4_i32)
SIGNED_DOT(ref_dot8_signed, ref_dot8_i32)
SIGNED_DOT(ref_dot2_saturate_signed, ref_dot2_saturate_i32)
SIGNED_DOT(ref_dot4_saturate_signed, ref_dot4_saturate_i32)
SIGNED_DOT(ref_dot8_saturate_signed, ref_dot8_saturate_i32)

/* Every pack saturates. */

static inline uint32_t ref_pack_u16_u32(uint32_t a, uint32_t b)
{
    return nearest_u16(a) | (uint32_t)nearest_u16(b) << 16;
}
static inline uint32_t ref_pack_i16_i32(uint32_t a, uint32_t b)
{
    return nearest_i16(value_of_i32(a)) | (uint32_t)nearest_i16(value_of_i32(b)) << 16;
}
static inline uint16_t ref_pack_u8_i16(uint32_t a)
{
    return nearest_u8(packed_element(a, 0, 16, true)) | nearest_u8(packed_element(a, 1, 16, true)) << 8;
}

/* Bit 3 of op_sel picks the half that gets the two bytes. The other half stays. */
#define SHIFT_AND_PACK(name, T)                                                                                        \
    static inline uint32_t name(uint32_t a, uint32_t b, uint32_t count, uint32_t old, unsigned op_sel)                 \
    {                                                                                                                  \
        uint32_t bytes = nearest_##T(value_of_i32(a) >> count % 32) | nearest_##T(value_of_i32(b) >> count % 32) << 8; \
        return op_sel & 8 ? bytes << 16 | (uint16_t)old : old >> 16 << 16 | bytes;                                     \
    }

SHIFT_AND_PACK(ref_shift_pack_u8_i32, u8)
SHIFT_AND_PACK(ref_shift_pack_i8_i32, i8)

static inline uint16_t pack_nibbles(uint32_t bytes, int64_t least, int64_t most)
{
    uint16_t result = 0;
    for (unsigned i = 0; i < 4; i++)
        result |= (limit_to(packed_element(bytes, i, 8, least < 0), least, most) & 15) << 4 * i;
    return result;
}
static inline uint16_t ref_pack_u4_u8(uint32_t a) { return pack_nibbles(a, 0, 15); }
static inline uint16_t ref_pack_i4_i8(uint32_t a) { return pack_nibbles(a, -8, 7); }
