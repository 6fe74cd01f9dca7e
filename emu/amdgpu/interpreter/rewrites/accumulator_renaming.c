/* A multiply-add with modifiers names its result apart from its addend, so a compiler lets a sum wander through spare
 * registers before it returns to its home. This keeps such sums at home, where they can be chained. */
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/interpreter/rewrites/rewrites.h"

/* What a register would hold without the renaming. */
enum content {
    UNCHANGED,
    AWAY,  /* a sum that the renaming keeps at home */
    STALE, /* something that the renaming loses, and that nothing may read */
};

struct renaming {
    struct {
        uint16_t home; /* of a sum that is AWAY */
        uint8_t content;
        bool is_vacated; /* the home of such a sum */
    } vgprs[IR_VECTORS];
    unsigned sums_away; /* one that is overwritten there stays in the count */
    unsigned changed;
};

static void set_content(struct renaming *renaming, unsigned vgpr, enum content content)
{
    renaming->changed += (content != UNCHANGED) - (renaming->vgprs[vgpr].content != UNCHANGED);
    renaming->vgprs[vgpr].content = content;
}

static bool is_unchanged(const struct renaming *renaming, struct ir_value value)
{
    for (unsigned i = 0; value.file == IR_VECTOR && i < value.count; i++)
        if (renaming->vgprs[value.index + i].content != UNCHANGED)
            return false;
    return true;
}

/* These two return false where the renaming would show. */
static bool follow_term(struct renaming *renaming, const struct ir_op *term, uint16_t *home)
{
    const uint16_t from = term->in[2].index, to = term->out[0].index;
    const enum content addend = renaming->vgprs[from].content;
    if (!is_unchanged(renaming, term->in[0]) || !is_unchanged(renaming, term->in[1]) || addend == STALE)
        return false;
    *home = addend == AWAY ? renaming->vgprs[from].home : from;
    set_content(renaming, from, STALE);
    set_content(renaming, to, to == *home ? UNCHANGED : AWAY);
    renaming->vgprs[to].home = *home;
    renaming->vgprs[*home].is_vacated = to != *home;
    renaming->sums_away += (to != *home) - (addend == AWAY);
    return true;
}

static bool follow_other(struct renaming *renaming, const struct ir_op *op)
{
    if (op->effects & (IR_READS_ANY | IR_WRITES_ANY | IR_EXITS) || ir_writes(op, exec_mask()))
        return false;
    for (unsigned i = 0; i < IR_INPUTS; i++)
        if (!is_unchanged(renaming, op->in[i]))
            return false;
    const bool overwrites = !(op->effects & IR_MERGES) && ir_same(op->mask, exec_mask());
    for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++) {
        if (!overwrites && !is_unchanged(renaming, *out))
            return false;
        for (unsigned vgpr = out->index; out->file == IR_VECTOR && vgpr < out->index + out->count; vgpr++) {
            if (renaming->vgprs[vgpr].content == AWAY || renaming->vgprs[vgpr].is_vacated)
                return false;
            set_content(renaming, vgpr, UNCHANGED);
        }
    }
    return true;
}

static bool are_stale_vgprs_dead(const struct renaming *renaming, const struct rewriter *rewriter)
{
    struct ir_dead_registers dead = {.mask = exec_mask()};
    for (unsigned vgpr = 0; vgpr < IR_VECTORS; vgpr++)
        if (renaming->vgprs[vgpr].content == STALE)
            ir_registers_add(&dead.under_mask, ir_vector(vgpr, 1));
    const struct ir_registers stale = dead.under_mask;
    prove_dead_after(&dead, rewriter->block, rewriter->gang, rewriter->last_mode);
    return memcmp(&stale, &dead.under_mask, sizeof stale) == 0;
}

/* From a term whose sum leaves home, until no difference is left. Returns the operation after the last that it saw. */
static struct ir_op *rename_from(struct ir_op *first, const struct rewriter *rewriter)
{
    const struct ir_op *last = &rewriter->block->ops[rewriter->block->count - 1];
    struct renaming renaming = {0};
    uint16_t homes[MAX_BLOCK_OPS];
    struct ir_op *op = first;
    do {
        if (!(is_chainable(op) ? follow_term(&renaming, op, &homes[op - first]) : follow_other(&renaming, op)))
            return op + 1;
    } while (++op < last && renaming.changed);
    if (renaming.sums_away || (renaming.changed && !are_stale_vgprs_dead(&renaming, rewriter)))
        return op;
    for (struct ir_op *term = first; term < op; term++)
        if (is_chainable(term))
            term->out[0].index = term->in[2].index = homes[term - first];
    return op;
}

void rename_accumulators(const struct rewriter *rewriter)
{
    for (struct ir_op *op = rewriter->block->ops, *end = op + rewriter->block->count; op < end;)
        op = is_chainable(op) && !ir_same(op->out[0], op->in[2]) ? rename_from(op, rewriter) : op + 1;
}
