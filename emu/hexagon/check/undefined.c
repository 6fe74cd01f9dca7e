/* How undefined bits pass through computations. An operation with undefined inputs is run several times with different
 * garbage in them, and the bits of its results that differ are undefined. */
#include "emu/hexagon/check/state.h"
#include "emu/hexagon/interpreter/handlers.h"
#include "emu/runtime/check/garbage.h"
#include "emu/support/error.h"

#include <stdio.h>

static void name_source(unsigned source, char *name, size_t size)
{
    unsigned vector = source - IR_SCALARS;
    if (source == FROM_MEMORY)
        snprintf(name, size, "memory");
    else if (source == FROM_PAST_END)
        snprintf(name, size, "past the end of a buffer");
    else if (source >= IR_SCALARS)
        snprintf(name, size, "%c%u", vector < VECTOR_REGISTERS ? 'v' : 'q', vector % VECTOR_REGISTERS);
    else
        snprintf(name, size, "%c%u", source < GENERAL_REGISTERS ? 'r' : 'p', source % GENERAL_REGISTERS);
}

void report_undefined_value(struct checker *check, uint32_t address, struct first_read first, const char *sink)
{
    hexwave_error *finding =
        finding_begin(check->findings, FINDING_UNDEFINED, address, address, "an undefined value %s", sink);
    if (!finding)
        return;
    char name[32];
    name_source(first.source, name, sizeof name);
    finding_add_origin(check->findings, address, first.address, name);
    finding_end(check->findings);
}

void copy_shadow(struct checker *check, struct ir_value to, struct ir_value from, struct first_read first)
{
    *shadow_of(check, to) = *shadow_of(check, from);
    check->first_reads[shadow_index(to)] = first;
    if (to.file == IR_VECTOR && *shadow_of(check, to))
        check->vectors[to.index] = check->vectors[from.index];
}

static unsigned words_in(const struct checker *check, struct ir_value value)
{
    return value.file == IR_VECTOR ? check->t->machine.vector_bytes / sizeof(uint32_t) : 1;
}

void set_undefined(struct checker *check, struct ir_value value, const void *bits, struct first_read first)
{
    check->first_reads[shadow_index(value)] = first;
    if (value.file != IR_VECTOR) {
        memcpy(shadow_of(check, value), bits, sizeof(uint32_t));
        return;
    }
    uint32_t *words = memcpy(&check->vectors[value.index].undefined, bits, check->t->machine.vector_bytes), any = 0;
    for (unsigned i = 0; i < words_in(check, value); i++)
        any |= words[i];
    *shadow_of(check, value) = any ? HAS_UNDEFINED : 0;
}

static void give_garbage(struct checker *check, struct ir_value value, unsigned round)
{
    thread_offset offset = offset_of(value);
    const uint32_t *from = word_at(check->t, offset);
    const uint32_t *undefined =
        value.file == IR_VECTOR ? check->vectors[value.index].undefined.u32 : shadow_of(check, value);
    uint32_t *to = word_at(&check->twin, offset), used = is_undefined(check, value) ? UINT32_MAX : 0;
    for (unsigned i = 0, count = words_in(check, value); i < count; i++)
        to[i] = with_garbage(from[i], undefined[i] & used, round, offset + i);
}

static void try_out(struct checker *check, const struct ir_op *op, struct first_read first)
{
    struct thread *twin = &check->twin;
    struct uop u;
    uop_resolve(&u, check->t, op);
    u.run.plain = hexagon_handler(&twin->machine, op->opcode);
    vreg first_results[IR_OUTPUTS], differences[IR_OUTPUTS] = {0};
    for (unsigned round = 0; round < GARBAGE_ROUNDS; round++) {
        twin->c[CONTROL_USR] = check->t->c[CONTROL_USR];
        for (int i = 0; i < UOP_INPUTS; i++)
            if (op->in[i].file != IR_NONE)
                give_garbage(check, op->in[i], round);
        for (int i = 0; op->effects & OP_READS_HIDDEN && i < UOP_INPUTS; i++)
            if (op->in[i].file == IR_VECTOR)
                *hidden_at(twin, u.in[i]) = *hidden_at(check->t, u.in[i]);
        uop_run_alone(twin, &u);
        for (int i = 0; i < IR_OUTPUTS && op->out[i].file != IR_NONE; i++) {
            const uint32_t *result = word_at(twin, u.out[i]);
            for (unsigned word = 0, count = words_in(check, op->out[i]); word < count; word++) {
                first_results[i].u32[word] = round == 0 ? result[word] : first_results[i].u32[word];
                differences[i].u32[word] |= result[word] ^ first_results[i].u32[word];
            }
        }
    }
    for (int i = 0; i < IR_OUTPUTS && op->out[i].file != IR_NONE; i++)
        set_undefined(check, op->out[i], &differences[i], first);
}

/* A few tries would hardly hit on the one value that is equal. */
static void follow_equality(struct checker *check, const struct ir_op *op, struct first_read first)
{
    uint32_t undefined = *shadow_of(check, op->in[0]) | *shadow_of(check, op->in[1]);
    bool surely_differ = (word_of(check->t, op->in[0]) ^ word_of(check->t, op->in[1])) & ~undefined;
    set_undefined(check, op->out[0], &(uint32_t){surely_differ || ir_same(op->in[0], op->in[1]) ? 0 : UINT8_MAX},
                  first);
}

/* The first of its inputs that is undefined, or none. Of one that reaches memory, only the scalars count: they hold
 * its addresses, while the lanes of its vectors may be left out. */
static struct ir_value undefined_input(struct checker *check, const struct ir_op *op)
{
    for (int i = 0; i < UOP_INPUTS; i++)
        if (is_undefined(check, op->in[i]) && !(op->effects & IR_MAY_FAULT && op->in[i].file == IR_VECTOR))
            return op->in[i];
    return (struct ir_value){0};
}

void follow_computation(struct checker *check, const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    if (op->opcode == IR_COPY) {
        copy_shadow(check, op->out[0], op->in[0], first_read_of(check, op->in[0], checked->address));
        return;
    }
    struct qfloat_result qfloat = follow_qfloats(check, checked);
    struct ir_value source = undefined_input(check, op);
    struct first_read first = first_read_of(check, source, checked->address);
    bool has_side_effects = op->effects & (IR_MAY_FAULT | IR_WRITES_ANY);
    if (source.file != IR_NONE && op->effects & IR_MAY_FAULT)
        report_undefined_value(check, checked->address, first, "is used in an address");
    if (source.file == IR_NONE || has_side_effects)
        for (int i = 0; i < IR_OUTPUTS; i++)
            *shadow_of(check, op->out[i]) = 0;
    else if (op->opcode == OP_EQUAL)
        follow_equality(check, op, first);
    else
        try_out(check, op, first);
    for (int i = 0; i < IR_OUTPUTS; i++)
        add_qfloat_flags(check, op->out[i], qfloat);
}
