/* One step of each of CDNA's ways to sum products into an accumulator. docs/amdgpu-matrix.md gives the rules and their
 * sources. Factors are in the low bits of their words, and the accumulator and the result are f32. */
#pragma once

#include "semantics/amdgpu_dot.h"
#include "semantics/amdgpu_mode.h"

/* gfx908: the exact sum, rounded once. */
uint32_t ref_mfma_exact(enum dot_type type, unsigned count, const uint32_t *a, const uint32_t *b, uint32_t acc);

/* gfx90a: a tree of f32 additions without denormals. `count` is 2 or 4. */
uint32_t ref_mfma_pairwise(enum dot_type type, unsigned count, const uint32_t *a, const uint32_t *b, uint32_t acc);

struct mfma_factors {
    enum dot_type type;
    const uint32_t *elements;
    uint8_t scale; /* E8M0 */
};

/* gfx942 and gfx950: the terms are cut to fixed-point grids, added, and rounded once. */
uint32_t ref_mfma_aligned(struct mfma_step step, struct mfma_factors a, struct mfma_factors b, uint32_t acc,
                          struct alu_mode mode);

/* f32 and f64 factors: a fused multiply-add that always rounds to nearest even. */
uint32_t ref_mfma_f32(uint32_t a, uint32_t b, uint32_t acc, struct alu_mode mode);
uint64_t ref_mfma_f64(uint64_t a, uint64_t b, uint64_t acc);
