/* What AVX-512 does in an instruction or two, composed from the primitives of the including header. */
#pragma once

#include "semantics/host/sticky_float.h"

ALWAYS_INLINE vec floor_i32_from_f32(vec a) { return i32_from_f32(floor_f32(a)); }
ALWAYS_INLINE vec ceil_i32_from_f32(vec a) { return i32_from_f32(ceil_f32(a)); }

/* An error of zero is +0, and takes the product's sign by having one taken from it. */
ALWAYS_INLINE vec truncated_mul_f32(vec a, vec b)
{
    vec nearest = mul_f32(a, b), error = fma_f32(a, b, (vec)(-(vec_f32)nearest));
    return nearest + shr_i32((error + shr_i32(nearest, 31)) ^ nearest, 31);
}

/* Three factors reach across the whole range. The last is the farthest from 1, so that if an earlier product
 * underflows and rounds, the last one gives zero. Only the low 32 bits of a power reach the exponent field. */
#define SCALE_PRIMITIVE(N, bias, fraction_bits)                                                          \
    ALWAYS_INLINE vec normal_power_f##N(vec power)                                                       \
    {                                                                                                    \
        return min_i32(max_i32(power, splat_i32(1 - (bias))), splat_i32(bias));                          \
    }                                                                                                    \
    ALWAYS_INLINE vec times_power_f##N(vec a, vec power)                                                 \
    {                                                                                                    \
        return strict_mul_f##N(a, shl_i##N(power + (bias), fraction_bits));                              \
    }                                                                                                    \
    ALWAYS_INLINE vec scale_f##N(vec a, vec power)                                                       \
    {                                                                                                    \
        vec last = normal_power_f##N(power);                                                             \
        if (UNLIKELY(any_mask32(ne_i32(last, power)))) {                                                 \
            vec middle = normal_power_f##N(power - last);                                                \
            a = times_power_f##N(times_power_f##N(a, normal_power_f##N(power - last - middle)), middle); \
        }                                                                                                \
        return times_power_f##N(a, last);                                                                \
    }

SCALE_PRIMITIVE(32, 127, 23)
SCALE_PRIMITIVE(64, 1023, 52)

/* Magnified, so that the least error is still not zero as an f32. */
ALWAYS_INLINE vec magnified_fma_error(vec a, vec b, vec c, vec rounded, int half)
{
    return mul_f64(sub_f64(wide_fma_to_odd(a, b, c, half), f64_from_f32(rounded, half)), splat_f64(0x1p200));
}

ALWAYS_INLINE vec fma_to_odd_f32(vec a, vec b, vec c)
{
    vec rounded = strict_fma_f32(a, b, c);
    return to_odd_f32(rounded,
                      f32_from_f64(magnified_fma_error(a, b, c, rounded, 0), magnified_fma_error(a, b, c, rounded, 1)));
}

ALWAYS_INLINE vec short_fma_to_odd_f32(vec a, vec b, vec c)
{
    vec rounded = strict_fma_f32(a, b, c);
    return to_odd_f32(rounded, error_of_sum_f32(mul_f32(a, b), c, rounded));
}
