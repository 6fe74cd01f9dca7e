/* Copies, constants and sums that only feed vector operations are common in unrolled loops, and need not run. The
 * shared passes know them as IR_COPY and IR_ADD_IMMEDIATE, so they go by those names while the passes run. */
#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/translate/translate.h"

enum { OP_ASSIGN_VECTOR = OP_HVX + HEX_V6_vassign, OP_COMBINE_VECTORS = OP_HVX + HEX_V6_vcombine };

/* A combine names its high half first. */
static void swap_halves(struct ir_op *op, unsigned opcode)
{
    struct ir_value first = op->in[0];
    op->in[0] = op->in[1];
    op->in[1] = first;
    op->opcode = (uint16_t)opcode;
}

/* An assignment of vectors clears their hidden bits, so it is a copy only where there are none. */
static void generalise(struct thread *t, struct ir_op *op, bool has_hidden_bits)
{
    if (op->opcode == OP_COMBINE || (op->opcode == OP_COMBINE_VECTORS && !has_hidden_bits)) {
        swap_halves(op, IR_COPY);
    } else if (op->opcode == OP_ASSIGN_VECTOR && !has_hidden_bits) {
        op->opcode = IR_COPY;
    } else if (op->opcode == OP_ADD && op->in[1].file == IR_CONSTANT) {
        op->opcode = IR_ADD_IMMEDIATE;
        op->effects |= IR_OFFSETS_INPUT;
        op->immediate = word_of(t, op->in[1]);
        op->in[1] = (struct ir_value){0};
    }
}

static void specialise(struct thread *t, struct ir_op *op, bool has_hidden_bits)
{
    if (op->opcode == IR_COPY && op->out[1].file != IR_NONE) {
        swap_halves(op, op_copies_vector(op) ? OP_COMBINE_VECTORS : OP_COMBINE);
    } else if (op_copies_vector(op) && !has_hidden_bits) {
        op->opcode = OP_ASSIGN_VECTOR;
    } else if (op->opcode == IR_ADD_IMMEDIATE) {
        op->opcode = OP_ADD;
        op->effects &= ~IR_OFFSETS_INPUT;
        op->in[1] = constant_value(t, (uint32_t)op->immediate);
    }
}

/* An index stays a register. A histogram changes the registers while it reads its input, and a loop's end has fixed
 * ones. */
static void accept_equal_values(struct ir_op *op)
{
    if (op->effects & IR_WRITES_ANY || op->opcode == OP_END_LOOP0 || op->opcode == OP_END_LOOP1)
        return;
    for (int i = 0; i < UOP_INPUTS; i++)
        if (ir_is_register(op->in[i]))
            op->accepts[op->in[i].file] |= 1 << i;
    op->accepts[IR_CONSTANT] = op->accepts[IR_SCALAR] & ~(op_is_access(op) << IN_INDEX);
    if (op_is_access(op) && op->in[IN_INDEX].file == IR_NONE && op->out[OUT_BASE].file == IR_NONE)
        op->effects |= IR_OFFSETS_INPUT;
}

void hexagon_optimise(struct thread *t, struct ir_block *block, bool has_hidden_bits)
{
    for (struct ir_op *op = block->ops; op < block->ops + block->count; op++) {
        generalise(t, op, has_hidden_bits);
        accept_equal_values(op);
    }
    ir_propagate_copies(block);
    ir_remove_dead_code(block, &(struct ir_dead_registers){0});
    for (struct ir_op *op = block->ops; op < block->ops + block->count; op++)
        specialise(t, op, has_hidden_bits);
}
