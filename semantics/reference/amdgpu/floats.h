/* Between a lane's bits and soft floats, under a wave's mode. */
#pragma once

#include "semantics/amdgpu_mode.h"
#include "semantics/reference/float/soft.h"

/* Lets a macro name a format and its bits by the suffix of an operation. */
#define FORMAT_OF_f16 FORMAT_F16
#define FORMAT_OF_bf16 FORMAT_BF16
#define FORMAT_OF_f32 FORMAT_F32
#define FORMAT_OF_f64 FORMAT_F64
typedef uint16_t f16_bits, bf16_bits;
typedef uint32_t f32_bits;
typedef uint64_t f64_bits;

/* Every float semantic is handed the mode, and some have no use for it. */
#define UNUSED_MODE __attribute__((unused)) struct alu_mode mode

/* DEFINE(name, F, ...) for each format. The names are written out, so that a search finds them. */
#define FOR_FLOATS(DEFINE, f16_name, f32_name, f64_name, ...) \
    DEFINE(f16_name, f16, ##__VA_ARGS__)                      \
    DEFINE(f32_name, f32, ##__VA_ARGS__)                      \
    DEFINE(f64_name, f64, ##__VA_ARGS__)

_Static_assert((int)ALU_UPWARD == ROUND_UP && (int)ALU_DOWNWARD == ROUND_DOWN && (int)ALU_TOWARD_ZERO == ROUND_TO_ZERO,
               "the rounding modes are numbered alike");

static inline unsigned alu_width(struct float_format format)
{
    return !format.is_unsigned + format.exponent_bits + format.fraction_bits;
}

static inline struct soft_env alu_env(struct float_format format, struct alu_mode mode)
{
    return (struct soft_env){
        .rounding = (enum soft_rounding)(alu_width(format) == 32 ? mode.rounding32 : mode.rounding16_64),
        .saturate = alu_width(format) <= 16 && mode.saturate_f16,
    };
}

/* For an operation that has a rounding of its own. */
static inline struct alu_mode alu_rounding_by(enum alu_rounding rounding, struct alu_mode mode)
{
    mode.rounding32 = mode.rounding16_64 = rounding;
    return mode;
}

/* For a step whose result is flushed later, or never. */
static inline struct alu_mode alu_keeping_denormals(struct alu_mode mode)
{
    mode.denormals32 = mode.denormals16_64 = ALU_KEEP_DENORMALS;
    return mode;
}

ALWAYS_INLINE struct soft alu_value(struct float_format format, uint64_t bits)
{
    return soft_unpack(format, bits, &(struct soft_env){0});
}

ALWAYS_INLINE uint64_t alu_round(struct float_format format, struct soft value, struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    return soft_pack(format, value, &env);
}

static inline uint64_t alu_magnitude(struct float_format format, uint64_t bits)
{
    return bits & format_magnitude_mask(format);
}
static inline int alu_exponent_field(struct float_format format, uint64_t bits)
{
    return (int)(alu_magnitude(format, bits) >> format.fraction_bits);
}
static inline bool alu_is_nan(struct float_format format, uint64_t bits)
{
    return alu_magnitude(format, bits) > format_infinity(format);
}
static inline uint64_t alu_quiet(struct float_format format, uint64_t bits)
{
    return alu_is_nan(format, bits) ? bits | format_quiet_bit(format) : bits;
}
static inline uint64_t alu_one(struct float_format format) { return (uint64_t)format.bias << format.fraction_bits; }

/* soft_compare, without unpacking: the patterns of magnitudes rise with their values. */
ALWAYS_INLINE enum soft_order alu_compare(struct float_format format, uint64_t a, uint64_t b)
{
    int64_t x = soft_signed_units(a & format_sign_bit(format), (int64_t)alu_magnitude(format, a));
    int64_t y = soft_signed_units(b & format_sign_bit(format), (int64_t)alu_magnitude(format, b));
    if (alu_is_nan(format, a) || alu_is_nan(format, b))
        return SOFT_UNORDERED;
    return (x < y) * SOFT_LESS | (x == y) * SOFT_EQUAL | (x > y) * SOFT_GREATER;
}

/* What an invalid operation gives. */
static inline uint64_t alu_default_nan(struct float_format format)
{
    return format_sign_bit(format) | format_infinity(format) | format_quiet_bit(format);
}

static inline uint64_t alu_flush(struct float_format format, uint64_t bits)
{
    uint64_t has_exponent = ((bits & format_infinity(format)) + INT64_MAX) >> 63; /* unlike !=, this is vectorised */
    return bits & (-has_exponent | format_sign_bit(format));
}

/* Without gfx11's IEEE bit, most operations leave a NaN signalling. */
static inline uint64_t alu_quiet_if_ieee(struct float_format format, uint64_t bits, struct alu_mode mode)
{
    return mode.ieee ? alu_quiet(format, bits) : bits;
}

/* `keep` is one of ALU_KEEP_DENORMAL_INPUTS and ALU_KEEP_DENORMAL_OUTPUTS. */
static inline bool alu_keeps(unsigned keep, struct float_format format, struct alu_mode mode)
{
    return (alu_width(format) == 32 ? mode.denormals32 : mode.denormals16_64) & keep;
}
static inline uint64_t alu_flush_unless(unsigned keep, struct float_format format, uint64_t bits, struct alu_mode mode)
{
    return alu_keeps(keep, format, mode) ? bits : alu_flush(format, bits);
}

/* Where results are flushed, one is if it stays below the least normal number once rounded with an unbounded exponent.
 * bf16 is never flushed. */
ALWAYS_INLINE uint64_t alu_round_or_flush(struct float_format format, struct soft value, struct alu_mode mode)
{
    struct soft_env env = alu_env(format, mode);
    env.flush_outputs =
        format.fraction_bits != FORMAT_BF16.fraction_bits && !alu_keeps(ALU_KEEP_DENORMAL_OUTPUTS, format, mode);
    return soft_pack(format, value, &env);
}
