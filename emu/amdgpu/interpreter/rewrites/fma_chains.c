/* Sums of products, the inner loop of most dense kernels. Handlers are bound by their loads and stores, so the terms of
 * each accumulator are gathered into a chain, which keeps it in host registers. The terms stay in order. */
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"
#include "semantics/host/flushing.h"

enum { BOTH_FACTORS = 3, LEAST_FLUSHING_RUN = 4 };

bool is_chainable(const struct ir_op *op)
{
    if (op->opcode != IR_LANEWISE + OP_V_FMA_F32 && op->opcode != IR_LANEWISE + OP_V_FMAC_F32 &&
        op->opcode != IR_LANEWISE + OP_V_FMAMK_F32)
        return false;
    const struct lane_fields fields = immediate_of(op).fields;
    const bool suits_host = mode_of(op).ieee && (!fields.flushes || host_flushes_after_rounding());
    return fields.neg <= BOTH_FACTORS && !fields.abs && suits_host && ir_same(op->mask, exec_mask()) &&
           op->in[2].file == IR_VECTOR && (op->in[0].file == IR_VECTOR || op->in[1].file == IR_VECTOR);
}

static bool is_scalar_modifier(const struct ir_op *op)
{
    return (op->opcode == IR_SIGNS || op->opcode == IR_FLUSH) && op->in[0].file == IR_SCALAR &&
           !ir_same(op->out[0], op->in[0]);
}

/* Reads an operation, and folds into it the modifiers of a scalar factor, which stand before it. Returns what follows
 * it, or NULL if a chain cannot take them all. */
static const struct ir_op *read_term(const struct ir_op *first, struct ir_op *term)
{
    const struct ir_op *op = first;
    while (is_scalar_modifier(op))
        op++;
    if (!is_chainable(op))
        return NULL;
    *term = *op;
    union immediate immediate = immediate_of(op);
    const unsigned scalar = op->in[0].file == IR_VECTOR;
    for (const struct ir_op *modifier = op; modifier-- > first;) {
        const bool is_signs = modifier->opcode == IR_SIGNS;
        if (modifier->pc != op->pc || !ir_same(modifier->out[0], term->in[scalar]) ||
            (is_signs ? immediate_of(modifier).masks.kept != UINT32_MAX : !immediate.fields.flushes))
            return NULL;
        immediate.fields.neg |= is_signs << scalar;
        term->in[scalar] = modifier->in[0];
    }
    term->immediate = immediate.bits;
    return op + 1;
}

/* Chains go in the order of their first terms, so a term may read a register that only later becomes an accumulator.
 * It may read no present one, other than its own as the addend. */
static bool can_join(const struct ir_op *term, const struct ir_registers *accumulators)
{
    return !ir_registers_count(accumulators, term->in[0]) && !ir_registers_count(accumulators, term->in[1]) &&
           (ir_same(term->in[2], term->out[0]) ||
            !(ir_registers_count(accumulators, term->out[0]) || ir_registers_count(accumulators, term->in[2])));
}

static void gather_chains(struct ir_op *run, struct ir_op *terms, unsigned count)
{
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
    struct ir_op terms[MAX_TERMS];
    struct ir_registers accumulators = {0};
    unsigned count = 0, chains = 0, length = 0;
    bool has_folded = false;
    for (struct ir_op *term = terms; count < MAX_TERMS; count++, term++) {
        const struct ir_op *next = read_term(run + length, term);
        if (!next || !can_join(term, &accumulators) || is_flushing(term) != is_flushing(terms))
            break;
        length = (unsigned)(next - run);
        chains += !ir_registers_count(&accumulators, term->out[0]);
        ir_registers_add(&accumulators, term->out[0]);
        has_folded |= has_folded_factor(term);
    }
    /* A flushing operation by itself is so slow that even chains of one term gain. */
    if (!has_folded && 2 * count <= 3 * chains && (count < LEAST_FLUSHING_RUN || !is_flushing(terms)))
        return 1;
    gather_chains(run, terms, count);
    for (unsigned i = count; i < length; i++)
        run[i].opcode = IR_NOTHING;
    return length;
}

void chain_fmas(const struct rewriter *rewriter)
{
    bool has_gaps = false;
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end;) {
        op += is_chainable(op) || is_scalar_modifier(op) ? chain_run(op) : 1;
        has_gaps |= op[-1].opcode == IR_NOTHING;
    }
    if (has_gaps)
        ir_compact(rewriter->block);
}
