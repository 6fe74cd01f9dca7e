/* Integer arithmetic on 16 and 32 bits. The 16-bit kernels work on both halves of a lane, so they serve packed too. */
#pragma once

#include "semantics/vector/amdgpu/vec64.h"

ALWAYS_INLINE vec vec_add_u32(vec a, vec b) { return a + b; }
ALWAYS_INLINE vec vec_sub_u32(vec a, vec b) { return a - b; }
ALWAYS_INLINE vec vec_add3_u32(vec a, vec b, vec c) { return a + b + c; }
ALWAYS_INLINE vec vec_xor_add_u32(vec a, vec b, vec c) { return (a ^ b) + c; }
ALWAYS_INLINE vec vec_shift_add_u32(vec a, vec count, vec c) { return (a << (count & 31)) + c; }
ALWAYS_INLINE vec vec_add_shift_u32(vec a, vec b, vec count) { return (a + b) << (count & 31); }

ALWAYS_INLINE vec vec_add_saturate_u32(vec a, vec b) { return min_u32(a, ~b) + b; }
ALWAYS_INLINE vec vec_sub_saturate_u32(vec a, vec b) { return max_u32(a, b) - b; }

/* The end of int32_t's range that has the sign of `a`. */
ALWAYS_INLINE vec end_of_i32(vec a) { return shr_i32(a, 31) ^ INT32_MAX; }

ALWAYS_INLINE vec vec_add_saturate_i32(vec a, vec b)
{
    vec sum = a + b;
    return select_i32(gt_i32((vec){0}, (sum ^ a) & (sum ^ b)), end_of_i32(a), sum);
}
ALWAYS_INLINE vec vec_sub_saturate_i32(vec a, vec b)
{
    vec difference = a - b;
    return select_i32(gt_i32((vec){0}, (difference ^ a) & (a ^ b)), end_of_i32(a), difference);
}

ALWAYS_INLINE vec vec_add_u16(vec a, vec b) { return add_i16(a, b); }
ALWAYS_INLINE vec vec_sub_u16(vec a, vec b) { return sub_i16(a, b); }
ALWAYS_INLINE vec vec_add_saturate_u16(vec a, vec b) { return add_sat_u16(a, b); }
ALWAYS_INLINE vec vec_add_saturate_i16(vec a, vec b) { return add_sat_i16(a, b); }
ALWAYS_INLINE vec vec_sub_saturate_u16(vec a, vec b) { return sub_sat_u16(a, b); }
ALWAYS_INLINE vec vec_sub_saturate_i16(vec a, vec b) { return sub_sat_i16(a, b); }

ALWAYS_INLINE vec vec_min_u16(vec a, vec b) { return min_u16(a, b); }
ALWAYS_INLINE vec vec_min_i16(vec a, vec b) { return min_i16(a, b); }
ALWAYS_INLINE vec vec_min_u32(vec a, vec b) { return min_u32(a, b); }
ALWAYS_INLINE vec vec_min_i32(vec a, vec b) { return min_i32(a, b); }
ALWAYS_INLINE vec vec_max_u16(vec a, vec b) { return max_u16(a, b); }
ALWAYS_INLINE vec vec_max_i16(vec a, vec b) { return max_i16(a, b); }
ALWAYS_INLINE vec vec_max_u32(vec a, vec b) { return max_u32(a, b); }
ALWAYS_INLINE vec vec_max_i32(vec a, vec b) { return max_i32(a, b); }

