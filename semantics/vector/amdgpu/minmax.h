/* Float minima, maxima and medians. The 16-bit kernels work on both halves of a lane, so they serve packed too. */
#pragma once

#include "semantics/vector/amdgpu/layout.h"

/* Negative floats are ordered against their bits. */
ALWAYS_INLINE layout_mask are_higher(struct layout l, vec a, vec b)
{
    return greater_in(l, a, b) ^ are_negative(l, a & b);
}

/* These two are undefined for a NaN. */
ALWAYS_INLINE vec plain_min(struct layout l, vec a, vec b)
{
    return l.width == 32   ? smaller_f32(a, b)
           : l.width == 64 ? smaller_f64(a, b)
                           : select_in(l, are_higher(l, a, b), b, a);
}
ALWAYS_INLINE vec plain_max(struct layout l, vec a, vec b)
{
    return l.width == 32   ? larger_f32(a, b)
           : l.width == 64 ? larger_f64(a, b)
                           : select_in(l, are_higher(l, a, b), a, b);
}

ALWAYS_INLINE bool any_nan(struct layout l, vec a, vec b)
{
    return l.width == 32   ? any_mask32(unordered_f32(a, b))
           : l.width == 64 ? any_mask64(unordered_f64(a, b))
                           : any_mask16(are_nan(l, a) | are_nan(l, b));
}

/* Each rule mends `plain` in the lanes where `a` or `b` is a NaN. */
ALWAYS_INLINE vec skipping_nans(struct layout l, vec plain, vec a, vec b)
{
    return select_in(l, are_nan(l, b), a, select_in(l, are_nan(l, a), b, plain));
}
ALWAYS_INLINE vec preferring(struct layout l, vec plain, layout_mask take_a, vec a, layout_mask take_b, vec b)
{
    return select_in(l, take_a | take_b, with_quiet_bit(l, select_in(l, take_a, a, b)), plain);
}
ALWAYS_INLINE vec by_rule_number(struct layout l, vec plain, vec a, vec b, __attribute__((unused)) bool ieee)
{
    return quieted(l, skipping_nans(l, plain, a, b));
}
ALWAYS_INLINE vec by_rule_nan(struct layout l, vec plain, vec a, vec b, __attribute__((unused)) bool ieee)
{
    return preferring(l, plain, are_nan(l, a), a, are_nan(l, b), b);
}
ALWAYS_INLINE vec by_rule_legacy(struct layout l, vec plain, vec a, vec b, bool ieee)
{
    vec number = skipping_nans(l, plain, a, b);
    return ieee ? preferring(l, number, are_signalling(l, a), a, are_signalling(l, b), b) : number;
}

#define EXTREME_OPERATION(name, extreme, rule)                                                 \
    ALWAYS_INLINE vec name(struct layout l, vec a, vec b, struct alu_mode mode)                \
    {                                                                                          \
        vec plain = plain_##extreme(l, a, b);                                                  \
        return UNLIKELY(any_nan(l, a, b)) ? by_rule_##rule(l, plain, a, b, mode.ieee) : plain; \
    }

EXTREME_OPERATION(min_number, min, number)
EXTREME_OPERATION(max_number, max, number)
EXTREME_OPERATION(min_nan, min, nan)
EXTREME_OPERATION(max_nan, max, nan)
EXTREME_OPERATION(min_legacy, min, legacy)
EXTREME_OPERATION(max_legacy, max, legacy)

