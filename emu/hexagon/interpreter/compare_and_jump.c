/* A comparison just before its jump, even from the previous packet, becomes part of it. */
#include "emu/hexagon/interpreter/rewrites.h"

static enum component jump_that_compares(const struct ir_op *comparison)
{
    switch (hexagon_component_of(comparison)) {
    case COMPONENT_equal: return COMPONENT_jump_if_equal;
    case COMPONENT_greater: return COMPONENT_jump_if_greater;
    case COMPONENT_above: return COMPONENT_jump_if_above;
    case COMPONENT_bit_set: return COMPONENT_jump_if_bit_set;
    case COMPONENT_bits_clear: return COMPONENT_jump_if_bits_clear;
    default: return COMPONENT_none;
    }
}

static void fuse(struct ir_op *comparison, struct ir_op *jump)
{
    enum component both = jump_that_compares(comparison);
    if (both == COMPONENT_none || ir_is_masked(comparison) || !ir_same(comparison->out[0], jump->mask))
        return;
    jump->opcode = OP_COMPONENT + both;
    jump->in[IN_TARGET] = jump->in[0];
    jump->in[0] = comparison->in[0];
    jump->in[1] = comparison->in[1];
    jump->out[0] = comparison->out[0];
    jump->mask = (struct ir_value){0};
    comparison->opcode = IR_NOTHING;
}

void hexagon_fuse_comparisons(struct ir_block *block)
{
    for (struct ir_op *op = block->ops + 1; op < block->ops + block->count; op++)
        if (op->opcode == OP_JUMP && ir_is_masked(op) && op->in[0].file == IR_CONSTANT)
            fuse(op - 1, op);
}
