/* No handler looks at a mask. */
#include "emu/hexagon/interpreter/rewrites.h"
#include "emu/hexagon/opcodes/expand.h"

static void add_conditional_jump(struct ir_block *out, const struct ir_op *op)
{
    struct ir_op *jump = ir_append(out, op);
    jump->opcode = OP_COMPONENT + COMPONENT_jump_if;
    jump->in[IN_TARGET] = op->in[0];
    jump->in[0] = op->mask;
    jump->mask = (struct ir_value){0};
}

static bool can_be_selected(const struct ir_op *op)
{
    return op_is_computation(op) && !op->effects && op->out[0].file == IR_SCALAR && op->out[1].file == IR_NONE;
}

/* Compilers use conditional arithmetic where a branch would be hard to predict, so it must not become one here. */
static void add_select(struct ir_block *out, const struct ir_op *op)
{
    struct ir_value result = op->in[0];
    if (op->opcode != IR_COPY) {
        struct ir_op *always = ir_append(out, op);
        always->out[0] = result = ir_scalar(SPARE_SCALAR, 1);
        always->mask = (struct ir_value){0};
    }
    struct ir_op select = {OP_COMPONENT + COMPONENT_select, .out = {op->out[0]}, .in = {op->mask}, .pc = op->pc};
    select.in[1 + op->negated] = result;
    select.in[2 - op->negated] = op->out[0];
    ir_append(out, &select);
}

/* A store that is skipped must leave nothing to undo. */
static void add_skip(struct thread *t, struct ir_block *out, const struct ir_op *first, const struct ir_op *end)
{
    for (const struct ir_op *op = first; op < end; op++)
        if (op->effects & OP_UNDOABLE)
            ir_append(out, &(struct ir_op){IR_COPY, .out = {SCALAR_OF(undo.size)}, .in = {constant_value(t, 0)}});
    ir_append(out, &(struct ir_op){OP_COMPONENT + COMPONENT_skip, first->negated, .in = {first->mask},
                                   .immediate = (uint64_t)(end - first)});
    for (const struct ir_op *op = first; op < end; op++)
        ir_append(out, op);
}

static bool shares_condition(const struct ir_op *op, const struct ir_op *next)
{
    return ir_same_mask(op, next) && next->pc == op->pc && !ir_writes(op, op->mask);
}

/* Takes the operations of a packet that have the first one's condition, and gives the one after them. */
static const struct ir_op *add_group(struct thread *t, struct ir_block *out, const struct ir_op *first,
                                     const struct ir_op *limit)
{
    const struct ir_op *end = first + 1;
    bool branches_anyway = !can_be_selected(first);
    for (; end < limit && shares_condition(end - 1, end); end++)
        branches_anyway |= !can_be_selected(end);
    if (branches_anyway)
        add_skip(t, out, first, end);
    else
        for (const struct ir_op *op = first; op < end; op++)
            add_select(out, op);
    return end;
}

void hexagon_lower_conditions(struct thread *t, const struct ir_block *in, struct ir_block *out)
{
    for (const struct ir_op *op = in->ops, *end = op + in->count; op < end;) {
        if (op->opcode == IR_NOTHING)
            op++;
        else if (!ir_is_masked(op))
            ir_append(out, op++);
        else if (op->opcode == OP_JUMP && op->in[0].file == IR_CONSTANT)
            add_conditional_jump(out, op++);
        else
            op = add_group(t, out, op, end);
    }
}
