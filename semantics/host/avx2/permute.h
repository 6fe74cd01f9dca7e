#pragma once

#include "semantics/host/byte_numbers.h"
#include "semantics/host/x86/intrinsics.h"

X86_BINARY(shuffle_bytes, shuffle_epi8, x86_int)
X86_BINARY(zip_lower_i32, unpacklo_epi32, x86_int)
X86_BINARY(zip_upper_i32, unpackhi_epi32, x86_int)
ALWAYS_INLINE vec unzip_even_i32(vec a, vec b) { return (vec)_mm256_shuffle_ps((x86_f32)a, (x86_f32)b, 0x88); }
ALWAYS_INLINE vec unzip_odd_i32(vec a, vec b) { return (vec)_mm256_shuffle_ps((x86_f32)a, (x86_f32)b, 0xdd); }

ALWAYS_INLINE vec look_up_i32(const vreg *table, vec index)
{
    x86_f32 from[VREG_PARTS], odd_part = (x86_f32)(index << 28), upper_half = (x86_f32)(index << 27);
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        from[part] = _mm256_permutevar8x32_ps((x86_f32)load_part(table, part), (x86_int)index);
    return (vec)_mm256_blendv_ps(_mm256_blendv_ps(from[0], from[1], odd_part),
                                 _mm256_blendv_ps(from[2], from[3], odd_part), upper_half);
}

ALWAYS_INLINE vec look_up_i16(const uint16_t *table, vec index)
{
    vec bytes = mul_i16(index & splat_i16(7), splat_i16(0x0202)) | splat_i16(0x0100);
    vec odd_block = shr_i16(shl_i16(index, 12), 15), upper_half = shr_i16(shl_i16(index, 11), 15), from[4];
    UNROLLED
    for (int block = 0; block < 4; block++)
        from[block] = shuffle_bytes((vec)_mm256_broadcastsi128_si256(load_128(&table[8 * block])), bytes);
    return select_bits(upper_half, select_bits(odd_block, from[3], from[2]), select_bits(odd_block, from[1], from[0]));
}

ALWAYS_INLINE vec permute_i32(vec a, vec index) { return (vec)_mm256_permutevar8x32_epi32((x86_int)a, (x86_int)index); }
ALWAYS_INLINE vec order_packed(vec a) { return (vec)_mm256_permute4x64_epi64((x86_int)a, _MM_SHUFFLE(3, 1, 2, 0)); }
ALWAYS_INLINE vec load_widened_u8(const void *from) { return (vec)_mm256_cvtepu8_epi16(load_128(from)); }
ALWAYS_INLINE vec load_widened_u16(const void *from) { return (vec)_mm256_cvtepu16_epi32(load_128(from)); }

/* Bytes move only within their own 16, so each of the three blocks that a result may touch is shuffled in turn. Adding
 * 0x70 with saturation sets the top bit of an index outside the block, which gives zero. */
ALWAYS_INLINE vec align_bytes(vec low, vec high, unsigned start)
{
    vec blocks[] = {low, (vec)_mm256_permute2x128_si256((x86_int)low, (x86_int)high, 0x21), high}, result = {0};
    vec index = add_i8(byte_numbers(0) & splat_i8(15), splat_i8(start));
    UNROLLED
    for (int i = 0; i < 3; i++) {
        vec within = (vec)_mm256_adds_epu8((x86_int)sub_i8(index, splat_i8(16 * i)), (x86_int)splat_i8(0x70));
        result |= shuffle_bytes(blocks[i], within);
    }
    return result;
}
