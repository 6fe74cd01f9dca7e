#pragma once

#include "emu/amdgpu/interpreter/uop.h"
#include "semantics/host/host.h"

/* Covers a run of f32 multiply-accumulates, if it has accumulators with several terms. */
site_predecoder HOST_NAME(predecode_products);

enum { MAX_TERMS = 256 };

enum scalar_factor { NEITHER, FIRST, SECOND };

/* The micro-op of a sum adds to src[0] the `immediate` terms whose factors are in `data`. */
struct factors {
    int32_t first, second;
    enum scalar_factor scalar;
};

/* The host's fused multiply-add may pick the wrong NaN, so a sum that has one is made again by this, term by term. */
vec HOST_NAME(careful_sum)(const struct uop *uop, uint8_t *wave, uint8_t *slot, unsigned number, int part);

/* Emits the micro-ops of sums that may run in any order, with those that share factors arranged in grids. */
void HOST_NAME(emit_in_grids)(struct predecoder *predecoder, const struct uop *sums, size_t count);
