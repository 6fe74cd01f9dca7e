/* Masked accesses touch no memory for the lanes that are off, and load zero there. Any alignment will do. */
#pragma once

#include "semantics/host/avx512/mask.h"
#include "semantics/host/quad.h"

ALWAYS_INLINE vec load_masked_i32(const void *from, mask32 mask) { return (vec)_mm512_maskz_loadu_epi32(mask, from); }
ALWAYS_INLINE void store_masked_i32(void *to, mask32 mask, vec value)
{
    _mm512_mask_storeu_epi32(to, mask, (x86_int)value);
}

/* `offsets` are in bytes, and signed. */
ALWAYS_INLINE vec gather_i32(const void *base, vec offsets, mask32 mask)
{
    return (vec)_mm512_mask_i32gather_epi32(_mm512_setzero_si512(), mask, (x86_int)offsets, base, 1);
}

/* ((uint32_t *)from)[index % (2 * VEC_LANES)] in each lane. `used` has a bit for each word that may be read, and the
 * others count as zero. Without HAS_WINDOW_LOADS, it is no faster than a gather. */
enum { HAS_WINDOW_LOADS = true };
ALWAYS_INLINE vec load_window_i32(const void *from, uint32_t used, vec index)
{
    vec lower = load_masked_i32(from, (mask32)used);
    vec upper = load_masked_i32((const uint8_t *)from + VEC_BYTES, (mask32)(used >> VEC_LANES));
    return (vec)_mm512_permutex2var_epi32((x86_int)lower, (x86_int)index, (x86_int)upper);
}

/* One element in memory for each 32-bit lane: loads zero-extend, and stores truncate. */
ALWAYS_INLINE vec load_lanes_u8(const void *from) { return (vec)_mm512_cvtepu8_epi32(load_128(from)); }
ALWAYS_INLINE vec load_lanes_u16(const void *from) { return (vec)_mm512_cvtepu16_epi32(load_256(from)); }
ALWAYS_INLINE void store_lanes_i8(void *to, vec a)
{
    _mm_storeu_si128((__m128i *)to, _mm512_cvtepi32_epi8((x86_int)a));
}
ALWAYS_INLINE void store_lanes_i16(void *to, vec a)
{
    _mm256_storeu_si256((__m256i *)to, _mm512_cvtepi32_epi16((x86_int)a));
}

/* Both f16 halves of each lane, as f32: the low ones, then the high. */
ALWAYS_INLINE void unpack_f16(vec unpacked[2], vec pairs)
{
    x86_int sorted =
        (x86_int)__builtin_shufflevector((vec_u16)pairs, (vec_u16)pairs, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24,
                                         26, 28, 30, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
    unpacked[0] = (vec)_mm512_cvtph_ps(_mm512_castsi512_si256(sorted));
    unpacked[1] = (vec)_mm512_cvtph_ps(_mm512_extracti64x4_epi64(sorted, 1));
}

ALWAYS_INLINE vec join_quads(const quad quads[VEC_QUADS])
{
    x86_int joined = _mm512_inserti32x4(_mm512_castsi128_si512((__m128i)quads[0]), (__m128i)quads[1], 1);
    return (vec)_mm512_inserti32x4(_mm512_inserti32x4(joined, (__m128i)quads[2], 2), (__m128i)quads[3], 3);
}

/* Between structures in memory and registers: the even or odd lanes of `a` and then `b`, and the reverse. */
ALWAYS_INLINE vec split_even_i32(vec a, vec b)
{
    return __builtin_shufflevector(a, b, 0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
}
ALWAYS_INLINE vec split_odd_i32(vec a, vec b)
{
    return __builtin_shufflevector(a, b, 1, 3, 5, 7, 9, 11, 13, 15, 17, 19, 21, 23, 25, 27, 29, 31);
}
ALWAYS_INLINE vec merge_lower_i32(vec even, vec odd)
{
    return __builtin_shufflevector(even, odd, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
}
ALWAYS_INLINE vec merge_upper_i32(vec even, vec odd)
{
    return __builtin_shufflevector(even, odd, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
}
