/* The look that is taken before each step. */
#include "emu/hexagon/check/state.h"

/* The input that says by how many bytes an instruction turns a vector, or where it cuts a mask. */
static int8_t amount_input(enum hex_opcode opcode)
{
    switch (opcode) {
    case HEX_V6_valignb:
    case HEX_V6_vlalignb: return 2;
    case HEX_V6_vror: return 1;
    case HEX_V6_pred_scalar2:
    case HEX_V6_pred_scalar2v2: return 0;
    default: return -1;
    }
}

static int8_t count_output(const struct step *step)
{
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (step->out[i] == CELL_OF(c[CONTROL_LC0]) || step->out[i] == CELL_OF(c[CONTROL_LC1]))
            return (int8_t)i;
    return -1;
}

/* A locked store is a handler's work, but has the operands of a store and is followed as one. */
static struct step step_to_follow(enum hex_opcode opcode, struct step step)
{
    if (opcode == HEX_S2_storew_locked || opcode == HEX_S4_stored_locked) {
        step.kind = STEP_STORE;
        step.element = opcode == HEX_S2_storew_locked ? ELEMENT_U32 : ELEMENT_U64;
    }
    return step;
}

static struct checked_step describe(const struct hex_packet *packet, const struct step *step)
{
    const struct hex_instruction *instruction = &packet->instructions[step->instruction];
    bool is_own_work = step->kind == STEP_COMPUTE && is_vector_cell(step->out[0]);
    return (struct checked_step){
        .step = step_to_follow(instruction->opcode, *step),
        .address = packet->address,
        .opcode = instruction->opcode,
        .qfloat_inputs = step->flags & BINDING_READS_HIDDEN ? find_qfloat_inputs(instruction) : 0,
        .count_output = count_output(step),
        .amount_input = (int8_t)(is_own_work ? amount_input(instruction->opcode) : -1),
    };
}

static void report_branch(struct thread_check *check, const struct checked_step *checked, cell place)
{
    report_undefined_value(check, checked->address, first_read_of(check, place, checked->address), "decides a branch");
}

/* Compilers turn branches into conditional arithmetic, and may then run that on garbage, to no effect. */
static void follow_undefined_condition(struct thread *t, const struct checked_step *checked)
{
    const struct step *step = &checked->step;
    if (step->kind != STEP_COMPUTE && step->kind != STEP_COPY_VECTOR) {
        report_branch(t->check, checked, step->in[IN_CONDITION]);
        return;
    }
    vreg all;
    memset(&all, UINT8_MAX, sizeof all);
    struct first_read first = first_read_of(t->check, step->in[IN_CONDITION], checked->address);
    for (int i = 0; i < UOP_OUTPUTS && step->out[i] != NO_CELL; i++)
        set_undefined(t, step->out[i], &all, first);
}

static void follow_taken(struct thread *t, const struct checked_step *checked)
{
    struct thread_check *check = t->check;
    const struct step *step = &checked->step;
    check->listening = step->kind == STEP_COMPUTE && step_writes_memory(step) ? HEARS_COPIES : HEARS_NOTHING;
    check->heard_at = checked->address;
    check->heard_size = 0;
    if (checked->amount_input >= 0)
        note_turn(t, checked);
    if (step->kind == STEP_LOAD || step->kind == STEP_STORE)
        follow_access(t, checked);
    else if (step->kind == STEP_COMPUTE || step->kind == STEP_COPY_VECTOR)
        follow_computation(t, checked);
    else if (step->kind == STEP_JUMP && is_undefined(check, step->in[0]))
        report_branch(check, checked, step->in[0]);
    if (checked->count_output >= 0 && is_undefined(check, step->out[checked->count_output]))
        report_branch(check, checked, step->out[checked->count_output]);
}

/* Out of line, so that the micro-ops keep no frame and can leave by tail calls. */
__attribute__((noinline)) static void look_closely(struct thread *t, const struct checked_step *checked)
{
    const struct step *step = &checked->step;
    bool is_unsure = *doubt_of(t->check, step->in[IN_CONDITION]) & 1;
    if (!step_is_conditional(step) || (*word_at(t, step->in[IN_CONDITION]) & 1) != step->negated)
        follow_taken(t, checked);
    if (is_unsure)
        follow_undefined_condition(t, checked);
}

/* Micro-ops. Their `in` are the doubts that must all be zero for the step to need no closer look. */

enum { QUICK_DOUBTS = UOP_INPUTS, FEW_DOUBTS = 4 };

ALWAYS_INLINE uint32_t doubts_of(const struct thread *t, const struct uop *u, int count)
{
    uint32_t doubts = 0;
#pragma GCC unroll QUICK_DOUBTS
    for (int i = 0; i < count; i++)
        doubts |= t->check->doubts[u->in[i]];
    return doubts;
}

static struct uop *look_always(struct thread *t, struct uop *u)
{
    look_closely(t, u->data);
    return uop_next(t, u);
}

static struct uop *look_at_few(struct thread *t, struct uop *u)
{
    return doubts_of(t, u, FEW_DOUBTS) ? look_always(t, u) : uop_next(t, u);
}

static struct uop *look_at_many(struct thread *t, struct uop *u)
{
    return doubts_of(t, u, QUICK_DOUBTS) ? look_always(t, u) : uop_next(t, u);
}

