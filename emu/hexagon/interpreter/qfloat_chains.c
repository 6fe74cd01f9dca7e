#include "emu/hexagon/interpreter/qfloat_chains.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/peeled_loop.h"
#include "emu/hexagon/interpreter/predecoder.h"
#include "emu/hexagon/opcodes/hvx/float/mode.h"

enum { FARTHEST = 256 }; /* from a result to where it is overwritten */

struct chain_operation chain_operation_of(const struct ir_op *op, bool is_extended)
{
    switch (op->opcode - OP_HVX) {
    case HEX_V6_vmpy_qf32_sf: return (struct chain_operation){{PRODUCT_TERM}};
    case HEX_V6_vadd_sf: return (struct chain_operation){{SINGLE_TERM, SINGLE_TERM}};
    case HEX_V6_vadd_qf32_mix: return (struct chain_operation){{QFLOAT_TERM, SINGLE_TERM}};
    case HEX_V6_vadd_qf32: return (struct chain_operation){{QFLOAT_TERM, QFLOAT_TERM}};
    case HEX_V6_vsub_sf: return (struct chain_operation){{SINGLE_TERM, SINGLE_TERM}, true};
    case HEX_V6_vsub_qf32_mix: return (struct chain_operation){{QFLOAT_TERM, SINGLE_TERM}, true};
    case HEX_V6_vsub_sf_mix: return (struct chain_operation){{SINGLE_TERM, QFLOAT_TERM}, true};
    case HEX_V6_vsub_qf32: return (struct chain_operation){{QFLOAT_TERM, QFLOAT_TERM}, true};
    case HEX_V6_vmpy_qf32:
        return (struct chain_operation){{is_extended ? QFLOAT_TERM : NO_TERM, is_extended ? QFLOAT_TERM : NO_TERM},
                                        .multiplies_qfloats = true};
    default: return (struct chain_operation){{NO_TERM}};
    }
}

union chain chain_of(const struct ir_op *op, bool is_extended, const uint8_t kinds[2], enum term_kind result)
{
    const struct chain_operation operation = chain_operation_of(op, is_extended);
    const bool is_swapped = kinds[0] < kinds[1];
    const enum chain_family family = !is_extended                   ? LEGACY_SUM
                                     : operation.multiplies_qfloats ? EXTENDED_PRODUCT
                                                                    : EXTENDED_SUM;
    return (union chain){
        {op->opcode, family, {kinds[is_swapped], kinds[!is_swapped]}, result, is_swapped, operation.subtracts}};
}

bool hexagon_has_qfloat_chains(const struct machine *machine, const struct ir_block *block)
{
    for (unsigned i = 0; machine->vector_bytes == VREG_BYTES && i < block->count; i++)
        if (chain_operation_of(&block->ops[i], has_extended_qfloat(machine)).kinds[0])
            return true;
    return false;
}

/* Planning. Positions count on past the end of a loop. */

struct planner {
    struct chain_plan *plan;
    struct ir_value spares[VECTOR_VALUES]; /* a second place for the factors of the products that go to each vector */
    unsigned spare_count;
};

/* All 0 unless the result is overwritten before anything but its users can see it. */
struct lifetime {
    unsigned uses, last_use, end;
};

static uint64_t bit_of(struct ir_value vector) { return vectors_among(&vector, 1); }
static const struct ir_op *op_at(const struct chain_plan *plan, unsigned at) { return &plan->ops[at % plan->count]; }
static struct chain_link *link_at(struct chain_plan *plan, unsigned at) { return &plan->links[at % plan->count]; }

static struct lifetime lifetime_of(struct chain_plan *plan, unsigned start)
{
    const uint64_t result = plan->links[start].writes;
    const unsigned last = plan->is_loop ? start + plan->count : plan->count - 1;
    struct lifetime lifetime = {0};
    for (unsigned at = start + 1; at <= last && at <= start + FARTHEST; at++) {
        const struct ir_op *op = op_at(plan, at);
        const struct chain_link *link = link_at(plan, at);
        if (op->effects & (IR_EXITS | IR_READS_ANY | IR_WRITES_ANY))
            break;
        if (link->reads & result)
            lifetime = (struct lifetime){lifetime.uses + 1, at};
        lifetime.end = at;
        if (link->writes & result)
            return ir_is_masked(op) || op->effects & IR_MERGES ? (struct lifetime){0} : lifetime;
    }
    return (struct lifetime){0};
}

static struct chain_link all_between(struct chain_plan *plan, unsigned start, unsigned end)
{
    struct chain_link all = {0};
    for (unsigned at = start + 1; at < end; at++) {
        all.reads |= link_at(plan, at)->reads;
        all.writes |= link_at(plan, at)->writes;
    }
    return all;
}

