/* Comparisons and classification. `greater` and its kin are these with the sources reversed. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

#define INTEGER_COMPARISON(name16, name32, name64, sign, operator)                                     \
    static inline bool name16(uint16_t a, uint16_t b) { return (sign##16_t)a operator(sign##16_t) b; } \
    static inline bool name32(uint32_t a, uint32_t b) { return (sign##32_t)a operator(sign##32_t) b; } \
    static inline bool name64(uint64_t a, uint64_t b) { return (sign##64_t)a operator(sign##64_t) b; }

INTEGER_COMPARISON(ref_equal_b16, ref_equal_b32, ref_equal_b64, uint, ==)
INTEGER_COMPARISON(ref_not_equal_b16, ref_not_equal_b32, ref_not_equal_b64, uint, !=)
INTEGER_COMPARISON(ref_less_u16, ref_less_u32, ref_less_u64, uint, <)
INTEGER_COMPARISON(ref_less_i16, ref_less_i32, ref_less_i64, int, <)
INTEGER_COMPARISON(ref_less_equal_u16, ref_less_equal_u32, ref_less_equal_u64, uint, <=)
INTEGER_COMPARISON(ref_less_equal_i16, ref_less_equal_i32, ref_less_equal_i64, int, <=)

static inline bool ref_never_b16(__attribute__((unused)) uint16_t a) { return false; }
static inline bool ref_never_b32(__attribute__((unused)) uint32_t a) { return false; }
static inline bool ref_never_b64(__attribute__((unused)) uint64_t a) { return false; }
static inline bool ref_always_b16(__attribute__((unused)) uint16_t a) { return true; }
static inline bool ref_always_b32(__attribute__((unused)) uint32_t a) { return true; }
static inline bool ref_always_b64(__attribute__((unused)) uint64_t a) { return true; }

/* The bit that stands for each class in v_cmp_class. The positive classes mirror the negative ones. */
enum float_class {
    CLASS_SIGNALLING_NAN,
    CLASS_QUIET_NAN,
    CLASS_NEGATIVE_INFINITY,
    CLASS_NEGATIVE_NORMAL,
    CLASS_NEGATIVE_DENORMAL,
    CLASS_NEGATIVE_ZERO,
    CLASS_POSITIVE_ZERO,
    CLASS_POSITIVE_DENORMAL,
    CLASS_POSITIVE_NORMAL,
    CLASS_POSITIVE_INFINITY,
};

static inline enum float_class alu_classify(struct float_format format, uint64_t bits)
{
    struct soft value = alu_value(format, bits);
    if (soft_is_nan(value))
        return soft_is_signalling(value) ? CLASS_SIGNALLING_NAN : CLASS_QUIET_NAN;
    if (soft_is_infinite(value))
        return value.negative ? CLASS_NEGATIVE_INFINITY : CLASS_POSITIVE_INFINITY;
    if (soft_is_zero(value))
        return value.negative ? CLASS_NEGATIVE_ZERO : CLASS_POSITIVE_ZERO;
    if (alu_exponent_field(format, bits) == 0)
        return value.negative ? CLASS_NEGATIVE_DENORMAL : CLASS_POSITIVE_DENORMAL;
    return value.negative ? CLASS_NEGATIVE_NORMAL : CLASS_POSITIVE_NORMAL;
}

/* `name` holds for these outcomes, and `opposite` for the others. */
#define FLOAT_COMPARISON(name, opposite, F, outcomes)            \
    static inline bool name(F##_bits a, F##_bits b, UNUSED_MODE) \
    {                                                            \
        return alu_compare(FORMAT_OF_##F, a, b) & (outcomes);    \
    }                                                            \
    static inline bool opposite(F##_bits a, F##_bits b, struct alu_mode mode) { return !name(a, b, mode); }

FLOAT_COMPARISON(ref_less_f16, ref_not_less_f16, f16, SOFT_LESS)
FLOAT_COMPARISON(ref_less_f32, ref_not_less_f32, f32, SOFT_LESS)
FLOAT_COMPARISON(ref_less_f64, ref_not_less_f64, f64, SOFT_LESS)
FLOAT_COMPARISON(ref_less_equal_f16, ref_not_less_equal_f16, f16, SOFT_LESS | SOFT_EQUAL)
FLOAT_COMPARISON(ref_less_equal_f32, ref_not_less_equal_f32, f32, SOFT_LESS | SOFT_EQUAL)
FLOAT_COMPARISON(ref_less_equal_f64, ref_not_less_equal_f64, f64, SOFT_LESS | SOFT_EQUAL)
FLOAT_COMPARISON(ref_equal_f16, ref_not_equal_f16, f16, SOFT_EQUAL)
FLOAT_COMPARISON(ref_equal_f32, ref_not_equal_f32, f32, SOFT_EQUAL)
FLOAT_COMPARISON(ref_equal_f64, ref_not_equal_f64, f64, SOFT_EQUAL)
FLOAT_COMPARISON(ref_less_greater_f16, ref_not_less_greater_f16, f16, SOFT_LESS | SOFT_GREATER)
FLOAT_COMPARISON(ref_less_greater_f32, ref_not_less_greater_f32, f32, SOFT_LESS | SOFT_GREATER)
FLOAT_COMPARISON(ref_less_greater_f64, ref_not_less_greater_f64, f64, SOFT_LESS | SOFT_GREATER)
FLOAT_COMPARISON(ref_unordered_f16, ref_not_unordered_f16, f16, SOFT_UNORDERED)
FLOAT_COMPARISON(ref_unordered_f32, ref_not_unordered_f32, f32, SOFT_UNORDERED)
FLOAT_COMPARISON(ref_unordered_f64, ref_not_unordered_f64, f64, SOFT_UNORDERED)

#define FLOAT_CLASS(name, F)                                           \
    static inline bool name(F##_bits a, uint32_t classes, UNUSED_MODE) \
    {                                                                  \
        return classes >> alu_classify(FORMAT_OF_##F, a) & 1;          \
    }

FOR_FLOATS(FLOAT_CLASS, ref_class_f16, ref_class_f32, ref_class_f64)
