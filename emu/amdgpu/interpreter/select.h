/* Handler selection: each family of handlers makes the micro-ops for its operations. */
#pragma once

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "semantics/host/kind.h"

struct selector {
    struct code_cache *cache;
    struct block *block;
    struct address_guard *guards[MAX_BLOCK_OPS];        /* by their numbers */
    const struct vector_access *folded_into[MAX_VGPRS]; /* the latest folded load of each */
    bool is_flushing;                                   /* the host is, after the last micro-op */
    const struct ir_op *last;
    uint32_t vgpr_count;
    uint32_t settled_vgprs[VGPR_WORDS]; /* the micro-ops so far leave these stale in no wave that runs them */
};

static inline bool may_change_exec(const struct ir_op *op)
{
    return ir_writes(op, exec_mask()) || (op->opcode == IR_REFERENCE && op->effects & IR_WRITES_ANY);
}

/* Of a vector or a scalar, as a micro-op names it. An absent input reads as zero. */
static inline int32_t offset_of(struct ir_value value)
{
    if (value.file == IR_VECTOR)
        return vgpr_offset(value.index < MAX_VGPRS ? value.index : value.index - MAX_VGPRS - VECTOR_TEMPORARIES);
    return row_offset(value.file == IR_NONE ? SGPR_NULL
                                            : value.index + (value.file == IR_CONSTANT ? ROW_FIRST_CONSTANT : 0));
}

/* A micro-op with the operation's first operands and its mask. */
struct uop *HOST_NAME(emit_with_operands)(struct selector *selector, uop_handler *handler, const struct ir_op *op);

typedef void selection(struct selector *selector, const struct ir_op *op);

selection HOST_NAME(select_modifier), HOST_NAME(select_fixup), HOST_NAME(select_cross_lane), HOST_NAME(select_matrix),
    HOST_NAME(select_tuple), HOST_NAME(select_fma_chain), HOST_NAME(select_fma_tile);
selection HOST_NAME(select_guard), HOST_NAME(select_access), HOST_NAME(select_row_loads), HOST_NAME(select_scalar_load),
    HOST_NAME(select_texels);
/* For the operations from this one up to the next change of EXEC. */
selection HOST_NAME(select_stale_zeroing);
