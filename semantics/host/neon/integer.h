#pragma once

#include "semantics/host/neon/intrinsics.h"

ALWAYS_INLINE vec as_vector(vec a) { return a; }

NEON_BINARY(add_sat_i8, vqaddq_s8, int8x16_t)
NEON_BINARY(add_sat_u8, vqaddq_u8, uint8x16_t)
NEON_BINARY(add_sat_i16, vqaddq_s16, int16x8_t)
NEON_BINARY(add_sat_u16, vqaddq_u16, uint16x8_t)
NEON_BINARY(sub_sat_i8, vqsubq_s8, int8x16_t)
NEON_BINARY(sub_sat_u8, vqsubq_u8, uint8x16_t)
NEON_BINARY(sub_sat_i16, vqsubq_s16, int16x8_t)
NEON_BINARY(sub_sat_u16, vqsubq_u16, uint16x8_t)
NEON_BINARY(add_sat_i32, vqaddq_s32, int32x4_t)
NEON_BINARY(add_sat_u32, vqaddq_u32, uint32x4_t)
NEON_BINARY(sub_sat_i32, vqsubq_s32, int32x4_t)
NEON_BINARY(sub_sat_u32, vqsubq_u32, uint32x4_t)
NEON_BINARY(min_i8, vminq_s8, int8x16_t)
NEON_BINARY(min_u8, vminq_u8, uint8x16_t)
NEON_BINARY(min_i16, vminq_s16, int16x8_t)
NEON_BINARY(min_u16, vminq_u16, uint16x8_t)
NEON_BINARY(min_i32, vminq_s32, int32x4_t)
NEON_BINARY(min_u32, vminq_u32, uint32x4_t)
NEON_BINARY(max_i8, vmaxq_s8, int8x16_t)
NEON_BINARY(max_u8, vmaxq_u8, uint8x16_t)
NEON_BINARY(max_i16, vmaxq_s16, int16x8_t)
NEON_BINARY(max_u16, vmaxq_u16, uint16x8_t)
NEON_BINARY(max_i32, vmaxq_s32, int32x4_t)
NEON_BINARY(max_u32, vmaxq_u32, uint32x4_t)
NEON_UNARY(abs_i8, vabsq_s8, int8x16_t)
NEON_UNARY(abs_i16, vabsq_s16, int16x8_t)
NEON_UNARY(abs_i32, vabsq_s32, int32x4_t)
NEON_BINARY(average_up_u8, vrhaddq_u8, uint8x16_t)
NEON_BINARY(average_up_u16, vrhaddq_u16, uint16x8_t)
NEON_BINARY(average_up_u32, vrhaddq_u32, uint32x4_t)
NEON_BINARY(mul_fraction_i16, vqdmulhq_s16, int16x8_t)
NEON_BINARY(mul_fraction_round_i16, vqrdmulhq_s16, int16x8_t)
NEON_UNARY(leading_zeros_i32, vclzq_u32, uint32x4_t)
ALWAYS_INLINE vec short_leading_zeros_i32(vec a) { return leading_zeros_i32(a); }

ALWAYS_INLINE vec shr_far_i32(vec a, vec counts) { return shr_each_i32(a, min_u32(counts, splat_i32(31))); }
SHIFT_EACH_PRIMITIVES(16)

ALWAYS_INLINE vec mul_high_i16(vec a, vec b)
{
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return (vec)vuzp2q_s16((int16x8_t)low, (int16x8_t)vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

ALWAYS_INLINE vec mul_high_u16(vec a, vec b)
{
    uint32x4_t low = vmull_u16(vget_low_u16((uint16x8_t)a), vget_low_u16((uint16x8_t)b));
    return (vec)vuzp2q_u16((uint16x8_t)low, (uint16x8_t)vmull_high_u16((uint16x8_t)a, (uint16x8_t)b));
}

ALWAYS_INLINE vec mul_even_i32(vec a, vec b)
{
    return (vec)vmull_s32(vmovn_s64((int64x2_t)a), vmovn_s64((int64x2_t)b));
}
ALWAYS_INLINE vec mul_even_u32(vec a, vec b)
{
    return (vec)vmull_u32(vmovn_u64((uint64x2_t)a), vmovn_u64((uint64x2_t)b));
}

ALWAYS_INLINE vec madd_i16(vec a, vec b)
{
    int32x4_t low = vmull_s16(vget_low_s16((int16x8_t)a), vget_low_s16((int16x8_t)b));
    return (vec)vpaddq_s32(low, vmull_high_s16((int16x8_t)a, (int16x8_t)b));
}

/* Two products can sum to 2^31, which only fits once it is negated. */
ALWAYS_INLINE vec dot2_sat_i16(vec acc, vec a, vec b) { return sub_sat_i32(acc, -madd_i16(a, b)); }

ALWAYS_INLINE vec mul_even_i16(vec a, vec b)
{
    return (vec)vmull_s16(vmovn_s32((int32x4_t)a), vmovn_s32((int32x4_t)b));
}
ALWAYS_INLINE vec mul_odd_i16(vec a, vec b)
{
    return (vec)vmull_s16(vshrn_n_s32((int32x4_t)a, 16), vshrn_n_s32((int32x4_t)b, 16));
}
ALWAYS_INLINE vec mul_even_u8_i8(vec a, vec b) { return mul_i16(even_u8(a), even_i8(b)); }
ALWAYS_INLINE vec mul_odd_u8_i8(vec a, vec b) { return mul_i16(odd_u8(a), odd_i8(b)); }

ALWAYS_INLINE vec pack_i16_i8(vec a, vec b) { return (vec)vqmovn_high_s16(vqmovn_s16((int16x8_t)a), (int16x8_t)b); }
ALWAYS_INLINE vec pack_i16_u8(vec a, vec b) { return (vec)vqmovun_high_s16(vqmovun_s16((int16x8_t)a), (int16x8_t)b); }
ALWAYS_INLINE vec pack_i32_i16(vec a, vec b) { return (vec)vqmovn_high_s32(vqmovn_s32((int32x4_t)a), (int32x4_t)b); }
ALWAYS_INLINE vec pack_i32_u16(vec a, vec b) { return (vec)vqmovun_high_s32(vqmovun_s32((int32x4_t)a), (int32x4_t)b); }

/* The dot instructions are in assembly so that the rest of the kernel is compiled for the base architecture. */
#define NEON_DOT(extension, instruction)                                                    \
    __asm__ volatile(".arch armv8.2-a+" extension "\n" instruction " %0.4s, %1.16b, %2.16b" \
                     : "+w"(acc)                                                            \
                     : "w"(a), "w"(b))

ALWAYS_INLINE vec dot4_u8_i8(vec acc, vec a, vec b)
{
    if (!host_extensions.i8mm)
        return acc + madd_i16(even_u8(a), even_i8(b)) + madd_i16(odd_u8(a), odd_i8(b));
    NEON_DOT("i8mm", "usdot");
    return acc;
}

ALWAYS_INLINE vec dot4_u8_u8(vec acc, vec a, vec b)
{
    if (!host_extensions.dotprod)
        return acc + madd_i16(even_u8(a), even_u8(b)) + madd_i16(odd_u8(a), odd_u8(b));
    NEON_DOT("dotprod", "udot");
    return acc;
}

ALWAYS_INLINE vec dot4_i8_i8(vec acc, vec a, vec b)
{
    if (!host_extensions.dotprod)
        return acc + madd_i16(even_i8(a), even_i8(b)) + madd_i16(odd_i8(a), odd_i8(b));
    NEON_DOT("dotprod", "sdot");
    return acc;
}
