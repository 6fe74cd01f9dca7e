/* The operations that silicon only approximates. They round to nearest whatever the mode says. */
#pragma once

#include "semantics/reference/amdgpu/floats.h"

/* The angle of sin and cos is in turns. */
enum transcendental {
    TRANSCENDENTAL_rcp,
    TRANSCENDENTAL_rsq,
    TRANSCENDENTAL_sqrt,
    TRANSCENDENTAL_exp2,
    TRANSCENDENTAL_log2,
    TRANSCENDENTAL_sin,
    TRANSCENDENTAL_cos,
    TRANSCENDENTAL_tanh,
};

/* f64 has only the first three. In f32 the first five know no denormals, in any mode. */
uint64_t alu_transcendental(enum transcendental function, struct float_format format, uint64_t a, struct alu_mode mode);

#define TRANSCENDENTAL(name, F, function)                                                       \
    static inline F##_bits name(F##_bits a, struct alu_mode mode)                               \
    {                                                                                           \
        return (F##_bits)alu_transcendental(TRANSCENDENTAL_##function, FORMAT_OF_##F, a, mode); \
    }

#define TRANSCENDENTALS(f16_name, bf16_name, f32_name, function) \
    TRANSCENDENTAL(f16_name, f16, function)                      \
    TRANSCENDENTAL(bf16_name, bf16, function)                    \
    TRANSCENDENTAL(f32_name, f32, function)

TRANSCENDENTALS(ref_rcp_f16, ref_rcp_bf16, ref_rcp_f32, rcp)
TRANSCENDENTALS(ref_rsq_f16, ref_rsq_bf16, ref_rsq_f32, rsq)
TRANSCENDENTALS(ref_sqrt_f16, ref_sqrt_bf16, ref_sqrt_f32, sqrt)
TRANSCENDENTALS(ref_exp2_f16, ref_exp2_bf16, ref_exp2_f32, exp2)
TRANSCENDENTALS(ref_log2_f16, ref_log2_bf16, ref_log2_f32, log2)
TRANSCENDENTALS(ref_sin_f16, ref_sin_bf16, ref_sin_f32, sin)
TRANSCENDENTALS(ref_cos_f16, ref_cos_bf16, ref_cos_f32, cos)
TRANSCENDENTALS(ref_tanh_f16, ref_tanh_bf16, ref_tanh_f32, tanh)
TRANSCENDENTAL(ref_rcp_f64, f64, rcp)
TRANSCENDENTAL(ref_rsq_f64, f64, rsq)
TRANSCENDENTAL(ref_sqrt_f64, f64, sqrt)
