/* Sums of products, the inner loop of most dense kernels. Handlers are bound by their loads and stores, so the terms of
 * each accumulator are gathered into a chain, which keeps it in host registers. The terms stay in order. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

bool is_chainable(const struct ir_op *op)
{
    if (op->opcode != IR_LANEWISE + OP_V_FMA_F32 && op->opcode != IR_LANEWISE + OP_V_FMAC_F32 &&
        op->opcode != IR_LANEWISE + OP_V_FMAMK_F32)
        return false;
    const struct lane_fields fields = immediate_of(op).fields;
    const struct alu_mode mode = mode_of(op);
    return !fields.neg && !fields.abs && mode.denormals32 == ALU_KEEP_DENORMALS && mode.ieee &&
           ir_same(op->mask, exec_mask()) && op->in[2].file == IR_VECTOR &&
           (op->in[0].file == IR_VECTOR || op->in[1].file == IR_VECTOR);
}

/* Chains go in the order of their first terms, so a term may read a register that only later becomes an accumulator.
 * It may read no present one, other than its own as the addend. */
static bool can_join(const struct ir_op *term, const struct ir_registers *accumulators)
{
    return is_chainable(term) && !ir_registers_count(accumulators, term->in[0]) &&
           !ir_registers_count(accumulators, term->in[1]) &&
           (ir_same(term->in[2], term->out[0]) ||
            !(ir_registers_count(accumulators, term->out[0]) || ir_registers_count(accumulators, term->in[2])));
}

static void gather_chains(struct ir_op *run, unsigned count)
{
    struct ir_op terms[MAX_TERMS];
    memcpy(terms, run, count * sizeof *run);
    for (const struct ir_op *first = terms; first < terms + count; first++) {
        if (first->opcode == IR_NOTHING)
            continue;
        for (struct ir_op *term = terms + (first - terms); term < terms + count; term++)
            if (term->out[0].index == first->out[0].index) {
                *run = *term;
                run++->opcode = term == first ? IR_FMA_CHAIN : IR_MEMBER;
                term->opcode = IR_NOTHING;
            }
    }
}

/* Returns how many operations it has dealt with. Only a chain can read a folded factor. */
static unsigned chain_run(struct ir_op *run)
{
    struct ir_registers accumulators = {0};
    unsigned count = 0, chains = 0;
    bool has_folded = false;
    for (; count < MAX_TERMS && can_join(&run[count], &accumulators); count++) {
        chains += !ir_registers_count(&accumulators, run[count].out[0]);
        ir_registers_add(&accumulators, run[count].out[0]);
        has_folded |= has_folded_factor(&run[count]);
    }
    if (!has_folded && 2 * count <= 3 * chains)
        return 1;
    gather_chains(run, count);
    return count;
}

void chain_fmas(const struct rewriter *rewriter)
{
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end;)
        op += is_chainable(op) ? chain_run(op) : 1;
}
