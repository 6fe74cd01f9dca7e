/* Conversions among integers and the formats of 16 bits and more. To an integer they saturate, and a NaN gives 0. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

static inline uint64_t alu_to_integer(struct soft value, unsigned width, bool is_signed, enum soft_rounding rounding)
{
    struct soft_env env = {0};
    return is_signed ? (uint64_t)soft_to_signed(value, width, rounding, &env) & low_bits(width)
                     : soft_to_unsigned(value, width, rounding, &env);
}

#define INTEGER_CONVERSIONS(to_float, to_integer, F, N, type, is_signed)                              \
    static inline F##_bits to_float(uint##N##_t a, struct alu_mode mode)                              \
    {                                                                                                 \
        return (F##_bits)alu_round(FORMAT_OF_##F, soft_from_signed((type)a), mode);                   \
    }                                                                                                 \
    static inline uint##N##_t to_integer(F##_bits a, UNUSED_MODE)                                     \
    {                                                                                                 \
        return (uint##N##_t)alu_to_integer(alu_value(FORMAT_OF_##F, a), N, is_signed, ROUND_TO_ZERO); \
    }

INTEGER_CONVERSIONS(ref_f16_from_i16, ref_i16_from_f16, f16, 16, int16_t, true)
INTEGER_CONVERSIONS(ref_f16_from_u16, ref_u16_from_f16, f16, 16, uint16_t, false)
INTEGER_CONVERSIONS(ref_f32_from_i32, ref_i32_from_f32, f32, 32, int32_t, true)
INTEGER_CONVERSIONS(ref_f32_from_u32, ref_u32_from_f32, f32, 32, uint32_t, false)
INTEGER_CONVERSIONS(ref_f64_from_i32, ref_i32_from_f64, f64, 32, int32_t, true)
INTEGER_CONVERSIONS(ref_f64_from_u32, ref_u32_from_f64, f64, 32, uint32_t, false)

#define NARROWING(name, to, from)                                                                   \
    static inline to##_bits name(from##_bits a, struct alu_mode mode)                               \
    {                                                                                               \
        return (to##_bits)alu_round_or_flush(FORMAT_OF_##to, alu_value(FORMAT_OF_##from, a), mode); \
    }

NARROWING(ref_f16_from_f32, f16, f32)
NARROWING(ref_bf16_from_f32, bf16, f32)
NARROWING(ref_f32_from_f64, f32, f64)

/* Unlike narrowing, this leaves a NaN signalling without the IEEE bit. */
ALWAYS_INLINE uint64_t alu_widen_exactly(struct float_format format, struct soft value, struct alu_mode mode)
{
    uint64_t wide = alu_round(format, value, mode);
    return soft_is_signalling(value) && !mode.ieee ? wide ^ format_quiet_bit(format) : wide;
}

static inline uint32_t ref_f32_from_f16(uint16_t a, struct alu_mode mode)
{
    return (uint32_t)alu_widen_exactly(FORMAT_F32, alu_value(FORMAT_F16, a), mode);
}
static inline uint64_t ref_f64_from_f32(uint32_t a, struct alu_mode mode)
{
    return alu_widen_exactly(FORMAT_F64, alu_value(FORMAT_F32, a), mode);
}
static inline uint32_t ref_f32_from_bf16(uint16_t a, UNUSED_MODE) { return (uint32_t)a << 16; }

#define BYTE_CONVERSION(name, index)                                \
    static inline uint32_t name(uint32_t a, struct alu_mode mode)   \
    {                                                               \
        return ref_f32_from_u32((uint8_t)(a >> 8 * (index)), mode); \
    }

BYTE_CONVERSION(ref_f32_from_byte0, 0)
BYTE_CONVERSION(ref_f32_from_byte1, 1)
BYTE_CONVERSION(ref_f32_from_byte2, 2)
BYTE_CONVERSION(ref_f32_from_byte3, 3)

static inline uint32_t ref_f32_from_sixteenths(uint32_t a, struct alu_mode mode)
{
    return (uint32_t)alu_round(FORMAT_F32, soft_scale(soft_from_signed(sign_extend(a, 4)), -4), mode);
}

/* Unlike the other conversions, these two take a NaN for the infinity of its sign. */
static inline uint32_t alu_floor_of_sum(uint32_t a, struct soft addend)
{
    struct soft value = alu_value(FORMAT_F32, a);
    value = soft_is_nan(value) ? soft_infinity(value.negative) : soft_add(value, addend, &(struct soft_env){0});
    return (uint32_t)alu_to_integer(value, 32, true, ROUND_DOWN);
}
static inline uint32_t ref_floor_i32_from_f32(uint32_t a, UNUSED_MODE) { return alu_floor_of_sum(a, soft_zero(false)); }
static inline uint32_t ref_nearest_i32_from_f32(uint32_t a, UNUSED_MODE)
{
    return alu_floor_of_sum(a, soft_make(false, 1, -1));
}

