#include "emu/ir/passes.h"

enum {
    KEEPING_EFFECTS = IR_WRITES_MEMORY | IR_MAY_FAULT | IR_EXITS | IR_UNNAMED | IR_WRITES_ANY,
    /* Positions count operations from 1. These two stand in the place of one. */
    UNTOUCHED = 0,
    READ = UINT16_MAX,
};

/* What lies ahead of an operation, on a walk from the last to the first. */
struct future {
    const struct ir_block *block;
    const struct ir_dead_registers *afterwards;
    uint16_t overwritten[IR_REGISTERS];  /* where, with no read before it */
    uint16_t scalar_changed[IR_SCALARS]; /* the next write of any kind, for masks */
    unsigned horizon;                    /* every register is live here */
};

/* Whether an operation's mask is still the same when the one at `position` reads it. */
static bool mask_lasts(const struct future *future, const struct ir_op *op, unsigned position)
{
    for (unsigned i = 0; op->mask.file == IR_SCALAR && i < op->mask.count; i++) {
        unsigned change = future->scalar_changed[op->mask.index + i];
        if (change != UNTOUCHED && change < position)
            return false;
    }
    return !ir_writes(op, op->mask);
}

static bool is_wholly_dead(const struct future *future, unsigned number)
{
    unsigned position = future->overwritten[number];
    if (position == UNTOUCHED)
        return future->horizon > future->block->count && ir_registers_has(&future->afterwards->wholly, number);
    return position < future->horizon && !ir_is_masked(&future->block->ops[position - 1]);
}

static bool is_dead(const struct future *future, const struct ir_op *op, unsigned number)
{
    if (is_wholly_dead(future, number))
        return true;
    if (!ir_is_masked(op))
        return false;
    unsigned position = future->overwritten[number], end = future->block->count + 1;
    if (position != UNTOUCHED)
        return position < future->horizon && ir_same_mask(op, &future->block->ops[position - 1]) &&
               mask_lasts(future, op, position);
    return future->horizon == end && ir_registers_has(&future->afterwards->under_mask, number) &&
           ir_same(op->mask, future->afterwards->mask) && !op->negated && mask_lasts(future, op, end);
}

/* Returns whether the operation is needed. */
static bool mark_unused_outputs(const struct future *future, struct ir_op *op)
{
    unsigned outputs = 0, used = 0;
    for (unsigned i = 0; i < IR_OUTPUTS; i++)
        for (unsigned n = ir_register_number(op->out[i]), end = n + op->out[i].count; n < end; n++) {
            outputs |= 1U << i;
            used |= (unsigned)!is_dead(future, op, n) << i;
        }
    op->unused_outputs = (uint8_t)(outputs & ~used);
    return used || op->effects & KEEPING_EFFECTS;
}

static inline void note_read(struct future *future, struct ir_value value)
{
    for (unsigned i = 0; ir_is_register(value) && i < value.count; i++)
        future->overwritten[ir_register_number(value) + i] = READ;
}

static void pass_over(struct future *future, const struct ir_op *op, unsigned position)
{
    for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++)
        for (unsigned n = ir_register_number(*out), end = n + out->count; n < end; n++) {
            if (out->file == IR_SCALAR)
                future->scalar_changed[n] = (uint16_t)position;
            if (!(op->effects & IR_MERGES) && !(ir_is_masked(op) && is_wholly_dead(future, n)))
                future->overwritten[n] = (uint16_t)position;
        }
    for (unsigned i = 0; i < IR_INPUTS; i++)
        note_read(future, op->in[i]);
    note_read(future, op->mask);
}

void ir_remove_dead_code(struct ir_block *block, const struct ir_dead_registers *afterwards)
{
    struct future future = {.block = block, .afterwards = afterwards, .horizon = block->count + 1};
    for (unsigned position = block->count; position > 0; position--) {
        struct ir_op *op = &block->ops[position - 1];
        if (op->effects & IR_EXITS && position < block->count)
            future.horizon = position;
        if (!mark_unused_outputs(&future, op)) {
            op->opcode = IR_NOTHING;
            continue;
        }
        pass_over(&future, op, position);
        if (op->effects & (IR_READS_ANY | IR_WRITES_ANY)) /* the second may change a mask */
            future.horizon = position;
    }
    ir_compact(block);
}

void ir_compact(struct ir_block *block)
{
    unsigned kept = 0;
    for (unsigned i = 0; i < block->count; i++) {
        if (kept != i)
            block->ops[kept] = block->ops[i];
        kept += block->ops[i].opcode != IR_NOTHING;
    }
    block->count = kept;
}
