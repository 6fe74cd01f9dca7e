#pragma once

#include "semantics/host/byte_numbers.h"
#include "semantics/host/x86/intrinsics.h"

/* Each byte picks from its own 16 bytes of `table`. An index is below 16, or 0x80 for zero. */
X86_BINARY(shuffle_bytes, shuffle_epi8, x86_int)

/* Interleaves the lower or the upper two lanes of each 16 bytes of `a` and `b`. Zipping the low and high words of
 * 64-bit values gives two vectors of whole values, in an order that the unzips undo. */
X86_BINARY(zip_lower_i32, unpacklo_epi32, x86_int)
X86_BINARY(zip_upper_i32, unpackhi_epi32, x86_int)
ALWAYS_INLINE vec unzip_even_i32(vec a, vec b) { return (vec)_mm512_shuffle_ps((x86_f32)a, (x86_f32)b, 0x88); }
ALWAYS_INLINE vec unzip_odd_i32(vec a, vec b) { return (vec)_mm512_shuffle_ps((x86_f32)a, (x86_f32)b, 0xdd); }

/* table->u32[index % 32] in each lane. */
ALWAYS_INLINE vec look_up_i32(const vreg *table, vec index)
{
    return (vec)_mm512_permutex2var_epi32((x86_int)load_part(table, 0), (x86_int)index, (x86_int)load_part(table, 1));
}

/* table[index % 32] in each 16-bit element. */
ALWAYS_INLINE vec look_up_i16(const uint16_t *table, vec index)
{
    return (vec)_mm512_permutexvar_epi16((x86_int)index, (x86_int)load_vec(table));
}

/* Each lane picks a lane of `a`. An index is below VEC_LANES. */
ALWAYS_INLINE vec permute_i32(vec a, vec index) { return (vec)_mm512_permutexvar_epi32((x86_int)index, (x86_int)a); }

/* Rearranges the result of a pack primitive so that all of its first source comes first. */
ALWAYS_INLINE vec order_packed(vec a)
{
    return (vec)_mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), (x86_int)a);
}

/* Half a vector of elements from memory, each zero-extended to twice its size. */
ALWAYS_INLINE vec load_widened_u8(const void *from) { return (vec)_mm512_cvtepu8_epi16(load_256(from)); }
ALWAYS_INLINE vec load_widened_u16(const void *from) { return (vec)_mm512_cvtepu16_epi32(load_256(from)); }

/* The bytes of `low` from `start` on, followed by those of `high`. `start` is at most VEC_BYTES. */
ALWAYS_INLINE vec align_bytes(vec low, vec high, unsigned start)
{
    if (UNLIKELY(!host_extensions.vbmi)) {
        vec index = lane_numbers(0) + start / 4;
        vec first = (vec)_mm512_permutex2var_epi32((x86_int)low, (x86_int)index, (x86_int)high);
        vec second = (vec)_mm512_permutex2var_epi32((x86_int)low, (x86_int)(index + 1), (x86_int)high);
        return first >> start % 4 * 8 | second << 1 << (31 - start % 4 * 8);
    }
    vec bytes = add_i8(byte_numbers(0), splat_i8(start));
#ifdef __AVX512VBMI__
    return (vec)_mm512_permutex2var_epi8((x86_int)low, (x86_int)bytes, (x86_int)high);
#else
    __asm__ volatile("vpermt2b %2, %1, %0" : "+v"(low) : "v"(bytes), "v"(high));
    return low;
#endif
}
