/* A set of VGPRs that may seem to have more of them: those 256 apart share a bit. */
#pragma once

#include "emu/amdgpu/translate/operations.h"

enum { FILTER_WORDS = 4 };

struct vgpr_filter {
    uint64_t words[FILTER_WORDS];
};

static inline void vgpr_filter_add(struct vgpr_filter *filter, unsigned vgpr)
{
    filter->words[vgpr / 64 % FILTER_WORDS] |= UINT64_C(1) << vgpr % 64;
}

static inline bool vgpr_filter_has(const struct vgpr_filter *filter, unsigned vgpr)
{
    return filter->words[vgpr / 64 % FILTER_WORDS] >> vgpr % 64 & 1;
}

static inline void vgpr_filter_add_all(struct vgpr_filter *filter, const struct vgpr_filter *more)
{
    for (unsigned i = 0; i < FILTER_WORDS; i++)
        filter->words[i] |= more->words[i];
}

static inline bool vgpr_filters_meet(const struct vgpr_filter *a, const struct vgpr_filter *b)
{
    uint64_t shared = 0;
    for (unsigned i = 0; i < FILTER_WORDS; i++)
        shared |= a->words[i] & b->words[i];
    return shared;
}

static inline void vgpr_filter_add_writes(struct vgpr_filter *filter, const struct ir_op *ops, unsigned count)
{
    for (const struct ir_op *op = ops; op < ops + count; op++) {
        if (op->opcode == IR_REFERENCE || op->effects & IR_WRITES_ANY)
            memset(filter, UINT8_MAX, sizeof *filter);
        for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++)
            for (unsigned i = 0; out->file == IR_VECTOR && out->index < FIRST_VECTOR_TEMPORARY && i < out->count; i++)
                vgpr_filter_add(filter, out->index + i);
    }
}
