#pragma once

#include "semantics/host/avx2/mask.h"
#include "semantics/host/quad.h"

ALWAYS_INLINE vec load_masked_i32(const void *from, mask32 mask)
{
    return (vec)_mm256_maskload_epi32((const int *)from, (x86_int)mask);
}
ALWAYS_INLINE void store_masked_i32(void *to, mask32 mask, vec value)
{
    _mm256_maskstore_epi32((int *)to, (x86_int)mask, (x86_int)value);
}

ALWAYS_INLINE vec gather_i32(const void *base, vec offsets, mask32 mask)
{
    return (vec)_mm256_mask_i32gather_epi32(_mm256_setzero_si256(), (const int *)base, (x86_int)offsets, (x86_int)mask,
                                            1);
}

enum { HAS_WINDOW_LOADS = true };
ALWAYS_INLINE vec load_window_i32(const void *from, uint32_t used, vec index)
{
    vec lower = load_masked_i32(from, mask32_of_bits(used));
    vec upper = load_masked_i32((const uint8_t *)from + VEC_BYTES, mask32_of_bits(used >> VEC_LANES));
    return (vec)_mm256_blendv_ps(_mm256_permutevar8x32_ps((x86_f32)lower, (x86_int)index),
                                 _mm256_permutevar8x32_ps((x86_f32)upper, (x86_int)index), (x86_f32)(index << 28));
}

ALWAYS_INLINE vec load_lanes_u8(const void *from) { return (vec)_mm256_cvtepu8_epi32(_mm_loadu_si64(from)); }
ALWAYS_INLINE vec load_lanes_u16(const void *from) { return (vec)_mm256_cvtepu16_epi32(load_128(from)); }

/* Each lane is below 65536. */
ALWAYS_INLINE __m128i narrowed_lanes(vec a)
{
    return _mm_packus_epi32(_mm256_castsi256_si128((x86_int)a), _mm256_extracti128_si256((x86_int)a, 1));
}
ALWAYS_INLINE void store_lanes_i8(void *to, vec a)
{
    _mm_storeu_si64(to, _mm_packus_epi16(narrowed_lanes(a & 0xff), _mm_setzero_si128()));
}
ALWAYS_INLINE void store_lanes_i16(void *to, vec a) { _mm_storeu_si128((__m128i *)to, narrowed_lanes(a & 0xffff)); }

ALWAYS_INLINE void unpack_f16(vec unpacked[2], vec pairs)
{
    x86_int sorted = (x86_int)__builtin_shufflevector((vec_u16)pairs, (vec_u16)pairs, 0, 2, 4, 6, 1, 3, 5, 7, 8, 10, 12,
                                                      14, 9, 11, 13, 15);
    sorted = _mm256_permute4x64_epi64(sorted, _MM_SHUFFLE(3, 1, 2, 0));
    unpacked[0] = (vec)_mm256_cvtph_ps(_mm256_castsi256_si128(sorted));
    unpacked[1] = (vec)_mm256_cvtph_ps(_mm256_extracti128_si256(sorted, 1));
}

ALWAYS_INLINE vec join_quads(const quad quads[VEC_QUADS])
{
    return (vec)_mm256_set_m128i((__m128i)quads[1], (__m128i)quads[0]);
}

ALWAYS_INLINE vec split_even_i32(vec a, vec b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14); }
ALWAYS_INLINE vec split_odd_i32(vec a, vec b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15); }
ALWAYS_INLINE vec merge_lower_i32(vec even, vec odd)
{
    return __builtin_shufflevector(even, odd, 0, 8, 1, 9, 2, 10, 3, 11);
}
ALWAYS_INLINE vec merge_upper_i32(vec even, vec odd)
{
    return __builtin_shufflevector(even, odd, 4, 12, 5, 13, 6, 14, 7, 15);
}
