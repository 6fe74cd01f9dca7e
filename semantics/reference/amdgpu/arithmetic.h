/* Float arithmetic. The first NaN among the sources comes out, made quiet.
 * ldexp, f32 products, and f16 and f32 fused operations flush their own results, as alu_round_or_flush does. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

static inline bool alu_is_f16_or_f32(struct float_format format)
{
    return format.fraction_bits == FORMAT_F16.fraction_bits || format.fraction_bits == FORMAT_F32.fraction_bits;
}

/* Rounds an operation's result, or gives the NaN that its sources call for. */
ALWAYS_INLINE uint64_t alu_settle(struct float_format format, struct soft result, uint64_t a, uint64_t b, uint64_t c,
                                  struct soft_env *env, struct alu_mode mode)
{
    if (!soft_is_nan(result))
        return soft_pack(format, result, env);
    uint64_t first = alu_is_nan(format, a) ? a : alu_is_nan(format, b) ? b : c;
    if (!alu_is_nan(format, first))
        return alu_default_nan(format);
    return mode.ieee || !alu_is_f16_or_f32(format) ? alu_quiet(format, first) : first;
}

ALWAYS_INLINE uint64_t alu_add(struct float_format format, uint64_t a, uint64_t b, struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    return alu_settle(format, soft_add(alu_value(format, a), alu_value(format, b), &env), a, b, 0, &env, mode);
}

ALWAYS_INLINE uint64_t alu_sub(struct float_format format, uint64_t a, uint64_t b, struct alu_mode mode)
{
    return alu_add(format, a, alu_is_nan(format, b) ? b : b ^ format_sign_bit(format), mode);
}

ALWAYS_INLINE uint64_t alu_mul(struct float_format format, uint64_t a, uint64_t b, struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    env.flush_outputs = alu_width(format) == 32 && !alu_keeps(ALU_KEEP_DENORMAL_OUTPUTS, format, mode);
    return alu_settle(format, soft_mul(alu_value(format, a), alu_value(format, b), &env), a, b, 0, &env, mode);
}

/* (a * b + c) * 2^power, rounded once. */
ALWAYS_INLINE uint64_t alu_fma(struct float_format format, uint64_t a, uint64_t b, uint64_t c, int power,
                               struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    env.flush_outputs = alu_is_f16_or_f32(format) && !alu_keeps(ALU_KEEP_DENORMAL_OUTPUTS, format, mode);
    struct soft x = alu_value(format, a), y = alu_value(format, b), sum = soft_fma(x, y, alu_value(format, c), &env);
    if (alu_is_f16_or_f32(format) &&
        ((soft_is_zero(x) && soft_is_infinite(y)) || (soft_is_infinite(x) && soft_is_zero(y))))
        return alu_default_nan(format);
    return alu_settle(format, soft_scale(sum, power), a, b, c, &env, mode);
}

ALWAYS_INLINE uint64_t alu_whole(struct float_format format, uint64_t a, enum soft_rounding rounding)
{
    struct soft_env env = {0};
    return soft_pack(format, soft_round_to_integral(alu_value(format, a), rounding, &env), &env);
}

/* a - floor(a), but always below 1 and never -0. */
static inline uint64_t alu_fract(struct float_format format, uint64_t a, struct alu_mode mode)
{
    uint64_t fraction = alu_sub(format, a, alu_whole(format, a, ROUND_DOWN), mode);
    if (fraction == alu_one(format))
        return fraction - 1;
    return fraction == format_sign_bit(format) ? 0 : fraction;
}

static inline uint64_t alu_ldexp(struct float_format format, uint64_t a, int32_t power, struct alu_mode mode)
{
    if (alu_is_nan(format, a))
        return alu_quiet_if_ieee(format, a, mode);
    return alu_round_or_flush(format, soft_scale(alu_value(format, a), power), mode);
}

/* These two are as C's frexp. The exponent of an infinity or a NaN is 0. */
static inline int32_t alu_frexp_exponent(struct float_format format, uint64_t a)
{
    struct soft value = alu_value(format, a);
    return value.kind == SOFT_FINITE ? value.exponent + 1 : 0;
}

static inline uint64_t alu_frexp_mantissa(struct float_format format, uint64_t a)
{
    return alu_ldexp(format, a, -alu_frexp_exponent(format, a), (struct alu_mode){.ieee = true});
}

