/* Integer arithmetic on 16 and 32 bits. A name with `saturate` is what `clamp` makes of the one without. */
#pragma once

#include "semantics/bits.h"

static inline int64_t limit_to(int64_t value, int64_t least, int64_t most)
{
    return value < least ? least : value > most ? most : value;
}

/* How each type reads its bits, and the nearest value that it holds. */
#define INTEGER_TYPE(T, type, bits, least, most)                   \
    static inline int64_t value_of_##T(bits a) { return (type)a; } \
    static inline bits nearest_##T(int64_t value) { return (bits)limit_to(value, least, most); }

INTEGER_TYPE(u8, uint8_t, uint8_t, 0, UINT8_MAX)
INTEGER_TYPE(i8, int8_t, uint8_t, INT8_MIN, INT8_MAX)
INTEGER_TYPE(u16, uint16_t, uint16_t, 0, UINT16_MAX)
INTEGER_TYPE(i16, int16_t, uint16_t, INT16_MIN, INT16_MAX)
INTEGER_TYPE(u32, uint32_t, uint32_t, 0, UINT32_MAX)
INTEGER_TYPE(i32, int32_t, uint32_t, INT32_MIN, INT32_MAX)

static inline int64_t value_of_u24(uint32_t a) { return (int64_t)bit_field(a, 0, 24); }
static inline int64_t value_of_i24(uint32_t a) { return sign_extend(a, 24); }

