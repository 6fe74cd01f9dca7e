/* Operations on the small integers packed in a lane: permutes, absolute differences, dot products and packs. */
#pragma once

#include "semantics/vector/amdgpu/bitwise.h"
#include "semantics/vector/amdgpu/integer.h"

/* Bytes of {high, low}, by the low three bits of each position. */
ALWAYS_INLINE vec pick_bytes(vec high, vec low, vec positions)
{
    vec indexes = (positions & splat_i8(3)) | (lane_numbers(0) & 3) * 0x04040404;
    return select_i8(overlap_i8(positions, splat_i8(4)), shuffle_bytes(high, indexes), shuffle_bytes(low, indexes));
}

ALWAYS_INLINE vec vec_permute_bytes(vec high, vec low, vec selectors)
{
    enum { FIRST_SIGN = 8, ZERO = 12 };
    selectors = min_u8(selectors, splat_i8(ZERO + 1));
    mask8 special = overlap_i8(selectors, splat_i8(FIRST_SIGN));
    vec picked = pick_bytes(high, low, select_i8(special, add_i8(selectors, selectors) | splat_i8(1), selectors));
    mask8 ones = (gt_i8((vec){0}, picked) & gt_i8(splat_i8(ZERO), selectors)) | gt_i8(selectors, splat_i8(ZERO));
    return select_i8(special, vec_of_mask8(ones), picked);
}

ALWAYS_INLINE vec vec_average_bytes(vec a, vec b, vec round_up)
{
    return sub_i8(average_up_u8(a, b), (a ^ b) & ~round_up & splat_i8(1));
}

ALWAYS_INLINE vec sum_of_halves(vec a) { return even_u16(a) + odd_u16(a); }
ALWAYS_INLINE vec sum_of_bytes(vec a) { return madd_i16(even_u8(a) + odd_u8(a), splat_i16(1)); }
ALWAYS_INLINE vec byte_differences(vec a, vec b) { return sub_sat_u8(a, b) | sub_sat_u8(b, a); }

ALWAYS_INLINE vec total_sad_u8(vec a, vec b) { return sum_of_bytes(byte_differences(a, b)); }
ALWAYS_INLINE vec total_sad_high_u8(vec a, vec b) { return total_sad_u8(a, b) << 16; }
ALWAYS_INLINE vec total_masked_sad_u8(vec a, vec b) { return total_sad_u8(select_i8(eq_i8(b, (vec){0}), b, a), b); }
ALWAYS_INLINE vec total_sad_u16(vec a, vec b) { return sum_of_halves(sub_sat_u16(a, b) | sub_sat_u16(b, a)); }
ALWAYS_INLINE vec total_sad_u32(vec a, vec b) { return max_u32(a, b) - min_u32(a, b); }

#define DIFFERENCE_KERNELS(wrapping, saturating, total)                         \
    ALWAYS_INLINE vec wrapping(vec a, vec b, vec c) { return total(a, b) + c; } \
    ALWAYS_INLINE vec saturating(vec a, vec b, vec c) { return vec_add_saturate_u32(total(a, b), c); }

DIFFERENCE_KERNELS(vec_sad_u8, vec_sad_u8_saturate, total_sad_u8)
DIFFERENCE_KERNELS(vec_sad_high_u8, vec_sad_high_u8_saturate, total_sad_high_u8)
DIFFERENCE_KERNELS(vec_masked_sad_u8, vec_masked_sad_u8_saturate, total_masked_sad_u8)
DIFFERENCE_KERNELS(vec_sad_u16, vec_sad_u16_saturate, total_sad_u16)
DIFFERENCE_KERNELS(vec_sad_u32, vec_sad_u32_saturate, total_sad_u32)

/* The four bytes of `row` from byte `first`. */
ALWAYS_INLINE vec window_of(struct vec64 row, unsigned first)
{
    return vec_align_bytes_b32(row.high, row.low, splat_i32(first));
}

#define SLIDING_KERNEL(name, total, add)                                                           \
    ALWAYS_INLINE struct vec64 name(struct vec64 row, vec pattern, struct vec64 sums)              \
    {                                                                                              \
        vec low = join_i16(total(window_of(row, 0), pattern), total(window_of(row, 1), pattern));  \
        vec high = join_i16(total(window_of(row, 2), pattern), total(window_of(row, 3), pattern)); \
        return (struct vec64){add(low, sums.low), add(high, sums.high)};                           \
    }

SLIDING_KERNEL(vec_sliding_sad, total_sad_u8, add_i16)
SLIDING_KERNEL(vec_sliding_sad_saturate, total_sad_u8, add_sat_u16)
SLIDING_KERNEL(vec_sliding_masked_sad, total_masked_sad_u8, add_i16)
SLIDING_KERNEL(vec_sliding_masked_sad_saturate, total_masked_sad_u8, add_sat_u16)

ALWAYS_INLINE vec vec_dot4_i32(vec a, vec b, vec c, unsigned signedness)
{
    switch (signedness & 3) {
    case 0: return dot4_u8_u8(c, a, b);
    case 1: return dot4_u8_i8(c, b, a);
    case 2: return dot4_u8_i8(c, a, b);
    default: return dot4_i8_i8(c, a, b);
    }
}

