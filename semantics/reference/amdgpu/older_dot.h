/* The float dot products of the processors before gfx11. MODE governs none of them. */
#pragma once

#include "semantics/reference/amdgpu/arithmetic.h"
#include "semantics/reference/amdgpu/convert.h"
#include "semantics/reference/amdgpu/mfma.h"

/* gfx906, gfx908 and gfx10: two f32 additions, the products' first. A denormal addend counts as zero. */
static inline uint32_t ref_dot2_by_sums(uint32_t a, uint32_t b, uint32_t acc, UNUSED_MODE)
{
    const struct alu_mode usual = alu_keeping_denormals((struct alu_mode){.ieee = true});
    uint32_t products[2];
    for (unsigned i = 0; i < 2; i++)
        products[i] = ref_mul_f32(ref_f32_from_f16((uint16_t)(a >> 16 * i), usual),
                                  ref_f32_from_f16((uint16_t)(b >> 16 * i), usual), usual);
    return ref_add_f32(ref_add_f32(products[0], products[1], usual), (uint32_t)alu_flush(FORMAT_F32, acc), usual);
}

/* gfx90a, and then gfx942 and gfx950: as their matrix cores. */
static inline uint32_t ref_dot2_flushed(uint32_t a, uint32_t b, uint32_t acc, UNUSED_MODE)
{
    return ref_mfma_pairwise(DOT_F16, 2, (const uint32_t[]){a, a >> 16}, (const uint32_t[]){b, b >> 16}, acc);
}

#define ALIGNED_DOT(name, type)                                                                           \
    static inline uint32_t name(uint32_t a, uint32_t b, uint32_t acc, UNUSED_MODE)                        \
    {                                                                                                     \
        const uint32_t left[] = {a, a >> 16}, right[] = {b, b >> 16};                                     \
        return ref_mfma_aligned((struct mfma_step){.count = 2, .fraction_bits = 24},                      \
                                (struct mfma_factors){type, left, E8M0_ONE},                              \
                                (struct mfma_factors){type, right, E8M0_ONE}, acc, (struct alu_mode){0}); \
    }

ALIGNED_DOT(ref_dot2_aligned_f16, DOT_F16)
ALIGNED_DOT(ref_dot2_aligned_bf16, DOT_BF16)
