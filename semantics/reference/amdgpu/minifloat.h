/* Conversions to and from the floats of 8 bits and fewer, and stochastic rounding. The rounding mode never applies. */
#pragma once

#include "semantics/reference/amdgpu/convert.h"

#define FORMAT_OF_fp8 FORMAT_E4M3
#define FORMAT_OF_bf8 FORMAT_E5M2
#define FORMAT_OF_ufp8 FORMAT_E5M3
#define FORMAT_OF_fp4 FORMAT_E2M1

/* What a mnemonic's fp8 or bf8 is on the processor. */
static inline struct float_format alu_native(struct float_format format, struct alu_mode mode)
{
    if (!mode.fnuz_fp8)
        return format;
    return format.fraction_bits == FORMAT_E4M3.fraction_bits ? FORMAT_E4M3_FNUZ : FORMAT_E5M2_FNUZ;
}

/* Every NaN becomes the default one. */
ALWAYS_INLINE uint32_t alu_widen(struct float_format format, struct soft x, struct alu_mode mode)
{
    return (uint32_t)(soft_is_nan(x) ? alu_default_nan(format)
                                     : alu_round(format, x, alu_rounding_by(ALU_NEAREST_EVEN, mode)));
}

/* In 8 bits every NaN becomes the negative quiet one. */
ALWAYS_INLINE uint16_t alu_narrow(struct float_format format, struct soft x, struct alu_mode mode)
{
    if (soft_is_nan(x) && alu_width(format) == 8)
        x = soft_negate(soft_nan());
    if (soft_is_infinite(x) && alu_width(format) == 8 && mode.saturate_f16 && mode.saturates_infinity)
        return (uint16_t)soft_with_sign(format, x.negative, format_largest(format));
    return (uint16_t)alu_round(format, x, alu_rounding_by(ALU_NEAREST_EVEN, mode));
}

/* Adds the top bits of `random`, as many as an f32 has more than `format`, below the last place; then truncates. */
ALWAYS_INLINE struct soft alu_round_at_random(struct float_format format, struct soft x, uint32_t random)
{
    if (x.kind != SOFT_FINITE)
        return x;
    int last_place = (x.exponent > 1 - format.bias ? x.exponent : 1 - format.bias) - format.fraction_bits;
    int random_bits = FORMAT_F32.fraction_bits - format.fraction_bits;
    int below_random = 63 - x.exponent + last_place - random_bits;
    uint64_t units = below_random < 64 ? x.significand >> below_random : 0;
    return soft_make(x.negative, (units + (random >> (32 - random_bits))) >> random_bits, last_place);
}

static inline uint16_t alu_narrow_at_random(struct float_format format, struct soft x, uint32_t random,
                                            struct alu_mode mode)
{
    return alu_narrow(format, alu_round_at_random(format, x, random), mode);
}

