#pragma once

#include "semantics/host/avx512/mask.h"
#include "semantics/host/x86/float.h"

X86_ROUNDINGS(_mm512_roundscale_ps, _mm512_roundscale_pd)

ALWAYS_INLINE vec f32_from_u32(vec a) { return (vec)_mm512_cvtepu32_ps((x86_int)a); }

/* Down and up. Undefined where i32_from_f32 is. */
ALWAYS_INLINE vec floor_i32_from_f32(vec a)
{
    return (vec)_mm512_cvt_roundps_epi32((x86_f32)a, _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC);
}
ALWAYS_INLINE vec ceil_i32_from_f32(vec a)
{
    return (vec)_mm512_cvt_roundps_epi32((x86_f32)a, _MM_FROUND_TO_POS_INF | _MM_FROUND_NO_EXC);
}

/* a * b rounded towards zero, where neither that nor its error overflows or vanishes. */
ALWAYS_INLINE vec truncated_mul_f32(vec a, vec b)
{
    return (vec)_mm512_mul_round_ps((x86_f32)a, (x86_f32)b, _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC);
}

/* An f16 lies in the low half of its lane. The high half is ignored on the way in, and zero on the way out. */
ALWAYS_INLINE vec f32_from_f16(vec a) { return (vec)_mm512_cvtph_ps(_mm512_cvtepi32_epi16((x86_int)a)); }
ALWAYS_INLINE vec f16_from_f32(vec a)
{
    return (vec)_mm512_cvtepu16_epi32(_mm512_cvtps_ph((x86_f32)a, _MM_FROUND_CUR_DIRECTION));
}

/* The lower (0) or upper (1) half of the lanes, widened; and the reverse. */
ALWAYS_INLINE vec f64_from_f32(vec a, int half)
{
    return (vec)_mm512_cvtps_pd(half ? _mm512_extractf32x8_ps((x86_f32)a, 1) : _mm512_castps512_ps256((x86_f32)a));
}
ALWAYS_INLINE vec f64_from_i32(vec a, int half)
{
    return (vec)_mm512_cvtepi32_pd(half ? _mm512_extracti64x4_epi64((x86_int)a, 1)
                                        : _mm512_castsi512_si256((x86_int)a));
}
ALWAYS_INLINE vec f32_from_f64(vec lower, vec upper)
{
    return (vec)_mm512_insertf32x8(_mm512_castps256_ps512(_mm512_cvtpd_ps((x86_f64)lower)),
                                   _mm512_cvtpd_ps((x86_f64)upper), 1);
}

/* The lower (0) or upper (1) half of a vector full of f16 values, widened; and the reverse. */
ALWAYS_INLINE vec f32_from_packed_f16(vec a, int half)
{
    return (vec)_mm512_cvtph_ps(half ? _mm512_extracti64x4_epi64((x86_int)a, 1) : _mm512_castsi512_si256((x86_int)a));
}
ALWAYS_INLINE vec packed_f16_from_f32(vec lower, vec upper)
{
    return (vec)_mm512_inserti64x4(_mm512_castsi256_si512(_mm512_cvtps_ph((x86_f32)lower, _MM_FROUND_CUR_DIRECTION)),
                                   _mm512_cvtps_ph((x86_f32)upper, _MM_FROUND_CUR_DIRECTION), 1);
}

/* Moves the lanes that zip_lower_i32 takes into the lower half, and the others into the upper half; and the reverse. */
ALWAYS_INLINE vec to_zip_order(vec a)
{
    return (vec)__builtin_shufflevector((vec_u64)a, (vec_u64)a, 0, 2, 4, 6, 1, 3, 5, 7);
}
ALWAYS_INLINE vec from_zip_order(vec a)
{
    return (vec)__builtin_shufflevector((vec_u64)a, (vec_u64)a, 0, 4, 1, 5, 2, 6, 3, 7);
}

/* As saturated_i32_from_f32. vmaxps gives its second operand for a NaN, and the conversion all ones for too much. */
ALWAYS_INLINE vec saturated_u32_from_f32(vec a)
{
    __asm__("vmaxps %1, %0, %0\n\tvcvttps2udq %0, %0" : "+v"(a) : "v"((vec){0}));
    return a;
}

/* These put -0 below +0, and are undefined for a NaN. */
enum { RANGE_SMALLER = 4, RANGE_LARGER = 5 };
ALWAYS_INLINE vec smaller_f32(vec a, vec b) { return (vec)_mm512_range_ps((x86_f32)a, (x86_f32)b, RANGE_SMALLER); }
ALWAYS_INLINE vec larger_f32(vec a, vec b) { return (vec)_mm512_range_ps((x86_f32)a, (x86_f32)b, RANGE_LARGER); }
ALWAYS_INLINE vec smaller_f64(vec a, vec b) { return (vec)_mm512_range_pd((x86_f64)a, (x86_f64)b, RANGE_SMALLER); }
ALWAYS_INLINE vec larger_f64(vec a, vec b) { return (vec)_mm512_range_pd((x86_f64)a, (x86_f64)b, RANGE_LARGER); }

/* a * 2^power, strict and rounded once, to nearest. The power is an int32_t, sign-extended to the element's width. */
ALWAYS_INLINE vec scale_f32(vec a, vec power)
{
    return (vec)_mm512_scalef_ps((x86_f32)a, (x86_f32)f32_from_i32(power));
}
ALWAYS_INLINE vec scale_f64(vec a, vec power)
{
    return (vec)_mm512_scalef_pd((x86_f64)a, _mm512_cvtepi64_pd((x86_int)power));
}

/* A strict a * b + c whose last bit is set if it is inexact, so that it can be rounded again to a narrower format
 * without error. The host must be rounding to nearest. */
ALWAYS_INLINE vec fma_to_odd_f32(vec a, vec b, vec c)
{
    vec below = c, above = c;
    __asm__("vfmadd231ps %{rd-sae%}, %2, %1, %0" : "+v"(below) : "v"(a), "v"(b));
    __asm__("vfmadd231ps %{ru-sae%}, %2, %1, %0" : "+v"(above) : "v"(a), "v"(b));
    return select_i32(overlap_i32(below, splat_i32(1)), below, above);
}

/* The same, where a * b is known to be exact in f32. */
ALWAYS_INLINE vec short_fma_to_odd_f32(vec a, vec b, vec c) { return fma_to_odd_f32(a, b, c); }

#include "semantics/host/sticky_float.h"
