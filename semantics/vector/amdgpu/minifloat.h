/* Conversions to and from the floats of 8 bits and fewer, and stochastic rounding. All go by way of f32. */
#pragma once

#include "semantics/float_format.h"
#include "semantics/vector/amdgpu/convert.h"

enum { F32_FRACTION_BITS = 23, F32_BIAS = 127 };

/* The bits of the format's least normal number as an f32. */
ALWAYS_INLINE uint32_t least_normal_as_f32(struct float_format format)
{
    return (uint32_t)(F32_BIAS + 1 - format.bias) << F32_FRACTION_BITS;
}
ALWAYS_INLINE int dropped_bits_of(struct float_format format) { return F32_FRACTION_BITS - format.fraction_bits; }
ALWAYS_INLINE int sign_distance_of(struct float_format format)
{
    return 31 - format.exponent_bits - format.fraction_bits;
}

/* From the low bits of each lane, with anything above. A denormal is built on the least normal number, which is then
 * taken away: no f32 denormal arises to slow the host. */
ALWAYS_INLINE vec f32_from_minifloat(struct float_format format, vec code)
{
    vec least = splat_i32(least_normal_as_f32(format)), magnitude = code & (uint32_t)format_magnitude_mask(format);
    vec raised = (magnitude << dropped_bits_of(format)) + least;
    vec value = select_i32(gt_i32(splat_i32(1u << format.fraction_bits), magnitude), sub_f32(raised, least),
                           raised - (1u << F32_FRACTION_BITS));
    uint32_t last_number = (uint32_t)format_largest(format);
    if (format.specials == SPECIALS_IEEE)
        value = select_i32(eq_i32(magnitude, splat_i32(++last_number)), splat_i32(infinity_of(LAYOUT_f32)), value);
    value |= (code & (uint32_t)format_sign_bit(format)) << sign_distance_of(format);
    return select_i32(gt_i32(magnitude, splat_i32(last_number)), default_nans(LAYOUT_f32), value);
}

/* These two give a magnitude's code as if the format had no largest number. Here, adding a power of two whose last
 * place is the format's does the rounding. */
ALWAYS_INLINE vec nearest_code(struct float_format format, vec a)
{
    vec least = splat_i32(least_normal_as_f32(format));
    vec magnitude = min_u32(magnitudes(LAYOUT_f32, a), splat_f32(TWO_TO_THE_32));
    vec binade = max_u32(magnitude & (uint32_t)infinity_of(LAYOUT_f32), least);
    vec anchor = binade + ((uint32_t)dropped_bits_of(format) << F32_FRACTION_BITS);
    return ((binade - least) >> dropped_bits_of(format)) + add_f32(magnitude, anchor) - anchor;
}

ALWAYS_INLINE vec random_code(struct float_format format, vec a, vec random)
{
    vec least = splat_i32(least_normal_as_f32(format)), first_binade = splat_i32(1u << F32_FRACTION_BITS);
    vec magnitude = magnitudes(LAYOUT_f32, a);
    vec own = max_u32(magnitude & (uint32_t)infinity_of(LAYOUT_f32), first_binade), binade = max_u32(own, least);
    vec aligned = (magnitude - own + first_binade) >> min_u32((binade - own) >> F32_FRACTION_BITS, splat_i32(31));
    return (binade - least + aligned + (random >> (32 - dropped_bits_of(format)))) >> dropped_bits_of(format);
}

/* Settles overflow, NaNs and the sign, by the f32 `a` that the code came from. */
ALWAYS_INLINE vec settled_code(struct float_format format, vec code, vec a, bool saturate)
{
    vec largest = splat_i32(format_largest(format)),
        sign = a >> sign_distance_of(format) & (uint32_t)format_sign_bit(format);
    if (format.specials == SPECIALS_NONE)
        return min_u32(code, largest) | sign;
    vec limit = select_i32(are_infinite(LAYOUT_f32, a), largest + 1, largest + (uint32_t)!saturate);
    vec nan = splat_i32(format.specials == SPECIALS_IEEE ? UINT8_MAX & -format_quiet_bit(format) : UINT8_MAX);
    return select_i32(is_nan_f32(a), nan, min_u32(code, limit) | sign);
}