#define EXTREME_KERNEL(name, F, extreme) \
    ALWAYS_INLINE vec name(vec a, vec b, struct alu_mode mode) { return extreme(LAYOUT_##F, a, b, mode); }

#define EXTREME_KERNELS(f16_name, f32_name, f64_name, extreme)                                \
    EXTREME_KERNEL(f16_name, f16, extreme)                                                    \
    EXTREME_KERNEL(f32_name, f32, extreme)                                                    \
    ALWAYS_INLINE struct vec64 f64_name(struct vec64 a, struct vec64 b, struct alu_mode mode) \
    {                                                                                         \
        return join64(extreme(LAYOUT_f64, lower64(a), lower64(b), mode),                      \
                      extreme(LAYOUT_f64, upper64(a), upper64(b), mode));                     \
    }

EXTREME_KERNELS(vec_min_number_f16, vec_min_number_f32, vec_min_number_f64, min_number)
EXTREME_KERNELS(vec_max_number_f16, vec_max_number_f32, vec_max_number_f64, max_number)
EXTREME_KERNELS(vec_min_nan_f16, vec_min_nan_f32, vec_min_nan_f64, min_nan)
EXTREME_KERNELS(vec_max_nan_f16, vec_max_nan_f32, vec_max_nan_f64, max_nan)
EXTREME_KERNELS(vec_min_legacy_f16, vec_min_legacy_f32, vec_min_legacy_f64, min_legacy)
EXTREME_KERNELS(vec_max_legacy_f16, vec_max_legacy_f32, vec_max_legacy_f64, max_legacy)
EXTREME_KERNEL(vec_min_number_bf16, bf16, min_number)
EXTREME_KERNEL(vec_max_number_bf16, bf16, max_number)

#define NESTED_EXTREME_KERNELS(f16_name, f32_name, first, second)          \
    ALWAYS_INLINE vec f16_name(vec a, vec b, vec c, struct alu_mode mode)  \
    {                                                                      \
        return second(LAYOUT_f16, first(LAYOUT_f16, a, b, mode), c, mode); \
    }                                                                      \
    ALWAYS_INLINE vec f32_name(vec a, vec b, vec c, struct alu_mode mode)  \
    {                                                                      \
        return second(LAYOUT_f32, first(LAYOUT_f32, a, b, mode), c, mode); \
    }

NESTED_EXTREME_KERNELS(vec_min3_number_f16, vec_min3_number_f32, min_number, min_number)
NESTED_EXTREME_KERNELS(vec_max3_number_f16, vec_max3_number_f32, max_number, max_number)
NESTED_EXTREME_KERNELS(vec_min_max_number_f16, vec_min_max_number_f32, min_number, max_number)
NESTED_EXTREME_KERNELS(vec_max_min_number_f16, vec_max_min_number_f32, max_number, min_number)
NESTED_EXTREME_KERNELS(vec_min3_nan_f16, vec_min3_nan_f32, min_nan, min_nan)
NESTED_EXTREME_KERNELS(vec_max3_nan_f16, vec_max3_nan_f32, max_nan, max_nan)
NESTED_EXTREME_KERNELS(vec_min_max_nan_f16, vec_min_max_nan_f32, min_nan, max_nan)
NESTED_EXTREME_KERNELS(vec_max_min_nan_f16, vec_max_min_nan_f32, max_nan, min_nan)
NESTED_EXTREME_KERNELS(vec_min3_legacy_f16, vec_min3_legacy_f32, min_legacy, min_legacy)
NESTED_EXTREME_KERNELS(vec_max3_legacy_f16, vec_max3_legacy_f32, max_legacy, max_legacy)
NESTED_EXTREME_KERNELS(vec_min_max_legacy_f16, vec_min_max_legacy_f32, min_legacy, max_legacy)
NESTED_EXTREME_KERNELS(vec_max_min_legacy_f16, vec_max_min_legacy_f32, max_legacy, min_legacy)

#define MEDIAN_KERNEL(name, F, min3)                                                                    \
    ALWAYS_INLINE vec name(vec a, vec b, vec c, struct alu_mode mode)                                   \
    {                                                                                                   \
        struct layout l = LAYOUT_##F;                                                                   \
        vec plain = plain_max(l, plain_min(l, a, b), plain_min(l, plain_max(l, a, b), c));              \
        if (LIKELY(!any_nan(l, a, b) && !any_nan(l, c, c)))                                             \
            return plain;                                                                               \
        return select_in(l, are_nan(l, a) | are_nan(l, b) | are_nan(l, c), min3(a, b, c, mode), plain); \
    }

MEDIAN_KERNEL(vec_median_number_f16, f16, vec_min3_number_f16)
MEDIAN_KERNEL(vec_median_number_f32, f32, vec_min3_number_f32)
MEDIAN_KERNEL(vec_median_legacy_f16, f16, vec_min3_legacy_f16)
MEDIAN_KERNEL(vec_median_legacy_f32, f32, vec_min3_legacy_f32)