/* Tells each operation that reads the result where it comes from. */
static void settle_fate(struct chain_plan *plan, unsigned start, struct lifetime lifetime, enum fate fate)
{
    struct chain_link *link = &plan->links[start];
    link->fate = fate;
    link->outlasts_trip = lifetime.end >= plan->count;
    for (unsigned at = start + 1; at <= lifetime.last_use; at++)
        for (int i = 0; i < 2; i++)
            if (ir_same(op_at(plan, at)->in[i], plan->ops[start].out[0]))
                link_at(plan, at)->producers[i] = (struct producer){link, at >= plan->count};
}

/* None if they have run out. The first two are the handlers' own. */
static struct ir_value spare_for(struct planner *p, struct ir_value result)
{
    if (p->spares[result.index].file == IR_NONE && p->spare_count + 2 < SPARE_VECTORS)
        p->spares[result.index] = ir_vector(VECTOR_INDEX(spare_vectors[2]) + p->spare_count++, 1);
    return p->spares[result.index];
}

static bool is_read_only_as_term(const struct chain_plan *plan, unsigned start, struct lifetime lifetime)
{
    for (unsigned at = start + 1; at <= lifetime.last_use; at++) {
        const struct ir_op *user = op_at(plan, at);
        for (int i = 0; i < IR_INPUTS; i++)
            if (ir_same(user->in[i], plan->ops[start].out[0]) &&
                (i >= 2 || chain_operation_of(user, plan->is_extended).kinds[i] != QFLOAT_TERM))
                return false;
    }
    return lifetime.uses > 0;
}

/* A factor that is overwritten before the sum waits in the product's register, or in a spare one. */
static void fold_product(struct planner *p, unsigned start)
{
    const struct ir_op *op = &p->plan->ops[start];
    struct chain_link *link = &p->plan->links[start];
    const struct lifetime lifetime = lifetime_of(p->plan, start);
    const struct ir_op *user = op_at(p->plan, lifetime.last_use);
    if (lifetime.uses != 1 || !is_read_only_as_term(p->plan, start, lifetime) || ir_same(user->in[0], user->in[1]) ||
        chain_operation_of(user, p->plan->is_extended).multiplies_qfloats)
        return;

    const uint64_t overwritten = all_between(p->plan, start, lifetime.last_use).writes;
    bool result_is_free = !(link->reads & link->writes);
    for (int i = 0; i < 2; i++) {
        link->places[i] = op->in[i];
        if (!(overwritten & bit_of(op->in[i])))
            continue;
        link->places[i] = result_is_free ? op->out[0] : spare_for(p, op->out[0]);
        result_is_free = false;
        if (link->places[i].file == IR_NONE)
            return;
    }
    link_at(p->plan, lifetime.last_use)->reads |= vectors_among(link->places, 2);
    settle_fate(p->plan, start, lifetime, LINK_FOLDED);
}

/* The single goes straight to the conversion's register, if nothing has a use for that in between. */
static void convert_early(struct chain_plan *plan, unsigned start)
{
    const struct lifetime lifetime = lifetime_of(plan, start);
    const struct ir_op *user = op_at(plan, lifetime.last_use);
    if (lifetime.uses != 1 || user->opcode != OP_CONVERSION)
        return;
    const struct chain_link between = all_between(plan, start, lifetime.last_use);
    const bool is_in_use = (between.reads | between.writes) & bit_of(user->out[0]);
    plan->links[start].places[0] = is_in_use ? plan->ops[start].out[0] : user->out[0];
    settle_fate(plan, start, lifetime, LINK_CONVERTED);
}

static void leave_unpacked(struct chain_plan *plan, unsigned start)
{
    const struct lifetime lifetime = lifetime_of(plan, start);
    if (!is_read_only_as_term(plan, start, lifetime))
        return;
    plan->links[start].places[0] = plan->ops[start].out[0];
    settle_fate(plan, start, lifetime, LINK_UNPACKED);
}

/* Returns whether any chain relies on the first operation following the last. */
static bool plan_chains(struct chain_plan *plan, const struct ir_op *ops, unsigned count, bool is_loop)
{
    struct planner planner = {plan};
    plan->ops = ops;
    plan->count = count;
    plan->is_loop = is_loop;
    for (unsigned i = 0; i < count; i++)
        plan->links[i] =
            (struct chain_link){vectors_among(ops[i].in, IR_INPUTS), vectors_among(ops[i].out, IR_OUTPUTS)};
    for (unsigned i = 0; i < count; i++)
        if (ops[i].opcode == OP_PRODUCT)
            fold_product(&planner, i);
    bool relies_on_loop = false;
    for (unsigned i = 0; i < count; i++) {
        if (!chain_operation_of(&ops[i], plan->is_extended).kinds[0])
            continue;
        if (plan->links[i].fate == LINK_KEPT)
            convert_early(plan, i);
        if (plan->links[i].fate == LINK_KEPT && plan->is_extended)
            leave_unpacked(plan, i);
        relies_on_loop |= plan->links[i].outlasts_trip;
    }
    return relies_on_loop;
}