ALWAYS_INLINE vec random_16_bits(struct float_format format, vec a, vec random, vec nan)
{
    return select_i32(is_nan_f32(a), nan, settled_code(format, random_code(format, a, random), a, false));
}
ALWAYS_INLINE vec random_f16(vec a, vec random) { return random_16_bits(FORMAT_F16, a, random, f16_from_f32(a)); }
ALWAYS_INLINE vec random_bf16(vec a, vec random)
{
    return random_16_bits(FORMAT_BF16, a, random, with_quiet_bit(LAYOUT_f32, a) >> 16);
}
ALWAYS_INLINE vec vec_pack_random_f16(vec a, vec b, vec random)
{
    return random_f16(a, random << 16) | random_f16(b, random & 0xffff0000) << 16;
}
ALWAYS_INLINE vec vec_pack_random_bf16(vec a, vec b, vec random)
{
    return random_bf16(a, random << 16) | random_bf16(b, random & 0xffff0000) << 16;
}

ALWAYS_INLINE vec vec_f32_from_fp8(vec bytes, unsigned n) { return f32_from_minifloat(FORMAT_E4M3, bytes >> 8 * n); }
ALWAYS_INLINE vec vec_f32_from_bf8(vec bytes, unsigned n) { return f32_from_minifloat(FORMAT_E5M2, bytes >> 8 * n); }
ALWAYS_INLINE vec vec_f32_from_ufp8(vec bytes, unsigned n) { return f32_from_minifloat(FORMAT_E5M3, bytes >> 8 * n); }

#define WIDENING_KERNELS(to_f16, to_f16_pair, to_f32_pair, to_f32)                                 \
    ALWAYS_INLINE vec to_f16(vec bytes, unsigned n) { return f16_from_f32(to_f32(bytes, n)); }     \
    ALWAYS_INLINE vec to_f16_pair(vec bytes) { return to_f16(bytes, 0) | to_f16(bytes, 1) << 16; } \
    ALWAYS_INLINE struct vec64 to_f32_pair(vec bytes) { return (struct vec64){to_f32(bytes, 0), to_f32(bytes, 1)}; }

WIDENING_KERNELS(vec_f16_from_fp8, vec_unpack_f16_from_fp8, vec_unpack_f32_from_fp8, vec_f32_from_fp8)
WIDENING_KERNELS(vec_f16_from_bf8, vec_unpack_f16_from_bf8, vec_unpack_f32_from_bf8, vec_f32_from_bf8)

#define PAIR_NARROWING_KERNELS(from_f32, from_f16, format)                               \
    ALWAYS_INLINE vec from_f32(vec a, vec b, struct alu_mode mode)                       \
    {                                                                                    \
        return settled_code(format, nearest_code(format, a), a, mode.saturate_f16) |     \
               settled_code(format, nearest_code(format, b), b, mode.saturate_f16) << 8; \
    }                                                                                    \
    ALWAYS_INLINE vec from_f16(vec pair, struct alu_mode mode)                           \
    {                                                                                    \
        return from_f32(f32_from_f16(pair), f32_from_f16(pair >> 16), mode);             \
    }

PAIR_NARROWING_KERNELS(vec_pack_fp8_from_f32, vec_pack_fp8_from_f16, FORMAT_E4M3)
PAIR_NARROWING_KERNELS(vec_pack_bf8_from_f32, vec_pack_bf8_from_f16, FORMAT_E5M2)
PAIR_NARROWING_KERNELS(vec_pack_ufp8_from_f32, vec_pack_ufp8_from_f16, FORMAT_E5M3)

#define RANDOM_NARROWING_KERNELS(from_f32, from_f16, format)                                          \
    ALWAYS_INLINE vec from_f32(vec a, vec random, vec word, unsigned index, struct alu_mode mode)     \
    {                                                                                                 \
        return with_byte(word, splat_i32(index),                                                      \
                         settled_code(format, random_code(format, a, random), a, mode.saturate_f16)); \
    }                                                                                                 \
    ALWAYS_INLINE vec from_f16(vec a, vec random, vec word, unsigned index, struct alu_mode mode)     \
    {                                                                                                 \
        return from_f32(f32_from_f16(a), random, word, index, mode);                                  \
    }

RANDOM_NARROWING_KERNELS(vec_insert_random_fp8_from_f32, vec_insert_random_fp8_from_f16, FORMAT_E4M3)
RANDOM_NARROWING_KERNELS(vec_insert_random_bf8_from_f32, vec_insert_random_bf8_from_f16, FORMAT_E5M2)
RANDOM_NARROWING_KERNELS(vec_insert_random_ufp8_from_f32, vec_insert_random_ufp8_from_f16, FORMAT_E5M3)
