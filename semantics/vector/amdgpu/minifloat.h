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
    mask32 nan = format.specials == SPECIALS_SIGN_ONLY_NAN ? is_exactly(LAYOUT_f32, value, INT32_MIN)
                                                           : gt_i32(magnitude, splat_i32(last_number));
    return select_i32(nan, default_nans(LAYOUT_f32), value);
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
ALWAYS_INLINE vec settled_code(struct float_format format, vec code, vec a, struct alu_mode mode)
{
    vec largest = splat_i32(format_largest(format)),
        sign = a >> sign_distance_of(format) & (uint32_t)format_sign_bit(format);
    if (format.specials == SPECIALS_NONE)
        return min_u32(code, largest) | sign;
    vec limit = largest + (uint32_t)!mode.saturate_f16;
    code = min_u32(code, select_i32(are_infinite(LAYOUT_f32, a), mode.saturates_infinity ? limit : largest + 1, limit));
    if (format.specials == SPECIALS_SIGN_ONLY_NAN) /* overflow has given the NaN's code already */
        return select_i32(is_nan_f32(a), largest + 1, select_i32(eq_i32(code, (vec){0}), code, code | sign));
    vec nan = splat_i32(format.specials == SPECIALS_IEEE ? UINT8_MAX & -format_quiet_bit(format) : UINT8_MAX);
    return select_i32(is_nan_f32(a), nan, code | sign);
}

ALWAYS_INLINE vec random_16_bits(struct float_format format, vec a, vec random, vec nan)
{
    return select_i32(is_nan_f32(a), nan,
                      settled_code(format, random_code(format, a, random), a, (struct alu_mode){0}));
}
ALWAYS_INLINE vec vec_random_f16(vec a, vec random) { return random_16_bits(FORMAT_F16, a, random, f16_from_f32(a)); }
ALWAYS_INLINE vec vec_random_bf16(vec a, vec random)
{
    return random_16_bits(FORMAT_BF16, a, random, with_quiet_bit(LAYOUT_f32, a) >> 16);
}
ALWAYS_INLINE vec vec_pack_random_f16(vec a, vec b, vec random)
{
    return vec_random_f16(a, random << 16) | vec_random_f16(b, random & 0xffff0000) << 16;
}
ALWAYS_INLINE vec vec_pack_random_bf16(vec a, vec b, vec random)
{
    return vec_random_bf16(a, random << 16) | vec_random_bf16(b, random & 0xffff0000) << 16;
}

/* Into the half or the byte that the top bits of op_sel name. */
ALWAYS_INLINE vec inserted(vec old, unsigned op_sel, unsigned bits, vec value)
{
    unsigned shift = op_sel << 1 & -bits;
    return select_bits(splat_i32((uint32_t)low_bits(bits) << shift), value << shift, old);
}

ALWAYS_INLINE vec vec_insert_random_f16(vec a, vec random, vec old, unsigned op_sel)
{
    return inserted(old, op_sel, 16, vec_random_f16(a, random));
}
ALWAYS_INLINE vec vec_insert_random_bf16(vec a, vec random, vec old, unsigned op_sel)
{
    return inserted(old, op_sel, 16, vec_random_bf16(a, random));
}

/* Calls a function with what a mnemonic's fp8 or bf8 is on the processor, as a constant. */
#define IN_NATIVE_fp8(function, ...) \
    (mode.fnuz_fp8 ? function(FORMAT_E4M3_FNUZ, __VA_ARGS__) : function(FORMAT_E4M3, __VA_ARGS__))
#define IN_NATIVE_bf8(function, ...) \
    (mode.fnuz_fp8 ? function(FORMAT_E5M2_FNUZ, __VA_ARGS__) : function(FORMAT_E5M2, __VA_ARGS__))
#define IN_NATIVE_ufp8(function, ...) ((void)mode, function(FORMAT_E5M3, __VA_ARGS__))

