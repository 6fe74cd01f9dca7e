/* Integer primitives that AVX2 and AVX-512 spell alike. */
#pragma once

#include "semantics/host/x86/intrinsics.h"

/* Keeps the compiler from working on a broadcast value in scalar registers, and then moving each result across. */
ALWAYS_INLINE vec as_vector(vec a)
{
    __asm__("" : "+v"(a));
    return a;
}

X86_BINARY(add_sat_i8, adds_epi8, x86_int)
X86_BINARY(add_sat_u8, adds_epu8, x86_int)
X86_BINARY(add_sat_i16, adds_epi16, x86_int)
X86_BINARY(add_sat_u16, adds_epu16, x86_int)
X86_BINARY(sub_sat_i8, subs_epi8, x86_int)
X86_BINARY(sub_sat_u8, subs_epu8, x86_int)
X86_BINARY(sub_sat_i16, subs_epi16, x86_int)
X86_BINARY(sub_sat_u16, subs_epu16, x86_int)

X86_BINARY(min_i8, min_epi8, x86_int)
X86_BINARY(min_u8, min_epu8, x86_int)
X86_BINARY(min_i16, min_epi16, x86_int)
X86_BINARY(min_u16, min_epu16, x86_int)
X86_BINARY(min_i32, min_epi32, x86_int)
X86_BINARY(min_u32, min_epu32, x86_int)
X86_BINARY(max_i8, max_epi8, x86_int)
X86_BINARY(max_u8, max_epu8, x86_int)
X86_BINARY(max_i16, max_epi16, x86_int)
X86_BINARY(max_u16, max_epu16, x86_int)
X86_BINARY(max_i32, max_epi32, x86_int)
X86_BINARY(max_u32, max_epu32, x86_int)

/* The most negative value stays as it is. */
X86_UNARY(abs_i8, abs_epi8, x86_int)
X86_UNARY(abs_i16, abs_epi16, x86_int)
X86_UNARY(abs_i32, abs_epi32, x86_int)

/* As shr_each_i32, but by any count. */
X86_BINARY(shr_far_i32, srav_epi32, x86_int)

/* (a + b + 1) >> 1, without overflow. */
X86_BINARY(average_up_u8, avg_epu8, x86_int)
X86_BINARY(average_up_u16, avg_epu16, x86_int)

/* The high half of each product. */
X86_BINARY(mul_high_i16, mulhi_epi16, x86_int)
X86_BINARY(mul_high_u16, mulhi_epu16, x86_int)

/* The 64-bit products of the even 32-bit elements. */
X86_BINARY(mul_even_i32, mul_epi32, x86_int)
X86_BINARY(mul_even_u32, mul_epu32, x86_int)

/* Each lane's two signed 16-bit products, summed and wrapping. */
X86_BINARY(madd_i16, madd_epi16, x86_int)

/* Even and odd bytes go separately because x86's byte multiply-add saturates at 16 bits. */
ALWAYS_INLINE vec dot4_u8_i8_by_halves(vec acc, vec a, vec b)
{
    return acc + madd_i16(even_u8(a), even_i8(b)) + madd_i16(odd_u8(a), odd_i8(b));
}

/* A sum has overflowed where its sign differs from that of both terms, and then takes the limit on their side. */
ALWAYS_INLINE vec limit_overflow_i32(vec a, vec b, vec sum)
{
    x86_int limit = (x86_int)(shr_i32(b, 31) ^ INT32_MAX);
#if VEC_BYTES == 64
    enum { LAST_DIFFERS_FROM_BOTH = 0x42 }; /* gcc would take two instructions */
    x86_int overflow = _mm512_ternarylogic_epi32((x86_int)a, (x86_int)b, (x86_int)sum, LAST_DIFFERS_FROM_BOTH);
    return (vec)_mm512_mask_mov_epi32((x86_int)sum, _mm512_movepi32_mask(overflow), limit);
#else
    return (vec)_mm256_blendv_ps((x86_f32)sum, (x86_f32)limit, (x86_f32)((a ^ sum) & (b ^ sum)));
#endif
}

ALWAYS_INLINE vec add_sat_i32(vec a, vec b) { return limit_overflow_i32(a, b, a + b); }
ALWAYS_INLINE vec sub_sat_i32(vec a, vec b) { return limit_overflow_i32(~b, a, a - b); }
ALWAYS_INLINE vec add_sat_u32(vec a, vec b) { return min_u32(a, ~b) + b; }
ALWAYS_INLINE vec sub_sat_u32(vec a, vec b) { return max_u32(a, b) - b; }
ALWAYS_INLINE vec average_up_u32(vec a, vec b) { return (a | b) - ((a ^ b) >> 1); }

/* Two products can sum to 2^31, which only fits once it is negated. */
ALWAYS_INLINE vec dot2_sat_i16_by_madd(vec acc, vec a, vec b) { return sub_sat_i32(acc, -madd_i16(a, b)); }

/* The products of the even or of the odd elements, at twice their size. */
ALWAYS_INLINE vec mul_even_i16(vec a, vec b) { return madd_i16(a, even_u16(b)); }
ALWAYS_INLINE vec mul_odd_i16(vec a, vec b) { return madd_i16(a, b & 0xffff0000); }
ALWAYS_INLINE vec mul_even_u8_i8(vec a, vec b) { return (vec)X86(maddubs_epi16)((x86_int)a, (x86_int)even_u8(b)); }
ALWAYS_INLINE vec mul_odd_u8_i8(vec a, vec b) { return (vec)X86(maddubs_epi16)((x86_int)a, (x86_int)(b & 0xff00ff00)); }

/* Only -1 squared gives the most negative Q15 product, and it must be the most positive. */
ALWAYS_INLINE vec limit_fraction_i16(vec product) { return product ^ (vec)((vec_i16)product == INT16_MIN); }

/* Q15 by Q15, saturating. The first truncates, and the second rounds a tie up. */
ALWAYS_INLINE vec mul_fraction_i16(vec a, vec b)
{
    return limit_fraction_i16(shl_i16(mul_high_i16(a, b), 1) | shr_u16(mul_i16(a, b), 15));
}
ALWAYS_INLINE vec mul_fraction_round_i16(vec a, vec b)
{
    return limit_fraction_i16((vec)X86(mulhrs_epi16)((x86_int)a, (x86_int)b));
}

/* Each 16 bytes of the result hold those of `a`, narrowed with saturation, and then those of `b`. */
X86_BINARY(pack_i16_i8, packs_epi16, x86_int)
X86_BINARY(pack_i16_u8, packus_epi16, x86_int)
X86_BINARY(pack_i32_i16, packs_epi32, x86_int)
X86_BINARY(pack_i32_u16, packus_epi32, x86_int)
