/* Signs and flushing move into the hot operations that have handler variants for them. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

/* If `source` is the temporary of such a modifier, drops that and reads its input. Modifiers stand just before their
 * operation, and nothing else reads what they write. Returns the modifier. */
static const struct ir_op *absorb(struct ir_op *first, struct ir_op *op, struct ir_value *source, unsigned opcode)
{
    for (struct ir_op *modifier = first; modifier < op; modifier++)
        if (modifier->opcode == opcode && ir_same(modifier->out[0], *source)) {
            modifier->opcode = IR_NOTHING;
            *source = modifier->in[0];
            return modifier;
        }
    return NULL;
}

static bool is_flushing_wanted(const struct ir_op *op, const struct binding *binding)
{
    const struct alu_mode mode = mode_of(op);
    const unsigned seen_to = binding->result == LANE_F32 ? RARE_LEAST_NORMAL : 0;
    return mode.denormals32 == 0 && !(rare_results(binding, mode) & ~seen_to);
}

/* The flushing variant gives an f32 result exactly. */
static void drop_result_flushing(struct ir_op *op)
{
    for (struct ir_op *next = op + 1; ir_same(next->out[0], op->out[0]) && next->pc == op->pc; next++)
        if (kind_of(next) == IR_FIXUP || next->opcode == IR_FLUSH)
            next->opcode = IR_NOTHING;
}

/* The operations from `first` on have prepared the sources. */
static void fold_into(const struct host_interpreter *host, struct ir_op *first, struct ir_op *op)
{
    const struct binding *binding = lanewise_binding(op);
    union immediate immediate = immediate_of(op);
    immediate.fields.flushes = has_variant(host, binding, VARIANT_FLUSHING) && is_flushing_wanted(op, binding);
    if (!immediate.fields.flushes && (!has_variant(host, binding, VARIANT_SIGNED) || kind_of(op + 1) == IR_FIXUP))
        return;
    for (unsigned i = 0; i < binding->source_count; i++) {
        if (op->in[i].file != IR_VECTOR)
            continue;
        if (immediate.fields.flushes)
            absorb(first, op, &op->in[i], IR_FLUSH);
        const struct ir_op *signs = absorb(first, op, &op->in[i], IR_SIGNS);
        if (signs) {
            immediate.fields.abs |= ~immediate_of(signs).masks.kept >> 31 << i;
            immediate.fields.neg |= immediate_of(signs).masks.flipped >> 31 << i;
        }
    }
    op->immediate = immediate.bits;
    if (immediate.fields.flushes && binding->result == LANE_F32)
        drop_result_flushing(op);
}

static bool prepares_source(const struct ir_op *op)
{
    return (op->opcode == IR_SIGNS || op->opcode == IR_FLUSH || op->opcode == IR_SET) &&
           !ir_same(op->out[0], op->in[0]);
}

void fold_modifiers(const struct rewriter *rewriter)
{
    struct ir_block *block = rewriter->block;
    bool has_modifiers = false;
    for (struct ir_op *first = block->ops, *op = first; op < block->ops + block->count; op++) {
        if (prepares_source(op))
            continue;
        if (op > first && kind_of(op) == IR_LANEWISE)
            fold_into(rewriter->host, first, op);
        has_modifiers |= op > first;
        first = op + 1;
    }
    if (has_modifiers)
        ir_compact(block);
}