#define BYTE_WIDENING_KERNEL(name, M)                                   \
    ALWAYS_INLINE vec name(vec bytes, unsigned n, struct alu_mode mode) \
    {                                                                   \
        return IN_NATIVE_##M(f32_from_minifloat, bytes >> 8 * n);       \
    }

BYTE_WIDENING_KERNEL(vec_f32_from_fp8, fp8)
BYTE_WIDENING_KERNEL(vec_f32_from_bf8, bf8)
BYTE_WIDENING_KERNEL(vec_f32_from_ufp8, ufp8)

#define WIDENING_KERNELS(to_f16, to_f16_pair, to_f32_pair, to_f32)             \
    ALWAYS_INLINE vec to_f16(vec bytes, unsigned n, struct alu_mode mode)      \
    {                                                                          \
        return f16_from_f32(to_f32(bytes, n, mode));                           \
    }                                                                          \
    ALWAYS_INLINE vec to_f16_pair(vec bytes, struct alu_mode mode)             \
    {                                                                          \
        return to_f16(bytes, 0, mode) | to_f16(bytes, 1, mode) << 16;          \
    }                                                                          \
    ALWAYS_INLINE struct vec64 to_f32_pair(vec bytes, struct alu_mode mode)    \
    {                                                                          \
        return (struct vec64){to_f32(bytes, 0, mode), to_f32(bytes, 1, mode)}; \
    }

WIDENING_KERNELS(vec_f16_from_fp8, vec_unpack_f16_from_fp8, vec_unpack_f32_from_fp8, vec_f32_from_fp8)
WIDENING_KERNELS(vec_f16_from_bf8, vec_unpack_f16_from_bf8, vec_unpack_f32_from_bf8, vec_f32_from_bf8)

ALWAYS_INLINE vec nearest_byte(struct float_format format, vec a, struct alu_mode mode)
{
    return settled_code(format, nearest_code(format, a), a, mode);
}
ALWAYS_INLINE vec random_byte(struct float_format format, vec a, vec random, struct alu_mode mode)
{
    return settled_code(format, random_code(format, a, random), a, mode);
}

#define PAIR_NARROWING_KERNELS(from_f32, from_f16, M)                                            \
    ALWAYS_INLINE vec from_f32(vec a, vec b, struct alu_mode mode)                               \
    {                                                                                            \
        return IN_NATIVE_##M(nearest_byte, a, mode) | IN_NATIVE_##M(nearest_byte, b, mode) << 8; \
    }                                                                                            \
    ALWAYS_INLINE vec from_f16(vec pair, struct alu_mode mode)                                   \
    {                                                                                            \
        return from_f32(f32_from_f16(pair), f32_from_f16(pair >> 16), mode);                     \
    }

PAIR_NARROWING_KERNELS(vec_pack_fp8_from_f32, vec_pack_fp8_from_f16, fp8)
PAIR_NARROWING_KERNELS(vec_pack_bf8_from_f32, vec_pack_bf8_from_f16, bf8)
PAIR_NARROWING_KERNELS(vec_pack_ufp8_from_f32, vec_pack_ufp8_from_f16, ufp8)

#define RANDOM_NARROWING_KERNELS(from_f32, from_f16, M)                                           \
    ALWAYS_INLINE vec from_f32(vec a, vec random, vec word, unsigned index, struct alu_mode mode) \
    {                                                                                             \
        return with_byte(word, splat_i32(index), IN_NATIVE_##M(random_byte, a, random, mode));    \
    }                                                                                             \
    ALWAYS_INLINE vec from_f16(vec a, vec random, vec word, unsigned index, struct alu_mode mode) \
    {                                                                                             \
        return from_f32(f32_from_f16(a), random, word, index, mode);                              \
    }

RANDOM_NARROWING_KERNELS(vec_insert_random_fp8_from_f32, vec_insert_random_fp8_from_f16, fp8)
RANDOM_NARROWING_KERNELS(vec_insert_random_bf8_from_f32, vec_insert_random_bf8_from_f16, bf8)
RANDOM_NARROWING_KERNELS(vec_insert_random_ufp8_from_f32, vec_insert_random_ufp8_from_f16, ufp8)