/* 1.0 becomes the largest integer, and -1.0 its negative. */
static inline uint16_t alu_normalise(struct soft value, bool is_signed)
{
    enum { MOST_NEGATIVE = 0x8000 };
    struct soft scaled = soft_mul(value, soft_from_unsigned(is_signed ? INT16_MAX : UINT16_MAX), &(struct soft_env){0});
    uint16_t result = (uint16_t)alu_to_integer(scaled, 16, is_signed, ROUND_NEAREST_EVEN);
    return result + (is_signed && result == MOST_NEGATIVE);
}

/* Converts two sources and packs them, the first lowest. */
#define PAIR_CONVERSION(pack, convert, bits)                          \
    static inline uint32_t pack(bits a, bits b, struct alu_mode mode) \
    {                                                                 \
        return convert(a, mode) | (uint32_t)convert(b, mode) << 16;   \
    }

#define NORMALISATION(pack, convert, F, is_signed)                    \
    static inline uint16_t convert(F##_bits a, UNUSED_MODE)           \
    {                                                                 \
        return alu_normalise(alu_value(FORMAT_OF_##F, a), is_signed); \
    }                                                                 \
    PAIR_CONVERSION(pack, convert, F##_bits)

NORMALISATION(ref_pack_snorm_from_f16, ref_snorm_from_f16, f16, true)
NORMALISATION(ref_pack_unorm_from_f16, ref_unorm_from_f16, f16, false)
NORMALISATION(ref_pack_snorm_from_f32, ref_snorm_from_f32, f32, true)
NORMALISATION(ref_pack_unorm_from_f32, ref_unorm_from_f32, f32, false)

static inline uint16_t ref_i16_from_f32(uint32_t a, UNUSED_MODE)
{
    return (uint16_t)alu_to_integer(alu_value(FORMAT_F32, a), 16, true, ROUND_TO_ZERO);
}
static inline uint16_t ref_u16_from_f32(uint32_t a, UNUSED_MODE)
{
    return (uint16_t)alu_to_integer(alu_value(FORMAT_F32, a), 16, false, ROUND_TO_ZERO);
}

static inline uint16_t ref_truncated_f16(uint32_t a, struct alu_mode mode)
{
    return ref_f16_from_f32(a, alu_rounding_by(ALU_TOWARD_ZERO, mode));
}
static inline uint16_t ref_nearest_f16(uint32_t a, struct alu_mode mode)
{
    return ref_f16_from_f32(a, alu_rounding_by(ALU_NEAREST_EVEN, mode));
}
static inline uint16_t ref_nearest_bf16(uint32_t a, struct alu_mode mode)
{
    return ref_bf16_from_f32(a, alu_rounding_by(ALU_NEAREST_EVEN, mode));
}
static inline uint16_t ref_quiet_f16(uint16_t a, struct alu_mode mode)
{
    return (uint16_t)alu_quiet_if_ieee(FORMAT_F16, a, mode);
}

PAIR_CONVERSION(ref_pack_i16_from_f32, ref_i16_from_f32, uint32_t)
PAIR_CONVERSION(ref_pack_u16_from_f32, ref_u16_from_f32, uint32_t)
PAIR_CONVERSION(ref_pack_truncated_f16, ref_truncated_f16, uint32_t)
PAIR_CONVERSION(ref_pack_nearest_f16, ref_nearest_f16, uint32_t)
PAIR_CONVERSION(ref_pack_nearest_bf16, ref_nearest_bf16, uint32_t)
PAIR_CONVERSION(ref_pack_quiet_f16, ref_quiet_f16, uint16_t)

static inline uint32_t alu_insert_byte(uint32_t word, unsigned index, uint8_t byte)
{
    return (word & ~(0xffu << 8 * index)) | (uint32_t)byte << 8 * index;
}

/* This one rounds as the mode says. */
static inline uint32_t ref_insert_u8_from_f32(uint32_t a, uint32_t index, uint32_t word, struct alu_mode mode)
{
    uint64_t byte = alu_to_integer(alu_value(FORMAT_F32, a), 8, false, alu_env(FORMAT_F32, mode).rounding);
    return alu_insert_byte(word, index % 4, (uint8_t)byte);
}
