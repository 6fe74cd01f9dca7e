#include "emu/hexagon/interpreter/emit.h"

#include "emu/hexagon/check/check.h"
#include "emu/hexagon/reference/step.h"

/* No packet takes so many temporaries as to reach the last. */
static const cell spare_cell = CELL_OF(scalar_temporaries[SCALAR_TEMPORARIES - 1]);

static struct uop *append(struct emitter *e, enum frequent kind, struct uop u)
{
    struct uop *slot = &e->uops[e->count];
    *slot = u;
    if (kind != FREQUENT_none)
        slot->run = hexagon_alone[kind];
    e->traits[e->count].freedom = FIXED;
    e->kinds[e->count++] = kind;
    e->t->code->origins[slot - e->t->code->uops] = e->origin;
    return slot;
}

struct uop *emit(struct emitter *e, enum frequent kind, uop_handler *run)
{
    return append(e, kind, (struct uop){.run = run});
}

/* Hidden bits. Clearing them is put off until something can tell, and is then done for many vectors at once. */

static uint64_t vectors_among(const cell *cells, int count)
{
    uint64_t vectors = 0;
    for (int i = 0; i < count; i++)
        if (is_vector_cell(cells[i]) && (cells[i] < CELL_OF(q) || cells[i] >= CELL_OF(vector_temporaries)))
            vectors |= (uint64_t)1 << (cells[i] - CELL_OF(v)) / sizeof(vreg);
    return vectors;
}

static void settle_hidden_bits(struct emitter *e, uint64_t wanted)
{
    if (!(e->to_clear & wanted))
        return;
    emit(e, FREQUENT_none, hexagon_clear_hidden_bits)->vectors = e->to_clear;
    e->cleared |= e->to_clear;
    e->to_clear = 0;
}

static void track_hidden_bits(struct emitter *e, const struct step *step)
{
    if (step->kind == STEP_COPY_VECTOR || step->flags & BINDING_READS_HIDDEN)
        settle_hidden_bits(e, vectors_among(step->in, UOP_INPUTS));
    uint64_t written =
        step->flags & BINDING_HISTOGRAM ? low_bits(VECTOR_REGISTERS) : vectors_among(step->out, UOP_OUTPUTS);
    if (step->kind == STEP_COPY_VECTOR || step->flags & BINDING_WRITES_HIDDEN) {
        e->to_clear &= ~written;
        e->cleared &= ~written;
    } else {
        e->to_clear |= written & ~e->cleared;
    }
}

struct uop *emit_exit(struct emitter *e, enum frequent kind, uop_handler *run, uint32_t address)
{
    settle_hidden_bits(e, low_bits(VECTOR_REGISTERS));
    return append(e, kind, (struct uop){.run = run, .exit = {.address = address, .cost = (int32_t)e->executed}});
}

/* Steps, whatever their conditions */

static enum frequent scalar_access_kind(const struct step *step, const struct uop *u, bool is_undoable)
{
    static const uint8_t loads[][3] = {
        [ELEMENT_I8] = {FREQUENT_load_i8, FREQUENT_load_i8_scaled, FREQUENT_load_i8_advancing},
        [ELEMENT_U8] = {FREQUENT_load_u8, FREQUENT_load_u8_scaled, FREQUENT_load_u8_advancing},
        [ELEMENT_I16] = {FREQUENT_load_i16, FREQUENT_load_i16_scaled, FREQUENT_load_i16_advancing},
        [ELEMENT_U16] = {FREQUENT_load_u16, FREQUENT_load_u16_scaled, FREQUENT_load_u16_advancing},
        [ELEMENT_U32] = {FREQUENT_load_u32, FREQUENT_load_u32_scaled, FREQUENT_load_u32_advancing},
        [ELEMENT_U64] = {FREQUENT_load_u64, FREQUENT_load_u64_scaled, FREQUENT_load_u64_advancing},
    };
    static const uint8_t stores[][4] = {
        [ELEMENT_U8] = {FREQUENT_store_u8, FREQUENT_store_u8_scaled, FREQUENT_store_u8_advancing,
                        FREQUENT_store_u8_undoable},
        [ELEMENT_U16] = {FREQUENT_store_u16, FREQUENT_store_u16_scaled, FREQUENT_store_u16_advancing,
                         FREQUENT_store_u16_undoable},
        [ELEMENT_U32] = {FREQUENT_store_u32, FREQUENT_store_u32_scaled, FREQUENT_store_u32_advancing,
                         FREQUENT_store_u32_undoable},
        [ELEMENT_U64] = {FREQUENT_store_u64, FREQUENT_store_u64_scaled, FREQUENT_store_u64_advancing,
                         FREQUENT_store_u64_undoable},
    };
    enum { PLAIN, SCALED, ADVANCING, UNDOABLE };
    int form = is_undoable                      ? UNDOABLE
               : step->out[OUT_BASE] != NO_CELL ? ADVANCING
               : has_constant_offset(u)         ? PLAIN
                                                : SCALED;
    return step->kind == STEP_LOAD ? loads[step->element][form] : stores[step->element][form];
}

