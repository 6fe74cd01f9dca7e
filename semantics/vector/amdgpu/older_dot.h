/* The float dot products of the processors before gfx11. */
#pragma once

#include "semantics/vector/amdgpu/layout.h"
#include "semantics/vector/amdgpu/mfma_moderate.h"

ALWAYS_INLINE vec sum_of_two_products(vec a, vec b)
{
    return strict_add_f32(strict_mul_f32(f32_from_f16(a), f32_from_f16(b)),
                          strict_mul_f32(f32_from_f16(a >> 16), f32_from_f16(b >> 16)));
}

ALWAYS_INLINE vec vec_dot2_by_sums(vec a, vec b, vec acc)
{
    return strict_add_f32(sum_of_two_products(a, b), flushed(LAYOUT_f32, acc));
}

/* A matrix core gives one NaN and one zero. */
ALWAYS_INLINE vec canonical_sum(vec sum)
{
    return select_i32(is_nan_f32(sum), default_nans(LAYOUT_f32), add_f32(sum, (vec){0}));
}

ALWAYS_INLINE vec vec_dot2_flushed(vec a, vec b, vec acc)
{
    return canonical_sum(vec_dot2_by_sums(flushed(LAYOUT_f16, a), flushed(LAYOUT_f16, b), acc));
}

/* The aligned sum is made in f64, where every step is exact. A grid is a power of two. */
ALWAYS_INLINE vec in_steps(vec value, vec grid)
{
    return mul_f64(value, sub_i64(splat_i64(2 * (uint64_t)one_of(LAYOUT_f64)), grid));
}
ALWAYS_INLINE vec floor_to(vec value, vec grid) { return mul_f64(floor_f64(in_steps(value, grid)), grid); }

ALWAYS_INLINE vec stored_binade(vec a, float least, int half)
{
    return f64_from_f32(max_u32(a & (uint32_t)infinity_of(LAYOUT_f32), splat_f32(least)), half);
}

ALWAYS_INLINE vec aligned_sum(const vec a[2], const vec b[2], vec acc, float least_factor, int half)
{
    vec products[2], binade = splat_f64(0x1p-400);
    UNROLLED
    for (int i = 0; i < 2; i++) {
        products[i] = mul_f64(f64_from_f32(a[i], half), f64_from_f32(b[i], half));
        vec own = mul_f64(stored_binade(a[i], least_factor, half), stored_binade(b[i], least_factor, half));
        binade = select_i64(are_zero(LAYOUT_f64, products[i]), binade, larger_f64(binade, own));
    }
    vec grid = mul_f64(binade, splat_f64(0x1p-24)), top = larger_f64(binade, stored_binade(acc, __FLT_MIN__, half));
    vec sum = mul_f64(add_f64(trunc_f64(in_steps(products[0], grid)), trunc_f64(in_steps(products[1], grid))), grid);
    sum = add_f64(floor_to(sum, mul_f64(top, splat_f64(0x1p-32))),
                  floor_to(f64_from_f32(acc, half), mul_f64(top, splat_f64(0x1p-24))));
    vec leading = larger_f64(sum & splat_i64(infinity_of(LAYOUT_f64)), splat_f64(__FLT_MIN__));
    return floor_to(sum, mul_f64(leading, splat_f64(0x1p-31)));
}

/* Of the terms, only those that are not finite. */
ALWAYS_INLINE vec special_part(vec term) { return select_i32(are_finite(LAYOUT_f32, term), (vec){0}, term); }

ALWAYS_INLINE vec aligned_dot(const vec a[2], const vec b[2], vec acc, float least_factor)
{
    vec sum = f32_from_f64(aligned_sum(a, b, acc, least_factor, 0), aligned_sum(a, b, acc, least_factor, 1));
    vec special =
        add_f32(add_f32(special_part(mul_f32(a[0], b[0])), special_part(mul_f32(a[1], b[1]))), special_part(acc));
    return canonical_sum(select_i32(are_finite(LAYOUT_f32, special), sum, special));
}

static __attribute__((noinline, unused)) vec any_dot2_aligned_f16(vec a, vec b, vec acc)
{
    return aligned_dot((vec[]){f32_from_f16(a), f32_from_f16(a >> 16)}, (vec[]){f32_from_f16(b), f32_from_f16(b >> 16)},
                       acc, 0x1p-14f);
}

static __attribute__((noinline, unused)) vec any_dot2_aligned_bf16(vec a, vec b, vec acc)
{
    return aligned_dot((vec[]){f32_from_bf16(a), f32_from_high_bf16(a)},
                       (vec[]){f32_from_bf16(b), f32_from_high_bf16(b)}, acc, __FLT_MIN__);
}

/* As a matrix core's moderate step. False if some lane is not moderate. */
ALWAYS_INLINE bool moderate_aligned_dot(enum dot_type type, const vec a[2], const vec b[2], vec acc, vec *result)
{
    const vec least = splat_i32(least_exponent_field(type) << 23);
    vec products[2], binade = power_of_two(splat_i32(LEAST_MODERATE_SUM));
    mask32 extreme = is_outside(acc, 127 + LEAST_MODERATE_SUM, 127 + GREATEST_MODERATE_SUM);
    UNROLLED
    for (int i = 0; i < 2; i++) {
        const vec own = mul_f32(max_u32(a[i] & DOT_INFINITY, least), max_u32(b[i] & DOT_INFINITY, least));
        products[i] = mul_f32(a[i], b[i]);
        binade = max_u32(binade, select_i32(eq_f32(products[i], (vec){0}), (vec){0}, own));
        if (type == DOT_BF16)
            extreme |= is_outside(a[i], 127 + LEAST_MODERATE_FACTOR, UINT8_MAX - 2) |
                       is_outside(b[i], 127 + LEAST_MODERATE_FACTOR, UINT8_MAX - 2);
    }
    const vec scale = ((2 * 127u + TOP_FRACTION_BITS) << 23) - binade;
    const vec units = i32_from_f32(mul_f32(products[0], scale)) + i32_from_f32(mul_f32(products[1], scale));
    *result = add_moderate_sum(acc, units, scale, false);
    return !any_mask32(extreme | gt_i32(binade, power_of_two(splat_i32(2 * GREATEST_MODERATE_FACTOR))));
}

ALWAYS_INLINE vec vec_dot2_aligned_f16(vec a, vec b, vec acc)
{
    vec x[2], y[2], result;
    unpack_f16(x, a);
    unpack_f16(y, b);
    return LIKELY(moderate_aligned_dot(DOT_F16, x, y, acc, &result)) ? result : any_dot2_aligned_f16(a, b, acc);
}

ALWAYS_INLINE vec vec_dot2_aligned_bf16(vec a, vec b, vec acc)
{
    const vec x[] = {f32_from_bf16(a), f32_from_high_bf16(a)}, y[] = {f32_from_bf16(b), f32_from_high_bf16(b)};
    vec result;
    return LIKELY(moderate_aligned_dot(DOT_BF16, x, y, acc, &result)) ? result : any_dot2_aligned_bf16(a, b, acc);
}
