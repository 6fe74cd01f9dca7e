#include "semantics/reference/amdgpu/transcendental.h"

#include <sleef.h>

/* The finz_ functions match the vector hosts to the bit, but on x86 they are compiled for AVX2 and FMA. A processor
 * without them has no vector host either, and takes the cinz_ functions, which keep the same bounds. */
#ifdef __x86_64__
#define HAS_FMA (__builtin_cpu_supports("fma") && __builtin_cpu_supports("avx2"))
#else
#define HAS_FMA true
#endif
#define SLEEF(function, accuracy, x) \
    (HAS_FMA ? Sleef_finz_##function##f1_##accuracy##purecfma(x) : Sleef_cinz_##function##f1_##accuracy##purec(x))

#ifndef FP_FAST_FMAF /* sleef.h then leaves them out */
float Sleef_finz_exp2f1_u10purecfma(float), Sleef_finz_log2f1_u10purecfma(float), Sleef_finz_tanhf1_u10purecfma(float);
float Sleef_finz_sinpif1_u05purecfma(float), Sleef_finz_cospif1_u05purecfma(float);
#endif

/* Here an angle is in half turns. */
static float from_sleef(enum transcendental function, float x)
{
    switch (function) {
    case TRANSCENDENTAL_exp2: return SLEEF(exp2, u10, x);
    case TRANSCENDENTAL_log2: return SLEEF(log2, u10, x);
    case TRANSCENDENTAL_sin: return SLEEF(sinpi, u05, x);
    case TRANSCENDENTAL_cos: return SLEEF(cospi, u05, x);
    default: return SLEEF(tanh, u10, x);
    }
}

static struct soft through_host(enum transcendental function, struct soft x)
{
    float argument = f32_from_bits((uint32_t)soft_pack(FORMAT_F32, x, &(struct soft_env){0}));
    return alu_value(FORMAT_F32, bits_of_f32(from_sleef(function, argument)));
}

/* Whole turns are dropped exactly. Only the sine of -0 is -0. */
static struct soft of_turns(enum transcendental function, struct soft turns)
{
    struct soft_env env = {0};
    struct soft rest = soft_add(turns, soft_negate(soft_round_to_integral(turns, ROUND_NEAREST_EVEN, &env)), &env);
    if (soft_is_nan(rest))
        return rest;
    struct soft result = through_host(function, soft_scale(rest, 1));
    return soft_is_zero(result) ? soft_zero(soft_is_zero(turns) && turns.negative) : result;
}

/* Rounded to the precision of `format`, but not to its range. */
static struct soft to_precision(struct float_format format, struct soft x)
{
    if (x.kind != SOFT_FINITE)
        return x;
    uint64_t near_one = soft_pack(format, soft_scale(x, -x.exponent), &(struct soft_env){0});
    return soft_scale(alu_value(format, near_one), x.exponent);
}

/* The root comes second, where it halves the error of the rounded reciprocal. */
static struct soft reciprocal_root(struct float_format format, struct soft x)
{
    struct soft_env env = {0};
    if (soft_is_zero(x))
        return soft_infinity(x.negative);
    if (x.negative)
        return soft_nan();
    return soft_sqrt(to_precision(format, soft_div(soft_from_unsigned(1), x, &env)), &env);
}

static struct soft evaluate(enum transcendental function, struct float_format format, struct soft x)
{
    struct soft_env env = {0};
    switch (function) {
    case TRANSCENDENTAL_rcp: return soft_div(soft_from_unsigned(1), x, &env);
    case TRANSCENDENTAL_rsq: return reciprocal_root(format, x);
    case TRANSCENDENTAL_sqrt: return soft_sqrt(x, &env);
    case TRANSCENDENTAL_sin:
    case TRANSCENDENTAL_cos: return of_turns(function, x);
    default: return through_host(function, x);
    }
}

__attribute__((flatten)) uint64_t alu_transcendental(enum transcendental function, struct float_format format,
                                                     uint64_t a, struct alu_mode mode)
{
    if (alu_is_nan(format, a))
        return alu_width(format) == 64 ? alu_quiet(format, a) : alu_quiet_if_ieee(format, a, mode);
    bool flushes = alu_width(format) == 32 && function <= TRANSCENDENTAL_log2;
    struct float_format working = alu_width(format) == 64 ? FORMAT_F64 : FORMAT_F32;
    struct soft x = alu_value(format, flushes ? alu_flush(format, a) : a);
    struct soft result = evaluate(function, working, x);
    if (soft_is_nan(result))
        return alu_default_nan(format);

    uint64_t wide = soft_pack(working, result, &(struct soft_env){0});
    /* The devices round this one once. Each power that f32 puts halfway between two f16 numbers lies above that. */
    if (function == TRANSCENDENTAL_exp2 && format_infinity(format) == format_infinity(FORMAT_F16))
        wide += wide % 0x2000 == 0x1000;
    uint64_t bits = soft_convert(format, working, wide, &(struct soft_env){0});
    /* Even the pole at zero counts as an overflow. */
    bool overflowed = alu_magnitude(format, bits) == format_infinity(format) && !soft_is_infinite(x);
    if (overflowed && alu_env(format, mode).saturate)
        return bits - 1;
    return flushes ? alu_flush(format, bits) : bits;
}
