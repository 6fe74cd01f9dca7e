#pragma once

#include "semantics/host/x86/integer.h"

/* AVX2 has separate counts only for 32-bit elements and wider. */
ALWAYS_INLINE vec shl_each_i16(vec a, vec counts)
{
    return even_u16(a << even_u16(counts)) | (a & 0xffff0000) << odd_u16(counts);
}
ALWAYS_INLINE vec shr_each_u16(vec a, vec counts)
{
    return even_u16(a) >> even_u16(counts) | (a >> odd_u16(counts) & 0xffff0000);
}
ALWAYS_INLINE vec shr_each_i16(vec a, vec counts)
{
    return even_u16(shr_each_i32(even_i16(a), even_u16(counts))) | (shr_each_i32(a, odd_u16(counts)) & 0xffff0000);
}

/* Read from a float's exponent. It converts exactly, so the rounding mode cannot matter. */
ALWAYS_INLINE vec short_leading_zeros_i32(vec a)
{
    enum { BIAS = 127 };
    return min_u32(BIAS + 31 - (f32_from_i32(a) >> 23), splat_i32(32));
}
ALWAYS_INLINE vec leading_zeros_i32(vec a)
{
    enum { BIAS = 127 };
    return min_u32(BIAS + 15 - (f32_from_i32(odd_u16(a)) >> 23), short_leading_zeros_i32(even_u16(a)));
}

ALWAYS_INLINE vec dot2_sat_i16(vec acc, vec a, vec b) { return dot2_sat_i16_by_madd(acc, a, b); }
ALWAYS_INLINE vec dot4_u8_i8(vec acc, vec a, vec b) { return dot4_u8_i8_by_halves(acc, a, b); }
ALWAYS_INLINE vec dot4_u8_u8(vec acc, vec a, vec b)
{
    return acc + madd_i16(even_u8(a), even_u8(b)) + madd_i16(odd_u8(a), odd_u8(b));
}
ALWAYS_INLINE vec dot4_i8_i8(vec acc, vec a, vec b)
{
    return acc + madd_i16(even_i8(a), even_i8(b)) + madd_i16(odd_i8(a), odd_i8(b));
}