static void emit_jump(struct emitter *e, cell target)
{
    if (is_constant_cell(target))
        emit_exit(e, FREQUENT_jump, NULL, *word_at(e->t, target));
    else
        emit_exit(e, FREQUENT_jump_indirect, NULL, 0)->in[0] = target;
}

static struct traits traits_of(const struct emitter *e, const struct step *step)
{
    if (step->kind == STEP_LOAD || step->kind == STEP_STORE) {
        bool is_load = step->kind == STEP_LOAD, advances = step->out[OUT_BASE] != NO_CELL;
        const struct form *forms = (is_load ? e->moves->load : e->moves->store)[step->element][advances];
        return (struct traits){{forms, is_load ? HOLDS_LATEST : HOLDS_NOTHING}, MAY_FAULT};
    }
    if (step_can_fault(step) || step->flags & BINDING_HISTOGRAM)
        return (struct traits){.freedom = FIXED};
    if (step->kind != STEP_COMPUTE || !is_vector_cell(step->out[0]))
        return (struct traits){.freedom = ORDERED};
    enum hex_opcode opcode = e->packet->instructions[step->instruction].opcode;
    struct forwarding forwarding = hvx_forwarding(&e->t->machine, opcode);
    return (struct traits){forwarding, forwarding.forms ? MOVABLE : ORDERED,
                           opcode == HEX_V6_vassign    ? 1
                           : opcode == HEX_V6_vcombine ? 2
                                                       : 0};
}

static void emit_step(struct emitter *e, const struct step *step, bool is_undoable)
{
    if (step->kind == STEP_JUMP) {
        emit_jump(e, step->in[0]);
        return;
    }
    bool keeps_hidden_bits = e->t->code->keeps_hidden_bits;
    if (keeps_hidden_bits)
        track_hidden_bits(e, step);

    struct uop u = uop_of_step(e->t, step);
    enum frequent kind = step->frequent;
    struct traits traits = traits_of(e, step);
    if (step->kind == STEP_COPY_VECTOR)
        u.run = keeps_hidden_bits ? e->moves->copy_with_hidden_bits : e->moves->copy;
    else if (traits.forwarding.forms && step->kind != STEP_COMPUTE)
        u.run = traits.forwarding.forms->run;
    else if (step->kind != STEP_COMPUTE)
        kind = scalar_access_kind(step, &u, is_undoable);
    append(e, kind, u);
    if (!step_is_conditional(step))
        e->traits[e->count - 1] = traits;
    e->has_forwarding |= traits.forwarding.forms != NULL;
    e->origin.undoes_store |= is_undoable;
}

/* Conditions */

/* Compilers use conditional arithmetic where a branch would be hard to predict, so it must not become one here. */
static void emit_selection(struct emitter *e, const struct step *step)
{
    cell result = step->in[0];
    if (step->frequent != FREQUENT_copy) {
        struct step always = *step;
        always.out[0] = result = spare_cell;
        emit_step(e, &always, false);
    }
    struct uop *select = emit(e, FREQUENT_select, NULL);
    select->in[0] = step->in[IN_CONDITION];
    select->in[1 + step->negated] = result;
    select->in[2 - step->negated] = select->out[0] = step->out[0];
}

static enum frequent jump_that_compares(enum frequent comparison)
{
    switch (comparison) {
    case FREQUENT_equal: return FREQUENT_jump_if_equal;
    case FREQUENT_greater: return FREQUENT_jump_if_greater;
    case FREQUENT_above: return FREQUENT_jump_if_above;
    case FREQUENT_bit_set: return FREQUENT_jump_if_bit_set;
    case FREQUENT_bits_clear: return FREQUENT_jump_if_bits_clear;
    default: return FREQUENT_none;
    }
}

/* A comparison just before the jump, even from the previous packet, becomes part of it. None is ever skipped. */
static void emit_conditional_jump(struct emitter *e, const struct step *step)
{
    settle_hidden_bits(e, low_bits(VECTOR_REGISTERS));
    struct uop test = {.in = {step->in[IN_CONDITION]}};
    enum frequent kind = e->count > 0 ? jump_that_compares(e->kinds[e->count - 1]) : FREQUENT_none;
    if (kind != FREQUENT_none && e->uops[e->count - 1].out[0] == step->in[IN_CONDITION])
        test = e->uops[--e->count];
    else
        kind = FREQUENT_jump_if;
    struct uop *jump = emit_exit(e, kind, NULL, *word_at(e->t, step->in[0]));
    jump->out[0] = test.out[0];
    memcpy(jump->in, test.in, sizeof jump->in);
    jump->negated = step->negated;
}

