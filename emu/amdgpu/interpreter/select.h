/* Handler selection: each family of handlers makes the micro-ops for its operations. */
#pragma once

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "semantics/host/kind.h"

struct selector {
    struct code_cache *cache;
    struct address_guard *guards[MAX_BLOCK_OPS];        /* by their numbers */
    const struct vector_access *folded_into[MAX_VGPRS]; /* the latest folded load of each */
    bool is_flushing;                                   /* the host is, after the last micro-op */
};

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
