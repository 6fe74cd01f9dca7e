#include "emu/hexagon/opcodes/uop.h"

#include "emu/hexagon/opcodes/hvx/rows.h"
#include "emu/hexagon/opcodes/scalar/rows.h"

void uop_resolve(struct uop *u, struct thread *t, const struct ir_op *op)
{
    *u = (struct uop){.negated = op->negated};
    memset(u->out, UINT8_MAX, sizeof u->out);
    memset(u->in, UINT8_MAX, sizeof u->in);
    bool is_access = op_is_access(op); /* only these have gaps among their values */
    for (int i = 0; i < UOP_OUTPUTS && (is_access || op->out[i].file != IR_NONE); i++)
        u->out[i] = offset_of(op->out[i]);
    for (int i = 0; is_access ? i < IN_SHIFT : i < UOP_INPUTS && op->in[i].file != IR_NONE; i++)
        u->in[i] = offset_of(op->in[i]);
    if (!is_access)
        return;
    u->type = op_memory_type(op);
    u->shift = (uint8_t)word_of(t, op->in[IN_SHIFT]);
    if (op->in[IN_INDEX].file == IR_NONE)
        u->in[IN_INDEX] = offset_of(constant_value(t, (uint32_t)op->immediate));
}

static struct uop *stop(struct thread *t, struct uop *u)
{
    (void)t, (void)u;
    return NULL;
}

bool uop_run_alone(struct thread *t, const struct uop *u)
{
    struct uop program[] = {*u, {.run.plain = stop}};
    return !u->run.plain(t, program);
}

uop_handler *hexagon_reference_handler(const struct machine *machine, unsigned opcode)
{
    if (opcode < OP_HVX)
        return hexagon_formula_handlers[opcode];
    const struct hvx_row *row = &hvx_rows[opcode - OP_HVX];
    return hvx_handler_for(machine, &hvx_reference_families[row->family][row->index]);
}
