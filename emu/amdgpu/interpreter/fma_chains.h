/* An FMA chain, as its handlers and those of register tiles see it. */
#pragma once

#include "emu/amdgpu/interpreter/select.h"
#include "semantics/host/host.h"

enum scalar_factor { NEITHER, FIRST, SECOND };

struct factors {
    int32_t first, second;
    enum scalar_factor scalar;
};

struct fma_chain {
    int32_t dst, addend;
    uint32_t length;
    const struct factors *terms;
    const struct folded_term *folded; /* one beside each term, or NULL if no factor is folded */
};

struct fma_chain HOST_NAME(describe_chain)(struct selector *selector, const struct ir_op *terms, unsigned length);

/* For a chain with no folded factor. */
void HOST_NAME(run_chain)(struct gang *gang, const struct fma_chain *chain);

/* The host's fused multiply-add may pick the wrong NaN, so a sum that has one is made again by this, term by term. */
vec HOST_NAME(careful_sum)(const struct fma_chain *chain, struct gang *gang, unsigned slot, int part);
