#pragma once

#include "semantics/host/avx2/integer.h"
#include "semantics/host/avx2/mask.h"
#include "semantics/host/x86/float.h"

X86_ROUNDINGS(_mm256_round_ps, _mm256_round_pd)

/* Both halves convert exactly, so only the sum rounds. */
ALWAYS_INLINE vec f32_from_u32(vec a)
{
    return fma_f32(f32_from_i32(odd_u16(a)), splat_f32(65536), f32_from_i32(even_u16(a)));
}

ALWAYS_INLINE vec f32_from_f16(vec a)
{
    x86_int halves = (x86_int)even_u16(a);
    return (vec)_mm256_cvtph_ps(_mm_packus_epi32(_mm256_castsi256_si128(halves), _mm256_extracti128_si256(halves, 1)));
}
ALWAYS_INLINE vec f16_from_f32(vec a)
{
    return (vec)_mm256_cvtepu16_epi32(_mm256_cvtps_ph((x86_f32)a, _MM_FROUND_CUR_DIRECTION));
}

ALWAYS_INLINE vec f64_from_f32(vec a, int half)
{
    return (vec)_mm256_cvtps_pd(half ? _mm256_extractf128_ps((x86_f32)a, 1) : _mm256_castps256_ps128((x86_f32)a));
}
ALWAYS_INLINE vec f64_from_i32(vec a, int half)
{
    return (vec)_mm256_cvtepi32_pd(half ? _mm256_extracti128_si256((x86_int)a, 1) : _mm256_castsi256_si128((x86_int)a));
}
ALWAYS_INLINE vec f32_from_f64(vec lower, vec upper)
{
    return (vec)_mm256_set_m128(_mm256_cvtpd_ps((x86_f64)upper), _mm256_cvtpd_ps((x86_f64)lower));
}

ALWAYS_INLINE vec f32_from_packed_f16(vec a, int half)
{
    return (vec)_mm256_cvtph_ps(half ? _mm256_extracti128_si256((x86_int)a, 1) : _mm256_castsi256_si128((x86_int)a));
}
ALWAYS_INLINE vec packed_f16_from_f32(vec lower, vec upper)
{
    return (vec)_mm256_set_m128i(_mm256_cvtps_ph((x86_f32)upper, _MM_FROUND_CUR_DIRECTION),
                                 _mm256_cvtps_ph((x86_f32)lower, _MM_FROUND_CUR_DIRECTION));
}

ALWAYS_INLINE vec to_zip_order(vec a) { return (vec)__builtin_shufflevector((vec_u64)a, (vec_u64)a, 0, 2, 1, 3); }
ALWAYS_INLINE vec from_zip_order(vec a) { return to_zip_order(a); }

ALWAYS_INLINE vec saturated_u32_from_f32(vec a)
{
    vec top = splat_f32(0x1p31f), too_large = le_f32(splat_f32(0x1p32f), a), upper = le_f32(top, a);
    vec rest = sub_f32(a, top & upper) & lt_f32((vec){0}, a) & ~too_large;
    return i32_from_f32(rest) | upper << 31 | too_large;
}

/* Of two zeros x86 gives the second, so both orders together see both signs. */
#define ORDER_PRIMITIVES(N, min, max)                                                   \
    ALWAYS_INLINE vec smaller_f##N(vec a, vec b)                                        \
    {                                                                                   \
        return (vec)min((x86_f##N)a, (x86_f##N)b) | (vec)min((x86_f##N)b, (x86_f##N)a); \
    }                                                                                   \
    ALWAYS_INLINE vec larger_f##N(vec a, vec b)                                         \
    {                                                                                   \
        return (vec)max((x86_f##N)a, (x86_f##N)b) & (vec)max((x86_f##N)b, (x86_f##N)a); \
    }

ORDER_PRIMITIVES(32, _mm256_min_ps, _mm256_max_ps)
ORDER_PRIMITIVES(64, _mm256_min_pd, _mm256_max_pd)

#include "semantics/host/composed_float.h"