/* Here `out` holds the cells of the base and the index, and the address bits that must be clear. */
enum { BASE_CELL, INDEX_CELL, LOW_BITS };

/* Whether an aligned access finds the stack defined; it then leaves it so. */
ALWAYS_INLINE bool is_defined_stack(const struct thread_check *check, const struct uop *u, uint32_t address)
{
    if (address < check->stack_floor || !is_on_stack(address) || check->has_spills || u->element == ELEMENT_UNALIGNED)
        return false;
    uint64_t bits = 0, word;
    for (unsigned at = 0; at <= u->out[LOW_BITS]; at += sizeof word) {
        memcpy(&word, check->memory + address + at, sizeof word);
        bits |= word;
    }
    return !(is_vector_element(u->element) ? bits : bits & low_bits(8 * (u->out[LOW_BITS] + 1U)));
}

static struct uop *look_at_access(struct thread *t, struct uop *u)
{
    struct thread_check *check = t->check;
    uint32_t address = *word_at(t, u->out[BASE_CELL]) + (*word_at(t, u->out[INDEX_CELL]) << u->shift);
    uint32_t last = u->element == ELEMENT_UNALIGNED ? address + VREG_BYTES - 1 : address;
    bool is_clean = !(check->has_garbage[address / GUEST_PAGE] | check->has_garbage[last / GUEST_PAGE]);
    if (doubts_of(t, u, QUICK_DOUBTS) || address & u->out[LOW_BITS] || check->listening ||
        !(is_clean || is_defined_stack(check, u, address)))
        return look_always(t, u);
    return uop_next(t, u);
}

/* Lists the doubts of the step's cells, and gives how many there are, which may be more than fit. */
static unsigned list_doubts(const struct step *step, struct uop *u)
{
    unsigned count = 0;
    for (int i = 0; i < QUICK_DOUBTS; i++)
        u->in[i] = SURE;
    for (int i = 0; i < STEP_INPUTS + UOP_OUTPUTS; i++) {
        unsigned index = doubt_index(i < STEP_INPUTS ? step->in[i] : step->out[i - STEP_INPUTS]);
        bool is_new = index != SURE;
        for (int known = 0; known < QUICK_DOUBTS; known++)
            is_new &= u->in[known] != index;
        if (is_new && count < QUICK_DOUBTS)
            u->in[count] = (cell)index;
        count += is_new;
    }
    return count;
}

void check_prepare_look(struct thread *t, struct uop *u, const struct hex_packet *packet, const struct step *step)
{
    struct checked_step *checked = u->data = &t->check->steps[u - t->code->uops];
    *checked = describe(packet, step);
    unsigned count = list_doubts(step, u);
    bool is_access = step->kind == STEP_LOAD || step->kind == STEP_STORE;
    if (count > QUICK_DOUBTS || checked->amount_input >= 0 ||
        step->flags & (BINDING_WRITES_HIDDEN | BINDING_WRITES_MEMORY)) {
        u->run = look_always;
    } else if (is_access) {
        unsigned size =
            is_vector_element(step->element) ? t->machine.vector_bytes : 1U << scalar_element_log2(step->element);
        u->run = look_at_access;
        u->element = step->element;
        u->shift = step->in[IN_SHIFT] == NO_CELL ? 0 : (uint8_t)*word_at(t, step->in[IN_SHIFT]);
        u->out[BASE_CELL] = step->in[IN_BASE];
        u->out[INDEX_CELL] = step->in[IN_INDEX];
        u->out[LOW_BITS] = (cell)(step->element == ELEMENT_UNALIGNED ? 0 : size - 1);
    } else {
        u->run = count <= FEW_DOUBTS ? look_at_few : look_at_many;
    }
}

struct uop *check_look_at_stack(struct thread *t, struct uop *u)
{
    follow_stack_pointer(t);
    return uop_next(t, u);
}

/* The reference */

void check_reference_step(struct thread *t, const struct hex_packet *packet, const struct step *step, cell condition,
                          const struct uop *u)
{
    struct checked_step checked = describe(packet, step);
    checked.step.in[IN_CONDITION] = condition;
    if (u) {
        memcpy(checked.step.in, u->in, sizeof u->in);
        memcpy(checked.step.out, u->out, sizeof u->out);
    }
    for (int i = 0; u && i < UOP_INPUTS; i++)
        if (u->in[i] != step->in[i] && !step_reads_new(step, i)) /* a copy of a control register */
            *doubt_of(t->check, u->in[i]) = 0;
    look_closely(t, &checked);
}

void check_commit(struct thread *t, cell home, cell held_in)
{
    struct thread_check *check = t->check;
    copy_shadow(check, home, held_in, check->first_reads[doubt_index(held_in)]);
    if (home == CELL_OF(r[REG_SP]))
        follow_stack_pointer(t);
    if (home != CELL_OF(c[CONTROL_P3_0]))
        return;
    for (unsigned i = 0; i < PREDICATE_REGISTERS; i++)
        set_undefined(t, (cell)(CELL_OF(p) + i * sizeof(uint32_t)),
                      &(uint32_t){(uint8_t)(*doubt_of(check, home) >> 8 * i)}, check->first_reads[doubt_index(home)]);
}
