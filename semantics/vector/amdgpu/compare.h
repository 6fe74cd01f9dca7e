/* Comparisons and classification. */
#pragma once

#include "semantics/vector/amdgpu/integer64.h"
#include "semantics/vector/amdgpu/layout.h"

ALWAYS_INLINE mask32 vec_equal_b32(vec a, vec b) { return eq_i32(a, b); }
ALWAYS_INLINE mask32 vec_less_u32(vec a, vec b) { return gt_u32(b, a); }
ALWAYS_INLINE mask32 vec_less_i32(vec a, vec b) { return gt_i32(b, a); }

ALWAYS_INLINE mask32 vec_equal_b16(vec a, vec b) { return eq_i32(a << 16, b << 16); }
ALWAYS_INLINE mask32 vec_less_u16(vec a, vec b) { return gt_i32(even_u16(b), even_u16(a)); }
ALWAYS_INLINE mask32 vec_less_i16(vec a, vec b) { return gt_i32(b << 16, a << 16); }

ALWAYS_INLINE mask32 vec_equal_b64(struct vec64 a, struct vec64 b)
{
    return eq_i32((a.low ^ b.low) | (a.high ^ b.high), (vec){0});
}

ALWAYS_INLINE mask32 vec_not_equal_b16(vec a, vec b) { return ~vec_equal_b16(a, b); }
ALWAYS_INLINE mask32 vec_less_equal_u16(vec a, vec b) { return ~vec_less_u16(b, a); }
ALWAYS_INLINE mask32 vec_less_equal_i16(vec a, vec b) { return ~vec_less_i16(b, a); }
ALWAYS_INLINE mask32 vec_never_b16(__attribute__((unused)) vec a) { return mask32_of_bits(0); }
ALWAYS_INLINE mask32 vec_always_b16(vec a) { return ~vec_never_b16(a); }

ALWAYS_INLINE mask32 vec_not_equal_b32(vec a, vec b) { return ~vec_equal_b32(a, b); }
ALWAYS_INLINE mask32 vec_less_equal_u32(vec a, vec b) { return ~vec_less_u32(b, a); }
ALWAYS_INLINE mask32 vec_less_equal_i32(vec a, vec b) { return ~vec_less_i32(b, a); }
ALWAYS_INLINE mask32 vec_never_b32(__attribute__((unused)) vec a) { return mask32_of_bits(0); }
ALWAYS_INLINE mask32 vec_always_b32(vec a) { return ~vec_never_b32(a); }

ALWAYS_INLINE mask32 vec_not_equal_b64(struct vec64 a, struct vec64 b) { return ~vec_equal_b64(a, b); }
ALWAYS_INLINE mask32 vec_less_equal_u64(struct vec64 a, struct vec64 b) { return ~vec_less_u64(b, a); }
ALWAYS_INLINE mask32 vec_less_equal_i64(struct vec64 a, struct vec64 b) { return ~vec_less_i64(b, a); }
ALWAYS_INLINE mask32 vec_never_b64(__attribute__((unused)) struct vec64 a) { return mask32_of_bits(0); }
ALWAYS_INLINE mask32 vec_always_b64(struct vec64 a) { return ~vec_never_b64(a); }

ALWAYS_INLINE mask32 lg_f32(vec a, vec b) { return lt_f32(a, b) | lt_f32(b, a); }
ALWAYS_INLINE mask64 lg_f64(vec a, vec b) { return lt_f64(a, b) | lt_f64(b, a); }

/* `sense` is + to keep the primitive's answer, or ~ for the opposite. */
#define FLOAT_COMPARISON_KERNELS(f16_name, f32_name, f64_name, sense, primitive)                                     \
    ALWAYS_INLINE mask32 f16_name(vec a, vec b) { return sense primitive##_f32(f32_from_f16(a), f32_from_f16(b)); }  \
    ALWAYS_INLINE mask32 f32_name(vec a, vec b) { return sense primitive##_f32(a, b); }                              \
    ALWAYS_INLINE mask32 f64_name(struct vec64 a, struct vec64 b)                                                    \
    {                                                                                                                \
        return sense join_masks64(primitive##_f64(lower64(a), lower64(b)), primitive##_f64(upper64(a), upper64(b))); \
    }

FLOAT_COMPARISON_KERNELS(vec_less_f16, vec_less_f32, vec_less_f64, +, lt)
FLOAT_COMPARISON_KERNELS(vec_less_equal_f16, vec_less_equal_f32, vec_less_equal_f64, +, le)
FLOAT_COMPARISON_KERNELS(vec_equal_f16, vec_equal_f32, vec_equal_f64, +, eq)
FLOAT_COMPARISON_KERNELS(vec_less_greater_f16, vec_less_greater_f32, vec_less_greater_f64, +, lg)
FLOAT_COMPARISON_KERNELS(vec_unordered_f16, vec_unordered_f32, vec_unordered_f64, +, unordered)
FLOAT_COMPARISON_KERNELS(vec_not_less_f16, vec_not_less_f32, vec_not_less_f64, ~, lt)
FLOAT_COMPARISON_KERNELS(vec_not_less_equal_f16, vec_not_less_equal_f32, vec_not_less_equal_f64, ~, le)
FLOAT_COMPARISON_KERNELS(vec_not_equal_f16, vec_not_equal_f32, vec_not_equal_f64, ~, eq)
FLOAT_COMPARISON_KERNELS(vec_not_less_greater_f16, vec_not_less_greater_f32, vec_not_less_greater_f64, ~, lg)
FLOAT_COMPARISON_KERNELS(vec_not_unordered_f16, vec_not_unordered_f32, vec_not_unordered_f64, ~, unordered)

/* `top` is the float's top 32 bits, with bit 0 set if any lower bit is. Classes 0 and 1 are the NaNs. From 6 up come
 * +0, denormals, normals and infinity, and from 5 down their negatives. */
ALWAYS_INLINE mask32 in_class(struct layout l, vec top, vec classes)
{
    enum { POSITIVE_ZERO = 6 };
    vec magnitude = magnitudes(l, top);
    vec size = min_u32(magnitude, splat_i32(1)) - vec_of_mask32(~are_tiny(l, top)) - vec_of_mask32(~are_finite(l, top));
    vec number = POSITIVE_ZERO + (size ^ shr_i32(top, 31));
    vec class = select_i32(are_nan(l, top), magnitude >> (l.fraction_bits - 1) & 1, number);
    return overlap_i32(classes >> class, splat_i32(1));
}

ALWAYS_INLINE mask32 vec_class_f32(vec a, vec classes) { return in_class(LAYOUT_f32, a, classes); }
ALWAYS_INLINE mask32 vec_class_f16(vec a, vec classes) { return in_class(top_word_of(LAYOUT_f16), a << 16, classes); }
ALWAYS_INLINE mask32 vec_class_f64(struct vec64 a, vec classes)
{
    return in_class(top_word_of(LAYOUT_f64), a.high | min_u32(a.low, splat_i32(1)), classes);
}