#define RANDOM_HALF(name, F)                                                                \
    static inline uint16_t name(uint32_t a, uint32_t random, struct alu_mode mode)          \
    {                                                                                       \
        return alu_narrow_at_random(FORMAT_OF_##F, alu_value(FORMAT_F32, a), random, mode); \
    }

RANDOM_HALF(ref_random_f16, f16)
RANDOM_HALF(ref_random_bf16, bf16)

/* Bit 3 of op_sel picks a half of `old`, and bit 2 a byte of that. */
static inline uint32_t alu_insert_by_op_sel(uint32_t old, unsigned op_sel, unsigned bits, uint64_t value)
{
    unsigned first = (op_sel & 8) * 2 + (bits == 8 ? (op_sel & 4) * 2 : 0);
    return (uint32_t)((old & ~(low_bits(bits) << first)) | value << first);
}

/* In a pair, each half of `random` serves one source. */
#define RANDOM_HALVES(pack, insert, narrow)                                                                         \
    static inline uint32_t pack(uint32_t a, uint32_t b, uint32_t random, struct alu_mode mode)                      \
    {                                                                                                               \
        return narrow(a, random << 16, mode) | (uint32_t)narrow(b, random >> 16 << 16, mode) << 16;                 \
    }                                                                                                               \
    static inline uint32_t insert(uint32_t a, uint32_t random, uint32_t old, unsigned op_sel, struct alu_mode mode) \
    {                                                                                                               \
        return alu_insert_by_op_sel(old, op_sel, 16, narrow(a, random, mode));                                      \
    }

RANDOM_HALVES(ref_pack_random_f16, ref_insert_random_f16, ref_random_f16)
RANDOM_HALVES(ref_pack_random_bf16, ref_insert_random_bf16, ref_random_bf16)

#define BYTE_WIDENING(name, F, M)                                                                                 \
    static inline F##_bits name(uint32_t bytes, unsigned index, struct alu_mode mode)                             \
    {                                                                                                             \
        return (F##_bits)alu_widen(FORMAT_OF_##F, alu_value(alu_native(FORMAT_OF_##M, mode), bytes >> 8 * index), \
                                   mode);                                                                         \
    }

BYTE_WIDENING(ref_f16_from_fp8, f16, fp8)
BYTE_WIDENING(ref_f16_from_bf8, f16, bf8)
BYTE_WIDENING(ref_f32_from_fp8, f32, fp8)
BYTE_WIDENING(ref_f32_from_bf8, f32, bf8)
BYTE_WIDENING(ref_f32_from_ufp8, f32, ufp8)

#define PAIR_WIDENING(name, pair_bits, widen)                                                     \
    static inline pair_bits name(uint16_t bytes, struct alu_mode mode)                            \
    {                                                                                             \
        return widen(bytes, 0, mode) | (pair_bits)widen(bytes, 1, mode) << 4 * sizeof(pair_bits); \
    }

PAIR_WIDENING(ref_unpack_f16_from_fp8, uint32_t, ref_f16_from_fp8)
PAIR_WIDENING(ref_unpack_f16_from_bf8, uint32_t, ref_f16_from_bf8)
PAIR_WIDENING(ref_unpack_f32_from_fp8, uint64_t, ref_f32_from_fp8)
PAIR_WIDENING(ref_unpack_f32_from_bf8, uint64_t, ref_f32_from_bf8)

#define PAIR_NARROWING(from_f32, from_f16, M)                                                              \
    static inline uint16_t from_f32(uint32_t a, uint32_t b, struct alu_mode mode)                          \
    {                                                                                                      \
        return alu_narrow(alu_native(FORMAT_OF_##M, mode), alu_value(FORMAT_F32, a), mode) |               \
               alu_narrow(alu_native(FORMAT_OF_##M, mode), alu_value(FORMAT_F32, b), mode) << 8;           \
    }                                                                                                      \
    static inline uint16_t from_f16(uint32_t pair, struct alu_mode mode)                                   \
    {                                                                                                      \
        return from_f32(ref_f32_from_f16((uint16_t)pair, mode), ref_f32_from_f16(pair >> 16, mode), mode); \
    }

PAIR_NARROWING(ref_pack_fp8_from_f32, ref_pack_fp8_from_f16, fp8)
PAIR_NARROWING(ref_pack_bf8_from_f32, ref_pack_bf8_from_f16, bf8)
PAIR_NARROWING(ref_pack_ufp8_from_f32, ref_pack_ufp8_from_f16, ufp8)

#define RANDOM_NARROWING(name, M, F)                                                                              \
    static inline uint32_t name(F##_bits a, uint32_t random, uint32_t word, unsigned index, struct alu_mode mode) \
    {                                                                                                             \
        return alu_insert_byte(word, index,                                                                       \
                               (uint8_t)alu_narrow_at_random(alu_native(FORMAT_OF_##M, mode),                     \
                                                             alu_value(FORMAT_OF_##F, a), random, mode));         \
    }

RANDOM_NARROWING(ref_insert_random_fp8_from_f16, fp8, f16)
RANDOM_NARROWING(ref_insert_random_bf8_from_f16, bf8, f16)
RANDOM_NARROWING(ref_insert_random_fp8_from_f32, fp8, f32)
RANDOM_NARROWING(ref_insert_random_bf8_from_f32, bf8, f32)
RANDOM_NARROWING(ref_insert_random_ufp8_from_f32, ufp8, f32)
