#pragma once

#include "semantics/host/x86/integer.h"

SHIFT_EACH_PRIMITIVES(16)

/* 32 for zero. */
X86_UNARY(leading_zeros_i32, lzcnt_epi32, x86_int)
/* The same, for 2^24 at most. */
ALWAYS_INLINE vec short_leading_zeros_i32(vec a) { return leading_zeros_i32(a); }

/* In a build that must also run without VNNI, it is in assembly, and volatile so that it stays behind its test. */
#ifdef __AVX512VNNI__
#define VNNI(name) acc = (vec)_mm512_##name##_epi32((x86_int)acc, (x86_int)a, (x86_int)b)
#else
#define VNNI(name) __asm__ volatile("vp" #name " %2, %1, %0" : "+v"(acc) : "v"(a), "v"(b))
#endif

/* Each dot product adds the products within a 32-bit lane to `acc`, wrapping. */
ALWAYS_INLINE vec dot4_u8_i8(vec acc, vec a, vec b)
{
    if (UNLIKELY(!host_extensions.vnni))
        return dot4_u8_i8_by_halves(acc, a, b);
    VNNI(dpbusd);
    return acc;
}

/* Flipping a byte's top bit changes its signedness and offsets it by 128, which a sum of the other source takes back.
 */
ALWAYS_INLINE vec dot4_u8_u8(vec acc, vec a, vec b)
{
    vec pair_sums = (vec)_mm512_maddubs_epi16((x86_int)a, (x86_int)splat_i8(1));
    return acc + dot4_u8_i8(madd_i16(pair_sums, splat_i16(128)), a, b ^ splat_i8(0x80));
}

ALWAYS_INLINE vec dot4_i8_i8(vec acc, vec a, vec b)
{
    vec top = splat_i8(0x80);
    return dot4_u8_i8(acc, a ^ top, b) - dot4_u8_i8((vec){0}, top, b);
}

/* Here the whole sum saturates. */
ALWAYS_INLINE vec dot2_sat_i16(vec acc, vec a, vec b)
{
    if (UNLIKELY(!host_extensions.vnni))
        return dot2_sat_i16_by_madd(acc, a, b);
    VNNI(dpwssds);
    return acc;
}