/* DEFINE(name, T, bits, ...) for each type. */
#define FOR_INTEGERS(DEFINE, u16_name, i16_name, u32_name, i32_name, ...) \
    DEFINE(u16_name, u16, uint16_t, ##__VA_ARGS__)                        \
    DEFINE(i16_name, i16, uint16_t, ##__VA_ARGS__)                        \
    DEFINE(u32_name, u32, uint32_t, ##__VA_ARGS__)                        \
    DEFINE(i32_name, i32, uint32_t, ##__VA_ARGS__)

#define SATURATING(name, T, bits, operator) \
    static inline bits name(bits a, bits b) { return nearest_##T(value_of_##T(a) operator value_of_##T(b)); }
#define CHOOSING(name, T, bits, operator) \
    static inline bits name(bits a, bits b) { return value_of_##T(a) operator value_of_##T(b) ? a : b; }
#define NESTED(name, T, bits, first, second) \
    static inline bits name(bits a, bits b, bits c) { return ref_##second##_##T(ref_##first##_##T(a, b), c); }
#define MEDIAN(name, T, bits)                                                     \
    static inline bits name(bits a, bits b, bits c)                               \
    {                                                                             \
        return (bits)(a + b + c - ref_min3_##T(a, b, c) - ref_max3_##T(a, b, c)); \
    }

FOR_INTEGERS(SATURATING, ref_add_saturate_u16, ref_add_saturate_i16, ref_add_saturate_u32, ref_add_saturate_i32, +)
FOR_INTEGERS(SATURATING, ref_sub_saturate_u16, ref_sub_saturate_i16, ref_sub_saturate_u32, ref_sub_saturate_i32, -)
FOR_INTEGERS(CHOOSING, ref_min_u16, ref_min_i16, ref_min_u32, ref_min_i32, <)
FOR_INTEGERS(CHOOSING, ref_max_u16, ref_max_i16, ref_max_u32, ref_max_i32, >)
FOR_INTEGERS(NESTED, ref_min3_u16, ref_min3_i16, ref_min3_u32, ref_min3_i32, min, min)
FOR_INTEGERS(NESTED, ref_max3_u16, ref_max3_i16, ref_max3_u32, ref_max3_i32, max, max)
FOR_INTEGERS(NESTED, ref_min_max_u16, ref_min_max_i16, ref_min_max_u32, ref_min_max_i32, min, max)
FOR_INTEGERS(NESTED, ref_max_min_u16, ref_max_min_i16, ref_max_min_u32, ref_max_min_i32, max, min)
FOR_INTEGERS(NESTED, ref_add_min_u16, ref_add_min_i16, ref_add_min_u32, ref_add_min_i32, add_saturate, min)
FOR_INTEGERS(NESTED, ref_add_max_u16, ref_add_max_i16, ref_add_max_u32, ref_add_max_i32, add_saturate, max)
FOR_INTEGERS(MEDIAN, ref_median_u16, ref_median_i16, ref_median_u32, ref_median_i32)

static inline uint32_t ref_add_u32(uint32_t a, uint32_t b) { return a + b; }
static inline uint32_t ref_sub_u32(uint32_t a, uint32_t b) { return a - b; }
static inline uint32_t ref_add3_u32(uint32_t a, uint32_t b, uint32_t c) { return a + b + c; }
static inline uint32_t ref_xor_add_u32(uint32_t a, uint32_t b, uint32_t c) { return (a ^ b) + c; }
static inline uint32_t ref_shift_add_u32(uint32_t a, uint32_t count, uint32_t c) { return (a << count % 32) + c; }
static inline uint32_t ref_add_shift_u32(uint32_t a, uint32_t b, uint32_t count) { return (a + b) << count % 32; }

static inline uint32_t ref_mul_u32(uint32_t a, uint32_t b) { return a * b; }
static inline uint32_t ref_mad_u32(uint32_t a, uint32_t b, uint32_t c) { return a * b + c; }
static inline uint32_t ref_mul_high_u32(uint32_t a, uint32_t b) { return (uint32_t)((uint64_t)a * b >> 32); }
static inline uint32_t ref_mul_high_i32(uint32_t a, uint32_t b)
{
    return (uint32_t)(value_of_i32(a) * value_of_i32(b) >> 32);
}

/* Narrow factors of type T, with an addend and a result of type R. */
#define MULTIPLY_ADD(wrapping, saturating, R, T, result_bits, factor_bits)            \
    static inline result_bits wrapping(factor_bits a, factor_bits b, result_bits c)   \
    {                                                                                 \
        return (result_bits)(value_of_##T(a) * value_of_##T(b) + c);                  \
    }                                                                                 \
    static inline result_bits saturating(factor_bits a, factor_bits b, result_bits c) \
    {                                                                                 \
        return nearest_##R(value_of_##T(a) * value_of_##T(b) + value_of_##R(c));      \
    }

MULTIPLY_ADD(ref_mad_u32_u24, ref_mad_saturate_u32_u24, u32, u24, uint32_t, uint32_t)
MULTIPLY_ADD(ref_mad_i32_i24, ref_mad_saturate_i32_i24, i32, i24, uint32_t, uint32_t)
MULTIPLY_ADD(ref_mad_u32_u16, ref_mad_saturate_u32_u16, u32, u16, uint32_t, uint16_t)
MULTIPLY_ADD(ref_mad_i32_i16, ref_mad_saturate_i32_i16, i32, i16, uint32_t, uint16_t)
MULTIPLY_ADD(ref_mad_u16_u16, ref_mad_saturate_u16_u16, u16, u16, uint16_t, uint16_t)
MULTIPLY_ADD(ref_mad_i16_i16, ref_mad_saturate_i16_i16, i16, i16, uint16_t, uint16_t)

#define MULTIPLY_24(wrapping, saturating, high, R, T)                                                         \
    static inline uint32_t wrapping(uint32_t a, uint32_t b) { return ref_mad_##R##_##T(a, b, 0); }            \
    static inline uint32_t saturating(uint32_t a, uint32_t b) { return ref_mad_saturate_##R##_##T(a, b, 0); } \
    static inline uint32_t high(uint32_t a, uint32_t b) { return (uint32_t)(value_of_##T(a) * value_of_##T(b) >> 32); }

MULTIPLY_24(ref_mul_u24, ref_mul_saturate_u24, ref_mul_high_u24, u32, u24)
MULTIPLY_24(ref_mul_i24, ref_mul_saturate_i24, ref_mul_high_i24, i32, i24)

static inline uint16_t ref_add_u16(uint16_t a, uint16_t b) { return a + b; }
static inline uint16_t ref_sub_u16(uint16_t a, uint16_t b) { return a - b; }
static inline uint16_t ref_mul_u16(uint16_t a, uint16_t b) { return ref_mad_u16_u16(a, b, 0); }

static inline uint32_t ref_extend_u16(uint16_t a) { return a; }
static inline uint32_t ref_extend_i16(uint16_t a) { return (uint32_t)value_of_i16(a); }

/* Carries. A borrow counts as a carry. */

static inline uint32_t ref_add_carry_u32(uint32_t a, uint32_t b, bool carry, bool *carry_out)
{
    uint64_t exact = (uint64_t)a + b + carry;
    *carry_out = exact > UINT32_MAX;
    return (uint32_t)exact;
}
static inline uint32_t ref_sub_carry_u32(uint32_t a, uint32_t b, bool carry, bool *carry_out)
{
    int64_t exact = (int64_t)a - b - carry;
    *carry_out = exact < 0;
    return (uint32_t)exact;
}

static inline uint32_t ref_add_carry_saturate_u32(uint32_t a, uint32_t b, bool carry, bool *carry_out)
{
    uint32_t wrapped = ref_add_carry_u32(a, b, carry, carry_out);
    return *carry_out ? UINT32_MAX : wrapped;
}
static inline uint32_t ref_add_carry_out_u32(uint32_t a, uint32_t b, bool *carry_out)
{
    return ref_add_carry_u32(a, b, false, carry_out);
}
static inline uint32_t ref_add_carry_out_saturate_u32(uint32_t a, uint32_t b, bool *carry_out)
{
    return ref_add_carry_saturate_u32(a, b, false, carry_out);
}

static inline uint32_t ref_sub_carry_saturate_u32(uint32_t a, uint32_t b, bool carry, bool *carry_out)
{
    uint32_t wrapped = ref_sub_carry_u32(a, b, carry, carry_out);
    return *carry_out ? 0 : wrapped;
}
static inline uint32_t ref_sub_carry_out_u32(uint32_t a, uint32_t b, bool *carry_out)
{
    return ref_sub_carry_u32(a, b, false, carry_out);
}
static inline uint32_t ref_sub_carry_out_saturate_u32(uint32_t a, uint32_t b, bool *carry_out)
{
    return ref_sub_carry_saturate_u32(a, b, false, carry_out);
}
