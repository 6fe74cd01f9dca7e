/* Conversions between small floats and wider ones under a power of two. gfx950's convert one element or two. Their
 * scale is the exponent field of an f32, and op_sel says where in its register the smaller operand lies. */
#pragma once

#include "semantics/amdgpu_tuple.h"
#include "semantics/reference/amdgpu/bitwise.h"
#include "semantics/reference/amdgpu/minifloat.h"

/* `scale` is an E8M0, and `direction` 1 to multiply by it or -1 to divide. */
static inline struct soft alu_scaled(struct soft x, int scale, int direction)
{
    return scale == TUPLE_SCALE_NAN ? soft_nan() : soft_scale(x, direction * (scale - TUPLE_SCALE_BIAS));
}

ALWAYS_INLINE uint64_t alu_widen_scaled(struct float_format wide, struct float_format small, unsigned count,
                                        uint32_t codes, uint32_t scale, unsigned op_sel, struct alu_mode mode)
{
    unsigned bits = count * alu_width(small), first = op_sel % (32 / bits) * bits;
    uint64_t result = 0;
    for (unsigned i = 0; i < count; i++) {
        struct soft x = alu_value(small, codes >> (first + i * alu_width(small)));
        result |= (uint64_t)alu_widen(wide, alu_scaled(x, alu_exponent_field(FORMAT_F32, scale), 1), mode)
                  << i * alu_width(wide);
    }
    return result;
}

/* With no `random`, it rounds to nearest. */
ALWAYS_INLINE uint32_t alu_narrow_scaled(struct float_format small, struct float_format wide, unsigned count,
                                         uint64_t values, uint32_t *random, uint32_t scale, uint32_t old,
                                         unsigned op_sel, struct alu_mode mode)
{
    uint32_t codes = 0;
    for (unsigned i = 0; i < count; i++) {
        uint64_t bits = bit_field(values, i * alu_width(wide), alu_width(wide));
        if (alu_width(wide) == 32)
            bits = alu_flush_unless(ALU_KEEP_DENORMAL_INPUTS, wide, bits, mode);
        struct soft x = alu_scaled(alu_value(wide, bits), alu_exponent_field(FORMAT_F32, scale), -1);
        if (random) {
            x = alu_round_at_random(small, x, *random);
            *random = ref_next_random(*random);
        }
        codes |= (uint32_t)alu_narrow(small, x, mode) << i * alu_width(small);
    }
    return alu_insert_by_op_sel(old, op_sel, count * alu_width(small), codes);
}