#define NESTED_KERNELS(u16_name, i16_name, u32_name, i32_name, first, second)                      \
    ALWAYS_INLINE vec u16_name(vec a, vec b, vec c) { return second##_u16(first##_u16(a, b), c); } \
    ALWAYS_INLINE vec i16_name(vec a, vec b, vec c) { return second##_i16(first##_i16(a, b), c); } \
    ALWAYS_INLINE vec u32_name(vec a, vec b, vec c) { return second##_u32(first##_u32(a, b), c); } \
    ALWAYS_INLINE vec i32_name(vec a, vec b, vec c) { return second##_i32(first##_i32(a, b), c); }

NESTED_KERNELS(vec_min3_u16, vec_min3_i16, vec_min3_u32, vec_min3_i32, min, min)
NESTED_KERNELS(vec_max3_u16, vec_max3_i16, vec_max3_u32, vec_max3_i32, max, max)
NESTED_KERNELS(vec_min_max_u16, vec_min_max_i16, vec_min_max_u32, vec_min_max_i32, min, max)
NESTED_KERNELS(vec_max_min_u16, vec_max_min_i16, vec_max_min_u32, vec_max_min_i32, max, min)
NESTED_KERNELS(vec_add_min_u16, vec_add_min_i16, vec_add_min_u32, vec_add_min_i32, vec_add_saturate, min)
NESTED_KERNELS(vec_add_max_u16, vec_add_max_i16, vec_add_max_u32, vec_add_max_i32, vec_add_saturate, max)

ALWAYS_INLINE vec vec_median_u16(vec a, vec b, vec c) { return max_u16(min_u16(a, b), vec_max_min_u16(a, b, c)); }
ALWAYS_INLINE vec vec_median_i16(vec a, vec b, vec c) { return max_i16(min_i16(a, b), vec_max_min_i16(a, b, c)); }
ALWAYS_INLINE vec vec_median_u32(vec a, vec b, vec c) { return max_u32(min_u32(a, b), vec_max_min_u32(a, b, c)); }
ALWAYS_INLINE vec vec_median_i32(vec a, vec b, vec c) { return max_i32(min_i32(a, b), vec_max_min_i32(a, b, c)); }

ALWAYS_INLINE vec limit_i32(vec a, int32_t least, int32_t most)
{
    return min_i32(max_i32(a, splat_i32(least)), splat_i32(most));
}

ALWAYS_INLINE vec vec_extend_u16(vec a) { return even_u16(a); }
ALWAYS_INLINE vec vec_extend_i16(vec a) { return even_i16(a); }

/* Carries. */

ALWAYS_INLINE vec vec_add_carry_out_u32(vec a, vec b, mask32 *carry_out)
{
    *carry_out = gt_u32(a, a + b);
    return a + b;
}
ALWAYS_INLINE vec vec_sub_carry_out_u32(vec a, vec b, mask32 *carry_out)
{
    *carry_out = gt_u32(b, a);
    return a - b;
}
ALWAYS_INLINE vec vec_add_carry_u32(vec a, vec b, mask32 carry, mask32 *carry_out)
{
    vec sum = a + b - vec_of_mask32(carry);
    *carry_out = gt_i32((vec){0}, (a & b) | ((a | b) & ~sum));
    return sum;
}
ALWAYS_INLINE vec vec_sub_carry_u32(vec a, vec b, mask32 carry, mask32 *carry_out)
{
    vec difference = a - b + vec_of_mask32(carry);
    *carry_out = gt_i32((vec){0}, (~a & b) | ((~a | b) & difference));
    return difference;
}

ALWAYS_INLINE vec vec_add_carry_saturate_u32(vec a, vec b, mask32 carry, mask32 *carry_out)
{
    vec wrapped = vec_add_carry_u32(a, b, carry, carry_out);
    return select_i32(*carry_out, splat_i32(UINT32_MAX), wrapped);
}
ALWAYS_INLINE vec vec_add_carry_out_saturate_u32(vec a, vec b, mask32 *carry_out)
{
    return vec_add_carry_saturate_u32(a, b, mask32_of_bits(0), carry_out);
}

ALWAYS_INLINE vec vec_sub_carry_saturate_u32(vec a, vec b, mask32 carry, mask32 *carry_out)
{
    vec wrapped = vec_sub_carry_u32(a, b, carry, carry_out);
    return select_i32(*carry_out, splat_i32(0), wrapped);
}
ALWAYS_INLINE vec vec_sub_carry_out_saturate_u32(vec a, vec b, mask32 *carry_out)
{
    return vec_sub_carry_saturate_u32(a, b, mask32_of_bits(0), carry_out);
}

/* Products. */

ALWAYS_INLINE vec vec_mul_u32(vec a, vec b) { return a * b; }
ALWAYS_INLINE vec vec_mad_u32(vec a, vec b, vec c) { return a * b + c; }

ALWAYS_INLINE vec high_words(vec even, vec odd) { return select_bits(splat_i64(UINT32_MAX), shr_u64(even, 32), odd); }
ALWAYS_INLINE vec vec_mul_high_u32(vec a, vec b)
{
    return high_words(mul_even_u32(a, b), mul_even_u32(shr_u64(a, 32), shr_u64(b, 32)));
}
ALWAYS_INLINE vec vec_mul_high_i32(vec a, vec b)
{
    return high_words(mul_even_i32(a, b), mul_even_i32(shr_u64(a, 32), shr_u64(b, 32)));
}

/* a * b + c in 64 bits, wrapping. */
#define WIDE_MULTIPLY_ADD(name, T)                                                                  \
    ALWAYS_INLINE struct vec64 name(vec a, vec b, struct vec64 c)                                   \
    {                                                                                               \
        return join64(add_i64(mul_even_##T(zip_lower_i32(a, a), zip_lower_i32(b, b)), lower64(c)),  \
                      add_i64(mul_even_##T(zip_upper_i32(a, a), zip_upper_i32(b, b)), upper64(c))); \
    }

WIDE_MULTIPLY_ADD(vec_mad_wide_u32, u32)
WIDE_MULTIPLY_ADD(vec_mad_wide_i32, i32)

ALWAYS_INLINE vec vec_mad_saturate_u32(vec a, vec b, vec c)
{
    struct vec64 exact = vec_mad_wide_u32(a, b, zero_extend64(c));
    return exact.low | vec_of_mask32(ne_i32(exact.high, (vec){0}));
}
ALWAYS_INLINE vec vec_mad_saturate_i32(vec a, vec b, vec c)
{
    struct vec64 exact = vec_mad_wide_i32(a, b, sign_extend64(c));
    return select_i32(eq_i32(exact.high, shr_i32(exact.low, 31)), exact.low, end_of_i32(exact.high));
}

ALWAYS_INLINE vec low_u24(vec a) { return a & 0xffffff; }
ALWAYS_INLINE vec low_i24(vec a) { return shr_i32(a << 8, 8); }

/* Narrow factors, with an addend and a result of type R. */
#define MULTIPLY_ADD_KERNELS(wrapping, saturating, R, widen)                            \
    ALWAYS_INLINE vec wrapping(vec a, vec b, vec c) { return widen(a) * widen(b) + c; } \
    ALWAYS_INLINE vec saturating(vec a, vec b, vec c) { return vec_mad_saturate_##R(widen(a), widen(b), c); }

MULTIPLY_ADD_KERNELS(vec_mad_u32_u24, vec_mad_saturate_u32_u24, u32, low_u24)
MULTIPLY_ADD_KERNELS(vec_mad_i32_i24, vec_mad_saturate_i32_i24, i32, low_i24)
MULTIPLY_ADD_KERNELS(vec_mad_u32_u16, vec_mad_saturate_u32_u16, u32, even_u16)
MULTIPLY_ADD_KERNELS(vec_mad_i32_i16, vec_mad_saturate_i32_i16, i32, even_i16)

ALWAYS_INLINE vec vec_mul_u24(vec a, vec b) { return low_u24(a) * low_u24(b); }
ALWAYS_INLINE vec vec_mul_saturate_u24(vec a, vec b) { return vec_mad_saturate_u32_u24(a, b, (vec){0}); }
ALWAYS_INLINE vec vec_mul_high_u24(vec a, vec b) { return vec_mul_high_u32(low_u24(a), low_u24(b)); }

ALWAYS_INLINE vec vec_mul_i24(vec a, vec b) { return low_i24(a) * low_i24(b); }
ALWAYS_INLINE vec vec_mul_saturate_i24(vec a, vec b) { return vec_mad_saturate_i32_i24(a, b, (vec){0}); }
ALWAYS_INLINE vec vec_mul_high_i24(vec a, vec b) { return vec_mul_high_i32(low_i24(a), low_i24(b)); }

ALWAYS_INLINE vec vec_mul_u16(vec a, vec b) { return mul_i16(a, b); }
ALWAYS_INLINE vec vec_mad_u16_u16(vec a, vec b, vec c) { return add_i16(mul_i16(a, b), c); }
ALWAYS_INLINE vec vec_mad_saturate_u16_u16(vec a, vec b, vec c)
{
    return add_sat_u16(mul_i16(a, b), c) | vec_of_mask16(ne_i16(mul_high_u16(a, b), (vec){0}));
}
ALWAYS_INLINE vec vec_mad_saturate_i16_i16(vec a, vec b, vec c)
{
    return join_i16(limit_i32(even_i16(a) * even_i16(b) + even_i16(c), INT16_MIN, INT16_MAX),
                    limit_i32(odd_i16(a) * odd_i16(b) + odd_i16(c), INT16_MIN, INT16_MAX));
}
#define vec_mad_i16_i16 vec_mad_u16_u16
