/* gfx950's scaled conversions of one element or two, as short tuples. */
#pragma once

#include "semantics/vector/amdgpu/tuple.h"

#define ELEMENT_fp8 8, FORMAT_E4M3
#define ELEMENT_bf8 8, FORMAT_E5M2
#define ELEMENT_fp4 4, FORMAT_E2M1
#define ELEMENT_f16 16, FORMAT_F16
#define ELEMENT_bf16 16, FORMAT_BF16
#define ELEMENT_f32 32, FORMAT_F32

ALWAYS_INLINE struct tuple_operation short_tuple(enum tuple_kind kind, unsigned count, unsigned small_bits,
                                                 struct float_format small, unsigned wide_bits,
                                                 struct float_format wide)
{
    return (struct tuple_operation){kind, count, small_bits, wide_bits, small, wide};
}
#define SHORT_TUPLE(kind, count, M, F) short_tuple(TUPLE_##kind, count, ELEMENT_##M, ELEMENT_##F)

ALWAYS_INLINE struct vec64 widened(struct tuple_operation tuple, vec codes, vec scale, unsigned op_sel,
                                   struct alu_mode mode)
{
    vec result[2] = {0};
    codes >>= op_sel * tuple.count * tuple.small_bits & 31;
    UNROLLED
    for (unsigned i = 0; i < tuple.count; i++)
        vec_widen_element(tuple, &codes, i, scale >> F32_FRACTION_BITS, mode, result);
    return (struct vec64){result[0], result[1]};
}

ALWAYS_INLINE vec narrowed(struct tuple_operation tuple, struct vec64 values, vec random, vec scale, vec old,
                           unsigned op_sel, struct alu_mode mode)
{
    vec result[2] = {0}, sources[] = {values.low, values.high};
    UNROLLED
    for (unsigned i = 0; i < tuple.count; i++, random = vec_next_random(random))
        vec_narrow_element(tuple, sources, i, random, scale, mode, result);
    return inserted(old, op_sel, tuple.count * tuple.small_bits, result[0]);
}

#define SCALED_WIDENING_KERNEL(name, F, M, count)                                        \
    ALWAYS_INLINE vec name(vec codes, vec scale, unsigned op_sel, struct alu_mode mode)  \
    {                                                                                    \
        return widened(SHORT_TUPLE(WIDEN, count, M, F), codes, scale, op_sel, mode).low; \
    }

#define SCALED_F32_PAIR_KERNEL(name, M)                                                          \
    ALWAYS_INLINE struct vec64 name(vec codes, vec scale, unsigned op_sel, struct alu_mode mode) \
    {                                                                                            \
        return widened(SHORT_TUPLE(WIDEN, 2, M, f32), codes, scale, op_sel, mode);               \
    }

#define SCALED_HALF_KERNEL(name, M)                                                                               \
    ALWAYS_INLINE vec name(vec codes, vec scale, vec old, unsigned op_sel, struct alu_mode mode)                  \
    {                                                                                                             \
        return inserted(old, op_sel, 16, widened(SHORT_TUPLE(WIDEN, 1, M, f16), codes, scale, op_sel, mode).low); \
    }

#define SCALED_TWO_SOURCES_KERNEL(name, M)                                                                         \
    ALWAYS_INLINE vec name(vec a, vec b, vec scale, vec old, unsigned op_sel, struct alu_mode mode)                \
    {                                                                                                              \
        return narrowed(SHORT_TUPLE(NARROW, 2, M, f32), (struct vec64){a, b}, (vec){0}, scale, old, op_sel, mode); \
    }

#define SCALED_PAIR_KERNEL(name, M, F)                                                                          \
    ALWAYS_INLINE vec name(vec pair, vec scale, vec old, unsigned op_sel, struct alu_mode mode)                 \
    {                                                                                                           \
        return narrowed(SHORT_TUPLE(NARROW, 2, M, F), zero_extend64(pair), (vec){0}, scale, old, op_sel, mode); \
    }

#define SCALED_AT_RANDOM_KERNEL(name, M, F, count)                                                                     \
    ALWAYS_INLINE vec name(vec values, vec random, vec scale, vec old, unsigned op_sel, struct alu_mode mode)          \
    {                                                                                                                  \
        return narrowed(SHORT_TUPLE(NARROW_AT_RANDOM, count, M, F), zero_extend64(values), random, scale, old, op_sel, \
                        mode);                                                                                         \
    }

ALWAYS_INLINE vec vec_scale_random_fp4_from_f32(struct vec64 values, vec random, vec scale, vec old, unsigned op_sel,
                                                struct alu_mode mode)
{
    return narrowed(SHORT_TUPLE(NARROW_AT_RANDOM, 2, fp4, f32), values, random, scale, old, op_sel, mode);
}

SCALED_WIDENING_KERNEL(vec_scale_f32_from_fp8, f32, fp8, 1)
SCALED_HALF_KERNEL(vec_scale_f16_from_fp8, fp8)
SCALED_F32_PAIR_KERNEL(vec_scale_unpack_f32_from_fp8, fp8)
SCALED_WIDENING_KERNEL(vec_scale_unpack_f16_from_fp8, f16, fp8, 2)
SCALED_WIDENING_KERNEL(vec_scale_unpack_bf16_from_fp8, bf16, fp8, 2)
SCALED_TWO_SOURCES_KERNEL(vec_scale_pack_fp8_from_f32, fp8)
SCALED_PAIR_KERNEL(vec_scale_pack_fp8_from_f16, fp8, f16)
SCALED_PAIR_KERNEL(vec_scale_pack_fp8_from_bf16, fp8, bf16)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_fp8_from_f32, fp8, f32, 1)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_fp8_from_f16, fp8, f16, 1)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_fp8_from_bf16, fp8, bf16, 1)

SCALED_WIDENING_KERNEL(vec_scale_f32_from_bf8, f32, bf8, 1)
SCALED_HALF_KERNEL(vec_scale_f16_from_bf8, bf8)
SCALED_F32_PAIR_KERNEL(vec_scale_unpack_f32_from_bf8, bf8)
SCALED_WIDENING_KERNEL(vec_scale_unpack_f16_from_bf8, f16, bf8, 2)
SCALED_WIDENING_KERNEL(vec_scale_unpack_bf16_from_bf8, bf16, bf8, 2)
SCALED_TWO_SOURCES_KERNEL(vec_scale_pack_bf8_from_f32, bf8)
SCALED_PAIR_KERNEL(vec_scale_pack_bf8_from_f16, bf8, f16)
SCALED_PAIR_KERNEL(vec_scale_pack_bf8_from_bf16, bf8, bf16)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_bf8_from_f32, bf8, f32, 1)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_bf8_from_f16, bf8, f16, 1)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_bf8_from_bf16, bf8, bf16, 1)

SCALED_F32_PAIR_KERNEL(vec_scale_unpack_f32_from_fp4, fp4)
SCALED_WIDENING_KERNEL(vec_scale_unpack_f16_from_fp4, f16, fp4, 2)
SCALED_WIDENING_KERNEL(vec_scale_unpack_bf16_from_fp4, bf16, fp4, 2)
SCALED_TWO_SOURCES_KERNEL(vec_scale_pack_fp4_from_f32, fp4)
SCALED_PAIR_KERNEL(vec_scale_pack_fp4_from_f16, fp4, f16)
SCALED_PAIR_KERNEL(vec_scale_pack_fp4_from_bf16, fp4, bf16)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_fp4_from_f16, fp4, f16, 2)
SCALED_AT_RANDOM_KERNEL(vec_scale_random_fp4_from_bf16, fp4, bf16, 2)
