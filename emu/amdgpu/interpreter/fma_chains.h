/* An FMA chain, as its handlers and those of register tiles see it. */
#pragma once

#include "emu/amdgpu/interpreter/select.h"
#include "semantics/host/host.h"

enum scalar_factor { NEITHER, FIRST, SECOND };

struct factors {
    int32_t first, second;
    uint8_t scalar;  /* an enum scalar_factor */
    uint8_t negated; /* a bit for each, which only a NaN can tell apart */
    bool is_subtracted;
};

struct fma_chain {
    int32_t dst, addend;
    uint32_t length;
    bool subtracts; /* some term */
    const struct factors *terms;
    const struct folded_term *folded; /* one beside each term, or NULL if no factor is folded */
};

ALWAYS_INLINE vec add_term(vec sum, vec a, vec b, bool is_subtracted)
{
    return is_subtracted ? fma_f32((vec)(-(vec_f32)a), b, sum) : strict_fma_f32(a, b, sum);
}

/* Emits the micro-op of a chain or a tile. The host flushes from the first of a run of flushing ones to the last. */
void HOST_NAME(emit_sums)(struct selector *selector, const struct ir_op *op, uop_handler *handler, void *data);

struct fma_chain HOST_NAME(describe_chain)(struct selector *selector, const struct ir_op *terms, unsigned length);

/* For a chain with no folded factor. */
void HOST_NAME(run_chain)(struct gang *gang, const struct fma_chain *chain);

/* The host's fused multiply-add may pick the wrong NaN, so a sum that has one is made again by this, term by term. */
vec HOST_NAME(careful_sum)(const struct fma_chain *chain, struct gang *gang, unsigned slot, int part);
