/* How undefined bits pass through computations. An operation with undefined inputs is run several times with different
 * garbage in them, and the bits of its results that differ are undefined. */
#include "emu/hexagon/check/state.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/hexagon/reference/step.h"
#include "emu/runtime/check/garbage.h"
#include "emu/support/error.h"

#include <stdio.h>

static void name_cell(cell place, char *name, size_t size)
{
    if (place == FROM_MEMORY)
        snprintf(name, size, "memory");
    else if (place == FROM_PAST_END)
        snprintf(name, size, "past the end of a buffer");
    else if (is_vector_cell(place))
        snprintf(name, size, "%c%zu", place < CELL_OF(q) ? 'v' : 'q',
                 (place - (place < CELL_OF(q) ? CELL_OF(v) : CELL_OF(q))) / sizeof(vreg));
    else
        snprintf(name, size, "%c%zu", place < CELL_OF(p) ? 'r' : 'p',
                 (place - (place < CELL_OF(p) ? CELL_OF(r) : CELL_OF(p))) / sizeof(uint32_t));
}

void report_undefined_value(struct thread_check *check, uint32_t address, struct first_read first, const char *sink)
{
    hexwave_error *finding =
        finding_begin(check->findings, FINDING_UNDEFINED, address, address, "an undefined value %s", sink);
    if (!finding)
        return;
    char name[32];
    name_cell(first.source, name, sizeof name);
    finding_add_origin(check->findings, address, first.address, name);
    finding_end(check->findings);
}

void copy_shadow(struct thread_check *check, cell to, cell from, struct first_read first)
{
    *doubt_of(check, to) = *doubt_of(check, from);
    check->first_reads[doubt_index(to)] = first;
    if (is_vector_cell(to) && *doubt_of(check, to))
        *vector_shadow(check, to) = *vector_shadow(check, from);
}

static unsigned words_in(const struct thread *t, cell place)
{
    return is_vector_cell(place) ? t->machine.vector_bytes / sizeof(uint32_t) : 1;
}

void set_undefined(struct thread *t, cell place, const void *bits, struct first_read first)
{
    struct thread_check *check = t->check;
    check->first_reads[doubt_index(place)] = first;
    if (!is_vector_cell(place)) {
        memcpy(doubt_of(check, place), bits, sizeof(uint32_t));
        return;
    }
    uint32_t *words = memcpy(&vector_shadow(check, place)->undefined, bits, t->machine.vector_bytes), any = 0;
    for (unsigned i = 0; i < words_in(t, place); i++)
        any |= words[i];
    *doubt_of(check, place) = any ? HAS_UNDEFINED : 0;
}

static void give_garbage(struct thread *t, cell place, unsigned round)
{
    struct thread_check *check = t->check;
    const uint32_t *from = word_at(t, place);
    const uint32_t *undefined =
        is_vector_cell(place) ? vector_shadow(check, place)->undefined.u32 : doubt_of(check, place);
    uint32_t *to = word_at(&check->twin, place), used = is_undefined(check, place) ? UINT32_MAX : 0;
    for (unsigned i = 0, count = words_in(t, place); i < count; i++)
        to[i] = with_garbage(from[i], undefined[i] & used, round, place + i);
}

static void try_out(struct thread *t, const struct step *step, struct first_read first)
{
    struct thread *twin = &t->check->twin;
    struct uop u = uop_of_step(t, step);
    u.run = u.run ? u.run : hexagon_alone[step->frequent];
    vreg first_results[UOP_OUTPUTS], differences[UOP_OUTPUTS] = {0};
    for (unsigned round = 0; round < GARBAGE_ROUNDS; round++) {
        twin->c[CONTROL_USR] = t->c[CONTROL_USR];
        for (int i = 0; i < UOP_INPUTS; i++)
            if (step->in[i] != NO_CELL)
                give_garbage(t, step->in[i], round);
        for (int i = 0; step->flags & BINDING_READS_HIDDEN && i < UOP_INPUTS; i++)
            if (is_vector_cell(step->in[i]))
                *hidden_at(twin, step->in[i]) = *hidden_at(t, step->in[i]);
        hexagon_call_handler(twin, &u);
        for (int i = 0; i < UOP_OUTPUTS && step->out[i] != NO_CELL; i++) {
            const uint32_t *result = word_at(twin, step->out[i]);
            for (unsigned word = 0, count = words_in(t, step->out[i]); word < count; word++) {
                first_results[i].u32[word] = round == 0 ? result[word] : first_results[i].u32[word];
                differences[i].u32[word] |= result[word] ^ first_results[i].u32[word];
            }
        }
    }
    for (int i = 0; i < UOP_OUTPUTS && step->out[i] != NO_CELL; i++)
        set_undefined(t, step->out[i], &differences[i], first);
}

/* A few tries would hardly hit on the one value that is equal. */
static void follow_equality(struct thread *t, const struct step *step, struct first_read first)
{
    uint32_t undefined = *doubt_of(t->check, step->in[0]) | *doubt_of(t->check, step->in[1]);
    bool surely_differ = (*word_at(t, step->in[0]) ^ *word_at(t, step->in[1])) & ~undefined;
    set_undefined(t, step->out[0], &(uint32_t){surely_differ || step->in[0] == step->in[1] ? 0 : UINT8_MAX}, first);
}

/* The first of its inputs that is undefined, or NO_CELL. Of one that reaches memory, only the scalars count: they hold
 * its addresses, while the lanes of its vectors may be left out. */
static cell undefined_input(struct thread_check *check, const struct step *step)
{
    for (int i = 0; i < UOP_INPUTS; i++)
        if (is_undefined(check, step->in[i]) && !(step_can_fault(step) && is_vector_cell(step->in[i])))
            return step->in[i];
    return NO_CELL;
}

void follow_computation(struct thread *t, const struct checked_step *checked)
{
    struct thread_check *check = t->check;
    const struct step *step = &checked->step;
    if (step->kind == STEP_COPY_VECTOR || step->frequent == FREQUENT_copy) {
        copy_shadow(check, step->out[0], step->in[0], first_read_of(check, step->in[0], checked->address));
        return;
    }
    struct qfloat_result qfloat = follow_qfloats(check, checked);
    cell source = undefined_input(check, step);
    struct first_read first = first_read_of(check, source, checked->address);
    bool has_side_effects = step_can_fault(step) || step->flags & BINDING_HISTOGRAM;
    if (source != NO_CELL && step_can_fault(step))
        report_undefined_value(check, checked->address, first, "is used in an address");
    if (source == NO_CELL || has_side_effects)
        for (int i = 0; i < UOP_OUTPUTS; i++)
            *doubt_of(check, step->out[i]) = 0;
    else if (step->frequent == FREQUENT_equal)
        follow_equality(t, step, first);
    else
        try_out(t, step, first);
    for (int i = 0; i < UOP_OUTPUTS; i++)
        add_qfloat_doubt(check, step->out[i], qfloat);
}