/* The low nibble of each byte, extended to the byte. */
ALWAYS_INLINE vec widen_nibbles(vec a, bool is_signed)
{
    vec sign = splat_i8(is_signed ? 8 : 0);
    return sub_i8((a & splat_i8(15)) ^ sign, sign);
}

ALWAYS_INLINE vec vec_dot8_i32(vec a, vec b, vec c, unsigned signedness)
{
    c = dot4_i8_i8(c, widen_nibbles(a, signedness & 1), widen_nibbles(b, signedness & 2));
    return dot4_i8_i8(c, widen_nibbles(a >> 4, signedness & 1), widen_nibbles(b >> 4, signedness & 2));
}

#define DOT_KERNELS(u32, saturate_u32, saturate_i32, i32)                                                        \
    ALWAYS_INLINE vec u32(vec a, vec b, vec c) { return i32(a, b, c, 0); }                                       \
    ALWAYS_INLINE vec saturate_u32(vec a, vec b, vec c) { return vec_add_saturate_u32(u32(a, b, (vec){0}), c); } \
    ALWAYS_INLINE vec saturate_i32(vec a, vec b, vec c, unsigned signedness)                                     \
    {                                                                                                            \
        return vec_add_saturate_i32(i32(a, b, (vec){0}, signedness), c);                                         \
    }

DOT_KERNELS(vec_dot4_u32, vec_dot4_saturate_u32, vec_dot4_saturate_i32, vec_dot4_i32)
DOT_KERNELS(vec_dot8_u32, vec_dot8_saturate_u32, vec_dot8_saturate_i32, vec_dot8_i32)

#define SIGNED_DOT_KERNEL(name, of_any_signedness) \
    ALWAYS_INLINE vec name(vec a, vec b, vec c) { return of_any_signedness(a, b, c, 3); }

SIGNED_DOT_KERNEL(vec_dot4_signed, vec_dot4_i32)
SIGNED_DOT_KERNEL(vec_dot8_signed, vec_dot8_i32)
SIGNED_DOT_KERNEL(vec_dot4_saturate_signed, vec_dot4_saturate_i32)
SIGNED_DOT_KERNEL(vec_dot8_saturate_signed, vec_dot8_saturate_i32)

ALWAYS_INLINE vec vec_dot2_signed(vec a, vec b, vec c) { return madd_i16(a, b) + c; }
ALWAYS_INLINE vec vec_dot2_saturate_signed(vec a, vec b, vec c) { return dot2_sat_i16(c, a, b); }
ALWAYS_INLINE vec vec_dot2_u32(vec a, vec b, vec c) { return even_u16(a) * even_u16(b) + odd_u16(a) * odd_u16(b) + c; }
ALWAYS_INLINE vec vec_dot2_saturate_u32(vec a, vec b, vec c)
{
    return vec_add_saturate_u32(vec_add_saturate_u32(even_u16(a) * even_u16(b), odd_u16(a) * odd_u16(b)), c);
}

ALWAYS_INLINE vec vec_pack_u16_u32(vec a, vec b)
{
    return join_i16(min_u32(a, splat_i32(UINT16_MAX)), min_u32(b, splat_i32(UINT16_MAX)));
}
ALWAYS_INLINE vec vec_pack_i16_i32(vec a, vec b)
{
    return join_i16(limit_i32(a, INT16_MIN, INT16_MAX), limit_i32(b, INT16_MIN, INT16_MAX));
}

ALWAYS_INLINE vec pack_two_bytes(vec a, vec b, int32_t least, int32_t most)
{
    return join_i8(limit_i32(a, least, most), limit_i32(b, least, most));
}
ALWAYS_INLINE vec vec_pack_u8_i16(vec a) { return pack_two_bytes(even_i16(a), odd_i16(a), 0, UINT8_MAX); }

#define SHIFT_AND_PACK_KERNEL(name, least, most)                                                               \
    ALWAYS_INLINE vec name(vec a, vec b, vec count, vec old, unsigned op_sel)                                  \
    {                                                                                                          \
        vec bytes = pack_two_bytes(vec_shift_right_i32(count, a), vec_shift_right_i32(count, b), least, most); \
        return op_sel & 8 ? join_i16(old, bytes) : join_i16(bytes, old >> 16);                                 \
    }

SHIFT_AND_PACK_KERNEL(vec_shift_pack_u8_i32, 0, UINT8_MAX)
SHIFT_AND_PACK_KERNEL(vec_shift_pack_i8_i32, INT8_MIN, INT8_MAX)

ALWAYS_INLINE vec gather_nibbles(vec bytes)
{
    vec pairs = select_bits(splat_i8(15), bytes, bytes >> 4);
    return join_i8(pairs, pairs >> 16);
}
ALWAYS_INLINE vec vec_pack_u4_u8(vec a) { return gather_nibbles(min_u8(a, splat_i8(15))); }
ALWAYS_INLINE vec vec_pack_i4_i8(vec a) { return gather_nibbles(min_i8(max_i8(a, splat_i8(-8)), splat_i8(7))); }