/* Forming */

static bool is_changed(const struct chain_link *link, enum trip trip)
{
    return link->fate != LINK_KEPT && !(trip & LAST_TRIP && link->outlasts_trip);
}

/* NULL if the input is as the guest has it. */
static const struct chain_link *producer_of(const struct chain_link *user, int input, enum trip trip)
{
    const struct chain_link *link = user->producers[input].link;
    return link && (user->producers[input].is_of_last_trip ? !(trip & FIRST_TRIP) : is_changed(link, trip)) ? link
                                                                                                            : NULL;
}

static void add_move(struct ir_block *out, struct ir_value to, struct ir_value from)
{
    if (!ir_same(to, from))
        ir_append(out, &(struct ir_op){OP_HVX + HEX_V6_vassign, .out = {to}, .in = {from}});
}

static void add_chain(struct ir_block *out, const struct chain_plan *plan, unsigned at, enum trip trip)
{
    const struct ir_op *op = &plan->ops[at];
    const struct chain_link *link = &plan->links[at];
    const struct chain_operation operation = chain_operation_of(op, plan->is_extended);
    const struct ir_value *terms[2] = {&op->in[0], &op->in[1]};
    uint8_t kinds[2] = {operation.kinds[0], operation.kinds[1]};
    for (int i = 0; i < 2; i++) {
        const struct chain_link *producer = producer_of(link, i, trip);
        if (producer) {
            terms[i] = producer->places;
            kinds[i] = producer->fate == LINK_FOLDED ? PRODUCT_TERM : UNPACKED_TERM;
        }
    }

    const enum term_kind result = !is_changed(link, trip)        ? QFLOAT_TERM
                                  : link->fate == LINK_CONVERTED ? SINGLE_TERM
                                                                 : UNPACKED_TERM;
    const union chain chain = chain_of(op, plan->is_extended, kinds, result);
    struct ir_op *formed = ir_append(out, &(struct ir_op){OP_QFLOAT_CHAIN, .immediate = chain.immediate});
    formed->effects = op->effects & ~(result == SINGLE_TERM ? OP_WRITES_HIDDEN : 0);
    formed->out[0] = result == QFLOAT_TERM ? op->out[0] : link->places[0];
    struct ir_value *in = formed->in;
    for (int i = 0; i < 2 && chain.kinds[i] != NO_TERM; i++) {
        *in = terms[i ^ chain.is_swapped][0];
        in++->type = chain.kinds[i] == QFLOAT_TERM ? READ_AS_QFLOAT : 0;
        if (chain.kinds[i] == PRODUCT_TERM)
            *in++ = terms[i ^ chain.is_swapped][1];
    }
}

static void form_chains(const void *context, enum trip trip, struct ir_block *out)
{
    const struct chain_plan *plan = context;
    for (unsigned i = 0; i < plan->count; i++) {
        const struct ir_op *op = &plan->ops[i];
        const struct chain_link *link = &plan->links[i];
        if (op->opcode == OP_CONVERSION && producer_of(link, 0, trip)) {
            add_move(out, op->out[0], producer_of(link, 0, trip)->places[0]);
        } else if (link->fate == LINK_FOLDED && is_changed(link, trip)) {
            add_move(out, link->places[0], op->in[0]);
            add_move(out, link->places[1], op->in[1]);
        } else if (is_changed(link, trip) || producer_of(link, 0, trip) || producer_of(link, 1, trip)) {
            add_chain(out, plan, i, trip);
        } else {
            ir_append(out, op);
        }
    }
}

void hexagon_chain_qfloats(struct thread *t, const struct ir_block *in, struct ir_block *out)
{
    struct chain_plan *plan = &t->code->predecoder->chains;
    plan->is_extended = has_extended_qfloat(&t->machine);
    struct loop loop;
    if (hexagon_find_peelable_loop(t, in, &loop) && plan_chains(plan, in->ops, loop.length, true))
        hexagon_peel_loop(&loop, form_chains, plan, out);
    plan_chains(plan, in->ops, in->count, false);
    form_chains(plan, ONLY_TRIP, out);
}
