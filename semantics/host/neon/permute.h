#pragma once

#include "semantics/host/byte_numbers.h"
#include "semantics/host/neon/intrinsics.h"

NEON_BINARY(shuffle_bytes, vqtbl1q_u8, uint8x16_t)
NEON_BINARY(zip_lower_i32, vzip1q_u32, uint32x4_t)
NEON_BINARY(zip_upper_i32, vzip2q_u32, uint32x4_t)
NEON_BINARY(unzip_even_i32, vuzp1q_u32, uint32x4_t)
NEON_BINARY(unzip_odd_i32, vuzp2q_u32, uint32x4_t)

ALWAYS_INLINE vec look_up_i32(const vreg *table, vec index)
{
    uint8x16_t bytes = (uint8x16_t)((index & 31) * 0x04040404 + 0x03020100);
    uint8x16_t lower = vqtbl4q_u8(vld1q_u8_x4(table->u8), bytes);
    return (vec)vqtbx4q_u8(lower, vld1q_u8_x4(table->u8 + 64), vsubq_u8(bytes, vdupq_n_u8(64)));
}

ALWAYS_INLINE vec look_up_i16(const uint16_t *table, vec index)
{
    vec bytes = mul_i16(index & splat_i16(31), splat_i16(0x0202)) | splat_i16(0x0100);
    return (vec)vqtbl4q_u8(vld1q_u8_x4((const uint8_t *)table), (uint8x16_t)bytes);
}

ALWAYS_INLINE vec permute_i32(vec a, vec index) { return shuffle_bytes(a, index * 0x04040404 + 0x03020100); }
ALWAYS_INLINE vec order_packed(vec a) { return a; }
ALWAYS_INLINE vec load_widened_u8(const void *from) { return (vec)vmovl_u8(vld1_u8((const uint8_t *)from)); }
ALWAYS_INLINE vec load_widened_u16(const void *from) { return (vec)vmovl_u16(vld1_u16((const uint16_t *)from)); }

ALWAYS_INLINE vec align_bytes(vec low, vec high, unsigned start)
{
    uint8x16x2_t both = {{(uint8x16_t)low, (uint8x16_t)high}};
    return (vec)vqtbl2q_u8(both, (uint8x16_t)add_i8(byte_numbers(0), splat_i8(start)));
}
