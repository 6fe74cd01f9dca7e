#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

/* Only a hot operation takes an SGPR as cheaply as a VGPR. */
static void refuse_costly_scalars(struct ir_block *block)
{
    for (struct ir_op *op = block->ops; op < block->ops + block->count; op++)
        if (op->opcode >= IR_LANEWISE && ir_is_masked(op) && !(lanewise_binding(op)->flags & BINDING_HOT))
            op->accepts[IR_SCALAR] = 0;
}

void rewrite_block(const struct rewriter *rewriter)
{
    refuse_costly_scalars(rewriter->block);
    fold_modifiers(rewriter); /* first, since a modifier would keep a copy of a scalar from being propagated */
    optimise_block(rewriter->block, rewriter->gang, rewriter->last_mode);
    reduce_strength(rewriter);
    rename_accumulators(rewriter);
    fold_loads(rewriter);
    chain_fmas(rewriter);
    tile_chains(rewriter);
    group_row_loads(rewriter);
}