#define FLOAT_BINARY(name, F, operation, operation_mode)                      \
    static inline F##_bits name(F##_bits a, F##_bits b, struct alu_mode mode) \
    {                                                                         \
        return (F##_bits)operation(FORMAT_OF_##F, a, b, operation_mode);      \
    }

#define FLOAT_FMA(name, F, operation_mode)                                                \
    static inline F##_bits name(F##_bits a, F##_bits b, F##_bits c, struct alu_mode mode) \
    {                                                                                     \
        return (F##_bits)alu_fma(FORMAT_OF_##F, a, b, c, 0, operation_mode);              \
    }

FOR_FLOATS(FLOAT_BINARY, ref_add_f16, ref_add_f32, ref_add_f64, alu_add, mode)
FOR_FLOATS(FLOAT_BINARY, ref_sub_f16, ref_sub_f32, ref_sub_f64, alu_sub, mode)
FOR_FLOATS(FLOAT_BINARY, ref_mul_f16, ref_mul_f32, ref_mul_f64, alu_mul, mode)
FOR_FLOATS(FLOAT_FMA, ref_fma_f16, ref_fma_f32, ref_fma_f64, mode)
FLOAT_BINARY(ref_add_bf16, bf16, alu_add, alu_rounding_by(ALU_NEAREST_EVEN, mode))
FLOAT_BINARY(ref_mul_bf16, bf16, alu_mul, alu_rounding_by(ALU_NEAREST_EVEN, mode))
FLOAT_FMA(ref_fma_bf16, bf16, alu_rounding_by(ALU_NEAREST_EVEN, mode))

#define FLOAT_UNARY(name, F, operation, ...)                         \
    static inline F##_bits name(F##_bits a, UNUSED_MODE)             \
    {                                                                \
        return (F##_bits)operation(FORMAT_OF_##F, a, ##__VA_ARGS__); \
    }

FOR_FLOATS(FLOAT_UNARY, ref_trunc_f16, ref_trunc_f32, ref_trunc_f64, alu_whole, ROUND_TO_ZERO)
FOR_FLOATS(FLOAT_UNARY, ref_ceil_f16, ref_ceil_f32, ref_ceil_f64, alu_whole, ROUND_UP)
FOR_FLOATS(FLOAT_UNARY, ref_floor_f16, ref_floor_f32, ref_floor_f64, alu_whole, ROUND_DOWN)
FOR_FLOATS(FLOAT_UNARY, ref_round_even_f16, ref_round_even_f32, ref_round_even_f64, alu_whole, ROUND_NEAREST_EVEN)
FOR_FLOATS(FLOAT_UNARY, ref_fract_f16, ref_fract_f32, ref_fract_f64, alu_fract, mode)
FOR_FLOATS(FLOAT_UNARY, ref_mantissa_f16, ref_mantissa_f32, ref_mantissa_f64, alu_frexp_mantissa)

/* An exponent has N bits. */
#define EXPONENT_OPERATIONS(ldexp_name, exponent_name, F, N)                               \
    static inline F##_bits ldexp_name(F##_bits a, uint##N##_t power, struct alu_mode mode) \
    {                                                                                      \
        return (F##_bits)alu_ldexp(FORMAT_OF_##F, a, (int##N##_t)power, mode);             \
    }                                                                                      \
    static inline uint##N##_t exponent_name(F##_bits a, UNUSED_MODE)                       \
    {                                                                                      \
        return (uint##N##_t)alu_frexp_exponent(FORMAT_OF_##F, a);                          \
    }

EXPONENT_OPERATIONS(ref_ldexp_f16, ref_exponent_f16, f16, 16)
EXPONENT_OPERATIONS(ref_ldexp_f32, ref_exponent_f32, f32, 32)
EXPONENT_OPERATIONS(ref_ldexp_f64, ref_exponent_f64, f64, 32)

/* v_fma_mixlo and v_fma_mixhi round once, though the manual and LLVM have them round to f32 first. */
ALWAYS_INLINE uint16_t alu_narrowing_fma(struct float_format format, uint32_t a, uint32_t b, uint32_t c,
                                         struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    struct soft sum = soft_fma(alu_value(FORMAT_F32, a), alu_value(FORMAT_F32, b), alu_value(FORMAT_F32, c), &env);
    if (soft_is_nan(sum))
        sum = alu_value(FORMAT_F32, ref_fma_f32(a, b, c, mode));
    return (uint16_t)alu_round_or_flush(format, sum, mode);
}

static inline uint16_t ref_fma_to_f16(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    return alu_narrowing_fma(FORMAT_F16, a, b, c, mode);
}
static inline uint16_t ref_fma_to_bf16(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode)
{
    return alu_narrowing_fma(FORMAT_BF16, a, b, c, mode);
}

/* By Direct3D 9's rule zero times anything is +0. The fused form knows no denormals in any mode. */
uint32_t ref_mul_dx9_f32(uint32_t a, uint32_t b, struct alu_mode mode);
uint32_t ref_fma_dx9_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode);
/* That product for lighting: the lowest finite number unless `b` is above it and `c` above zero. */
uint32_t ref_mul_lit_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode);

/* Multiply-adds that round their product, and know no denormals in any mode. */
uint16_t ref_mad_f16(uint16_t a, uint16_t b, uint16_t c, struct alu_mode mode);
uint32_t ref_mad_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode);
uint32_t ref_mad_dx9_f32(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode);
uint16_t ref_mad_to_f16(uint32_t a, uint32_t b, uint32_t c, struct alu_mode mode);

/* Piece `segment` of 2/pi, 53 bits long, as the reduction of `a` needs it. */
uint64_t ref_two_over_pi_f64(uint64_t a, uint32_t segment, struct alu_mode mode);
