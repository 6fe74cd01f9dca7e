/* Float minima, maxima and medians. All of them put -0 below +0; they differ in what a NaN does. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

enum nan_rule {
    NAN_RULE_number, /* v_min_num: a number beats a NaN */
    NAN_RULE_nan,    /* v_minimum: a NaN beats a number */
    NAN_RULE_legacy, /* gfx11's v_min: a number beats a NaN, but in IEEE mode a signalling NaN beats all */
};

enum extreme { EXTREME_min, EXTREME_max };

static inline uint64_t alu_choose_nan(struct float_format format, enum nan_rule rule, uint64_t a, uint64_t b,
                                      struct alu_mode mode)
{
    bool a_is_nan = alu_is_nan(format, a), b_is_nan = alu_is_nan(format, b);
    if (rule == NAN_RULE_nan)
        return alu_quiet(format, a_is_nan ? a : b);
    if (rule == NAN_RULE_number)
        return alu_quiet(format, b_is_nan ? a : b);
    if (mode.ieee && soft_is_signalling(alu_value(format, a)))
        return alu_quiet(format, a);
    if (mode.ieee && soft_is_signalling(alu_value(format, b)))
        return alu_quiet(format, b);
    return b_is_nan ? a : b;
}

ALWAYS_INLINE uint64_t alu_extreme(struct float_format format, enum nan_rule rule, enum extreme extreme, uint64_t a,
                                   uint64_t b, struct alu_mode mode)
{
    enum soft_order order = alu_compare(format, a, b);
    if (order == SOFT_UNORDERED)
        return alu_choose_nan(format, rule, a, b, mode);
    bool a_is_lower = order & (a & format_sign_bit(format) ? SOFT_LESS | SOFT_EQUAL : SOFT_LESS);
    return a_is_lower == (extreme == EXTREME_min) ? a : b;
}

#define EXTREME_OF_TWO(name, F, extreme, rule)                                                       \
    static inline F##_bits name(F##_bits a, F##_bits b, struct alu_mode mode)                        \
    {                                                                                                \
        return (F##_bits)alu_extreme(FORMAT_OF_##F, NAN_RULE_##rule, EXTREME_##extreme, a, b, mode); \
    }

FOR_FLOATS(EXTREME_OF_TWO, ref_min_number_f16, ref_min_number_f32, ref_min_number_f64, min, number)
FOR_FLOATS(EXTREME_OF_TWO, ref_max_number_f16, ref_max_number_f32, ref_max_number_f64, max, number)
FOR_FLOATS(EXTREME_OF_TWO, ref_min_nan_f16, ref_min_nan_f32, ref_min_nan_f64, min, nan)
FOR_FLOATS(EXTREME_OF_TWO, ref_max_nan_f16, ref_max_nan_f32, ref_max_nan_f64, max, nan)
FOR_FLOATS(EXTREME_OF_TWO, ref_min_legacy_f16, ref_min_legacy_f32, ref_min_legacy_f64, min, legacy)
FOR_FLOATS(EXTREME_OF_TWO, ref_max_legacy_f16, ref_max_legacy_f32, ref_max_legacy_f64, max, legacy)
EXTREME_OF_TWO(ref_min_number_bf16, bf16, min, number)
EXTREME_OF_TWO(ref_max_number_bf16, bf16, max, number)

#define EXTREME_OF_THREE(f16_name, f32_name, first, second)                                   \
    static inline f16_bits f16_name(f16_bits a, f16_bits b, f16_bits c, struct alu_mode mode) \
    {                                                                                         \
        return second##_f16(first##_f16(a, b, mode), c, mode);                                \
    }                                                                                         \
    static inline f32_bits f32_name(f32_bits a, f32_bits b, f32_bits c, struct alu_mode mode) \
    {                                                                                         \
        return second##_f32(first##_f32(a, b, mode), c, mode);                                \
    }

EXTREME_OF_THREE(ref_min3_number_f16, ref_min3_number_f32, ref_min_number, ref_min_number)
EXTREME_OF_THREE(ref_max3_number_f16, ref_max3_number_f32, ref_max_number, ref_max_number)
EXTREME_OF_THREE(ref_min_max_number_f16, ref_min_max_number_f32, ref_min_number, ref_max_number)
EXTREME_OF_THREE(ref_max_min_number_f16, ref_max_min_number_f32, ref_max_number, ref_min_number)
EXTREME_OF_THREE(ref_min3_nan_f16, ref_min3_nan_f32, ref_min_nan, ref_min_nan)
EXTREME_OF_THREE(ref_max3_nan_f16, ref_max3_nan_f32, ref_max_nan, ref_max_nan)
EXTREME_OF_THREE(ref_min_max_nan_f16, ref_min_max_nan_f32, ref_min_nan, ref_max_nan)
EXTREME_OF_THREE(ref_max_min_nan_f16, ref_max_min_nan_f32, ref_max_nan, ref_min_nan)
EXTREME_OF_THREE(ref_min3_legacy_f16, ref_min3_legacy_f32, ref_min_legacy, ref_min_legacy)
EXTREME_OF_THREE(ref_max3_legacy_f16, ref_max3_legacy_f32, ref_max_legacy, ref_max_legacy)
EXTREME_OF_THREE(ref_min_max_legacy_f16, ref_min_max_legacy_f32, ref_min_legacy, ref_max_legacy)
EXTREME_OF_THREE(ref_max_min_legacy_f16, ref_max_min_legacy_f32, ref_max_legacy, ref_min_legacy)

/* Among NaNs the median is the minimum. */
#define FLOAT_MEDIAN(name, F, rule)                                                                       \
    static inline F##_bits name(F##_bits a, F##_bits b, F##_bits c, struct alu_mode mode)                 \
    {                                                                                                     \
        F##_bits least = ref_min3_##rule##_##F(a, b, c, mode);                                            \
        if (alu_is_nan(FORMAT_OF_##F, a) || alu_is_nan(FORMAT_OF_##F, b) || alu_is_nan(FORMAT_OF_##F, c)) \
            return least;                                                                                 \
        return a ^ b ^ c ^ least ^ ref_max3_##rule##_##F(a, b, c, mode);                                  \
    }

FLOAT_MEDIAN(ref_median_number_f16, f16, number)
FLOAT_MEDIAN(ref_median_number_f32, f32, number)
FLOAT_MEDIAN(ref_median_legacy_f16, f16, legacy)
FLOAT_MEDIAN(ref_median_legacy_f32, f32, legacy)
