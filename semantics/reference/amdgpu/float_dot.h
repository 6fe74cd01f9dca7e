/* Float dot products. gfx11 and gfx12 do not chain FMAs: they line the terms up on a fixed-point grid, cut each short,
 * add, and round once, in no way governed by MODE. docs/amdgpu-matrix.md gives the rules and their source. */
#pragma once

#include "semantics/amdgpu_dot.h"
#include "semantics/amdgpu_mode.h"

struct dot_step {
    enum dot_type a, b;
    enum dot_type sum; /* of the accumulator and the result */
    unsigned count;    /* products: 2 on gfx11; up to 8 on gfx12 */
    bool gfx11, saturate_f16;
};

/* acc + a[0] * b[0] + ... as one step of the hardware. */
uint32_t ref_dot_step(struct dot_step step, const uint32_t *a, const uint32_t *b, uint32_t acc);

/* The same on the elements packed in two registers. */
uint32_t ref_dot_packed(enum dot_type a_type, enum dot_type b_type, enum dot_type sum_type, uint32_t a, uint32_t b,
                        uint32_t acc, struct alu_mode mode);

#define REF_DOT(name, a_type, b_type, sum_type)                                             \
    static inline uint32_t name(uint32_t a, uint32_t b, uint32_t acc, struct alu_mode mode) \
    {                                                                                       \
        return ref_dot_packed(a_type, b_type, sum_type, a, b, acc, mode);                   \
    }

REF_DOT(ref_dot2_f32_f16, DOT_F16, DOT_F16, DOT_F32)
REF_DOT(ref_dot2_f32_bf16, DOT_BF16, DOT_BF16, DOT_F32)
REF_DOT(ref_dot2_f16_f16, DOT_F16, DOT_F16, DOT_F16)
REF_DOT(ref_dot2_bf16_bf16, DOT_BF16, DOT_BF16, DOT_BF16)
REF_DOT(ref_dot4_f32_fp8_fp8, DOT_FP8, DOT_FP8, DOT_F32)
REF_DOT(ref_dot4_f32_fp8_bf8, DOT_FP8, DOT_BF8, DOT_F32)
REF_DOT(ref_dot4_f32_bf8_fp8, DOT_BF8, DOT_FP8, DOT_F32)
REF_DOT(ref_dot4_f32_bf8_bf8, DOT_BF8, DOT_BF8, DOT_F32)

/* gfx1250, for which no results are public: a chain of f32 FMAs in order, then rounding to the result's type. */
struct dot_chain {
    enum dot_type a, b, acc, result;
    unsigned count;
    bool saturate_f16;
};

uint32_t ref_dot_chain(struct dot_chain chain, const uint32_t *a, const uint32_t *b, uint32_t acc);

/* One byte for each block of products, the first lowest. */
struct dot_scales {
    uint64_t a, b;
    enum scale_type a_type, b_type;
    unsigned block;
};

/* Each block is a chain from zero. The scaled blocks are added to the f32 accumulator in f64. */
uint32_t ref_dot_scaled(struct dot_chain chain, struct dot_scales scales, const uint32_t *a, const uint32_t *b,
                        uint32_t acc);