static bool share_condition(const struct step *a, const struct step *b)
{
    return a->in[IN_CONDITION] == b->in[IN_CONDITION] && a->negated == b->negated;
}

/* Whether a step is a store after which its packet may yet fault. */
static bool needs_undo(const struct step *step, const struct step *end)
{
    if (step->kind != STEP_STORE || is_vector_element(step->element))
        return false;
    for (const struct step *later = step + 1; later < end; later++)
        if (step_can_fault(later))
            return true;
    return false;
}

/* The steps from `first` to `last` share a condition, and one skip passes over them all. */
static void emit_skipped(struct emitter *e, const struct step *first, const struct step *last, const struct step *end)
{
    for (const struct step *step = first; step <= last; step++)
        if (needs_undo(step, end)) {
            struct uop *forget = emit(e, FREQUENT_copy, NULL);
            forget->out[0] = CELL_OF(undo.size);
            forget->in[0] = constant_cell(e->t, 0);
        }

    settle_hidden_bits(e, UINT64_MAX);
    uint64_t cleared = e->cleared;
    struct uop *skip = emit(e, FREQUENT_skip, NULL);
    skip->in[0] = first->in[IN_CONDITION];
    skip->negated = first->negated;
    for (const struct step *step = first; step <= last; step++)
        emit_step(e, step, needs_undo(step, end));
    settle_hidden_bits(e, UINT64_MAX);
    e->cleared &= cleared;
    skip->skipped = &e->uops[e->count] - (skip + 1);
}

static bool can_be_selected(const struct step *step)
{
    return step->kind == STEP_COMPUTE && !step_can_fault(step) && !is_vector_cell(step->out[0]) &&
           step->out[1] == NO_CELL;
}

/* Gives the step after those that it has dealt with, which all lie before `stop`. */
static const struct step *emit_conditional(struct emitter *e, const struct step *first, const struct step *stop,
                                           const struct step *end)
{
    if (first->kind == STEP_JUMP && is_constant_cell(first->in[0])) {
        emit_conditional_jump(e, first);
        return first + 1;
    }
    const struct step *last = first;
    bool branches_anyway = !can_be_selected(first);
    while (last + 1 < stop && share_condition(first, last + 1))
        branches_anyway |= !can_be_selected(++last);
    if (branches_anyway)
        emit_skipped(e, first, last, end);
    else
        for (const struct step *step = first; step <= last; step++)
            emit_selection(e, step);
    return last + 1;
}

static void emit_steps(struct emitter *e, const struct step *step, const struct step *stop, const struct step *end)
{
    while (step < stop && !e->has_ended) {
        if (step_is_conditional(step)) {
            step = emit_conditional(e, step, stop, end);
        } else {
            emit_step(e, step, needs_undo(step, end));
            e->has_ended = step++->kind == STEP_JUMP;
        }
    }
}

typedef void steps_emitter(struct emitter *e, const struct step *step, const struct step *stop, const struct step *end);

/* Each step goes by itself, after a look at it. Jumps come last, so the stack is looked at before them. */
static void emit_checked(struct emitter *e, const struct step *step, const struct step *stop, const struct step *end)
{
    bool moves_stack = false;
    for (; step < stop && !e->has_ended; step++) {
        check_prepare_look(e->t, emit(e, FREQUENT_none, NULL), e->packet, step);
        emit_steps(e, step, step + 1, end);
        moves_stack |= step_writes(step, CELL_OF(r[REG_SP]));
        if (moves_stack && step->kind != STEP_JUMP && (step + 1 == end || step[1].kind == STEP_JUMP))
            emit(e, FREQUENT_none, check_look_at_stack);
    }
    e->has_forwarding = false;
}

void emit_packet(struct emitter *e, const struct hex_packet *packet, const struct schedule *schedule)
{
    struct code_cache *cache = e->t->code;
    const struct step *next = schedule->steps, *end = next + schedule->count;
    e->packet = packet;
    e->origin = (struct origin){.address = packet->address, .executed = e->executed};
    e->executed += packet->count;
    steps_emitter *emit_some = e->t->check ? emit_checked : emit_steps;

    if (cache->is_observed) {
        while (next < end && next->kind != STEP_JUMP)
            next++;
        emit_some(e, schedule->steps, next, end);
        settle_hidden_bits(e, UINT64_MAX);
        cache->observed[cache->packet_count] = *packet;
        emit(e, FREQUENT_none, hexagon_observe_packet)->data = &cache->observed[cache->packet_count];
    }
    emit_some(e, next, end, end);
    if (packet->ends_loop0)
        emit_exit(e, FREQUENT_end_loop0, NULL, 0);
    if (packet->ends_loop1)
        emit_exit(e, FREQUENT_end_loop1, NULL, 0);
}
