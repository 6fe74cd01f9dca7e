/* Integer arithmetic on 64 bits. */
#pragma once

#include "semantics/vector/amdgpu/integer.h"

ALWAYS_INLINE mask32 vec_less_u64(struct vec64 a, struct vec64 b)
{
    return gt_u32(b.high, a.high) | (eq_i32(a.high, b.high) & gt_u32(b.low, a.low));
}
ALWAYS_INLINE mask32 vec_less_i64(struct vec64 a, struct vec64 b)
{
    return gt_i32(b.high, a.high) | (eq_i32(a.high, b.high) & gt_u32(b.low, a.low));
}

ALWAYS_INLINE struct vec64 vec_join_dwords(vec low, vec high) { return (struct vec64){low, high}; }
ALWAYS_INLINE struct vec64 vec_move_b64(struct vec64 a) { return a; }

ALWAYS_INLINE struct vec64 vec_add_u64(struct vec64 a, struct vec64 b)
{
    vec low = a.low + b.low;
    return (struct vec64){low, a.high + b.high - vec_of_mask32(gt_u32(a.low, low))};
}
ALWAYS_INLINE struct vec64 vec_sub_u64(struct vec64 a, struct vec64 b)
{
    return (struct vec64){a.low - b.low, a.high - b.high + vec_of_mask32(gt_u32(b.low, a.low))};
}
ALWAYS_INLINE struct vec64 vec_mul_u64(struct vec64 a, struct vec64 b)
{
    return (struct vec64){a.low * b.low, vec_mul_high_u32(a.low, b.low) + a.low * b.high + a.high * b.low};
}

ALWAYS_INLINE struct vec64 vec_min_u64(struct vec64 a, struct vec64 b) { return select64(vec_less_u64(a, b), a, b); }
ALWAYS_INLINE struct vec64 vec_max_u64(struct vec64 a, struct vec64 b) { return select64(vec_less_u64(a, b), b, a); }
ALWAYS_INLINE struct vec64 vec_min_i64(struct vec64 a, struct vec64 b) { return select64(vec_less_i64(a, b), a, b); }
ALWAYS_INLINE struct vec64 vec_max_i64(struct vec64 a, struct vec64 b) { return select64(vec_less_i64(a, b), b, a); }

ALWAYS_INLINE struct vec64 vec_add_saturate_u64(struct vec64 a, struct vec64 b)
{
    return vec_add_u64(vec_min_u64(a, (struct vec64){~b.low, ~b.high}), b);
}
ALWAYS_INLINE struct vec64 vec_sub_saturate_u64(struct vec64 a, struct vec64 b)
{
    return vec_sub_u64(vec_max_u64(a, b), b);
}

#define SHIFT_64_KERNEL(name, shift)                                                           \
    ALWAYS_INLINE struct vec64 name(vec count, struct vec64 a)                                 \
    {                                                                                          \
        struct vec64 counts = zero_extend64(count & 63);                                       \
        return join64(shift(lower64(a), lower64(counts)), shift(upper64(a), upper64(counts))); \
    }

SHIFT_64_KERNEL(vec_shift_left_b64, shl_each_i64)
SHIFT_64_KERNEL(vec_shift_right_u64, shr_each_u64)
SHIFT_64_KERNEL(vec_shift_right_i64, shr_each_i64)

ALWAYS_INLINE struct vec64 vec_shift_add_u64(struct vec64 a, vec count, struct vec64 c)
{
    count &= 7;
    count = select_i32(gt_i32(count, splat_i32(4)), (vec){0}, count);
    return vec_add_u64((struct vec64){a.low << count, a.high << count | a.low >> 1 >> (count ^ 31)}, c);
}

/* A product's high word is at most 0xfffffffe, so a sum that wraps has a lower high word than its addend. */
ALWAYS_INLINE struct vec64 vec_mad_wide_carry_u32(vec a, vec b, struct vec64 c, mask32 *carry)
{
    struct vec64 sum = vec_mad_wide_u32(a, b, c);
    *carry = gt_u32(c.high, sum.high);
    return sum;
}

/* The exact sum's sign is the majority of the signs of the product, the addend and the wrapped sum. A zero product may
 * count as negative, since the other two then agree. */
ALWAYS_INLINE struct vec64 vec_mad_wide_carry_i32(vec a, vec b, struct vec64 c, mask32 *carry)
{
    struct vec64 sum = vec_mad_wide_i32(a, b, c);
    *carry = gt_i32((vec){0}, select_bits(c.high ^ sum.high, a ^ b, c.high));
    return sum;
}

ALWAYS_INLINE struct vec64 vec_mad_wide_carry_saturate_u32(vec a, vec b, struct vec64 c, mask32 *carry)
{
    struct vec64 sum = vec_mad_wide_carry_u32(a, b, c, carry);
    return (struct vec64){sum.low | vec_of_mask32(*carry), sum.high | vec_of_mask32(*carry)};
}
ALWAYS_INLINE struct vec64 vec_mad_wide_carry_saturate_i32(vec a, vec b, struct vec64 c, mask32 *carry)
{
    struct vec64 sum = vec_mad_wide_carry_i32(a, b, c, carry);
    vec sign = vec_of_mask32(*carry);
    return select64(gt_i32((vec){0}, sign ^ sum.high), (struct vec64){~sign, end_of_i32(sign)}, sum);
}

ALWAYS_INLINE struct vec64 vec_mad_wide_saturate_u32(vec a, vec b, struct vec64 c)
{
    mask32 carry;
    return vec_mad_wide_carry_saturate_u32(a, b, c, &carry);
}
ALWAYS_INLINE struct vec64 vec_mad_wide_saturate_i32(vec a, vec b, struct vec64 c)
{
    mask32 carry;
    return vec_mad_wide_carry_saturate_i32(a, b, c, &carry);
}