#define SCALED_WIDENING(name, result_bits, F, M, count)                                                        \
    static inline result_bits name(uint32_t codes, uint32_t scale, unsigned op_sel, struct alu_mode mode)      \
    {                                                                                                          \
        return (result_bits)alu_widen_scaled(FORMAT_OF_##F, FORMAT_OF_##M, count, codes, scale, op_sel, mode); \
    }

#define SCALED_HALF(name, M)                                                                                         \
    static inline uint32_t name(uint32_t codes, uint32_t scale, uint32_t old, unsigned op_sel, struct alu_mode mode) \
    {                                                                                                                \
        return alu_insert_by_op_sel(old, op_sel, 16,                                                                 \
                                    alu_widen_scaled(FORMAT_F16, FORMAT_OF_##M, 1, codes, scale, op_sel, mode));     \
    }

#define SCALED_TWO_SOURCES(name, M)                                                                                    \
    static inline uint32_t name(uint32_t a, uint32_t b, uint32_t scale, uint32_t old, unsigned op_sel,                 \
                                struct alu_mode mode)                                                                  \
    {                                                                                                                  \
        return alu_narrow_scaled(FORMAT_OF_##M, FORMAT_F32, 2, (uint64_t)b << 32 | a, NULL, scale, old, op_sel, mode); \
    }

#define SCALED_PAIR(name, M, F)                                                                                     \
    static inline uint32_t name(uint32_t pair, uint32_t scale, uint32_t old, unsigned op_sel, struct alu_mode mode) \
    {                                                                                                               \
        return alu_narrow_scaled(FORMAT_OF_##M, FORMAT_OF_##F, 2, pair, NULL, scale, old, op_sel, mode);            \
    }

#define SCALED_AT_RANDOM(name, M, F, count)                                                                       \
    static inline uint32_t name(uint64_t values, uint32_t random, uint32_t scale, uint32_t old, unsigned op_sel,  \
                                struct alu_mode mode)                                                             \
    {                                                                                                             \
        return alu_narrow_scaled(FORMAT_OF_##M, FORMAT_OF_##F, count, values, &random, scale, old, op_sel, mode); \
    }

SCALED_WIDENING(ref_scale_f32_from_fp8, uint32_t, f32, fp8, 1)
SCALED_HALF(ref_scale_f16_from_fp8, fp8)
SCALED_WIDENING(ref_scale_unpack_f32_from_fp8, uint64_t, f32, fp8, 2)
SCALED_WIDENING(ref_scale_unpack_f16_from_fp8, uint32_t, f16, fp8, 2)
SCALED_WIDENING(ref_scale_unpack_bf16_from_fp8, uint32_t, bf16, fp8, 2)
SCALED_TWO_SOURCES(ref_scale_pack_fp8_from_f32, fp8)
SCALED_PAIR(ref_scale_pack_fp8_from_f16, fp8, f16)
SCALED_PAIR(ref_scale_pack_fp8_from_bf16, fp8, bf16)
SCALED_AT_RANDOM(ref_scale_random_fp8_from_f32, fp8, f32, 1)
SCALED_AT_RANDOM(ref_scale_random_fp8_from_f16, fp8, f16, 1)
SCALED_AT_RANDOM(ref_scale_random_fp8_from_bf16, fp8, bf16, 1)

SCALED_WIDENING(ref_scale_f32_from_bf8, uint32_t, f32, bf8, 1)
SCALED_HALF(ref_scale_f16_from_bf8, bf8)
SCALED_WIDENING(ref_scale_unpack_f32_from_bf8, uint64_t, f32, bf8, 2)
SCALED_WIDENING(ref_scale_unpack_f16_from_bf8, uint32_t, f16, bf8, 2)
SCALED_WIDENING(ref_scale_unpack_bf16_from_bf8, uint32_t, bf16, bf8, 2)
SCALED_TWO_SOURCES(ref_scale_pack_bf8_from_f32, bf8)
SCALED_PAIR(ref_scale_pack_bf8_from_f16, bf8, f16)
SCALED_PAIR(ref_scale_pack_bf8_from_bf16, bf8, bf16)
SCALED_AT_RANDOM(ref_scale_random_bf8_from_f32, bf8, f32, 1)
SCALED_AT_RANDOM(ref_scale_random_bf8_from_f16, bf8, f16, 1)
SCALED_AT_RANDOM(ref_scale_random_bf8_from_bf16, bf8, bf16, 1)

SCALED_WIDENING(ref_scale_unpack_f32_from_fp4, uint64_t, f32, fp4, 2)
SCALED_WIDENING(ref_scale_unpack_f16_from_fp4, uint32_t, f16, fp4, 2)
SCALED_WIDENING(ref_scale_unpack_bf16_from_fp4, uint32_t, bf16, fp4, 2)
SCALED_TWO_SOURCES(ref_scale_pack_fp4_from_f32, fp4)
SCALED_PAIR(ref_scale_pack_fp4_from_f16, fp4, f16)
SCALED_PAIR(ref_scale_pack_fp4_from_bf16, fp4, bf16)
SCALED_AT_RANDOM(ref_scale_random_fp4_from_f32, fp4, f32, 2)
SCALED_AT_RANDOM(ref_scale_random_fp4_from_f16, fp4, f16, 2)
SCALED_AT_RANDOM(ref_scale_random_fp4_from_bf16, fp4, bf16, 2)
