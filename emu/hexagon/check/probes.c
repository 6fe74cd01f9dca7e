/* Following each operation before it runs: from a probe in the interpreter, and from a hook in the reference. */
#include "emu/hexagon/check/state.h"
#include "emu/hexagon/interpreter/probe.h"
#include "emu/hexagon/opcodes/expand.h"

_Static_assert(sizeof(struct checked_op) + sizeof(struct uop) <= MAX_PROBE_BYTES, "the code cache must have room");

/* The input that says by how many bytes an instruction rotates a vector, or where it cuts a mask. */
static int8_t amount_input(const struct ir_op *op)
{
    switch (op->opcode - OP_HVX) {
    case HEX_V6_valignb:
    case HEX_V6_vlalignb: return 2;
    case HEX_V6_vror: return 1;
    case HEX_V6_pred_scalar2:
    case HEX_V6_pred_scalar2v2: return 0;
    default: return -1;
    }
}

static int8_t count_output(const struct ir_op *op)
{
    for (int i = 0; i < IR_OUTPUTS; i++)
        if (ir_same(op->out[i], SCALAR_OF(c[CONTROL_LC0])) || ir_same(op->out[i], SCALAR_OF(c[CONTROL_LC1])))
            return (int8_t)i;
    return -1;
}

/* A locked store is a handler's work, but has the values of a store and is followed as one. */
static struct checked_op describe(const struct ir_op *op)
{
    const struct hex_instruction *instruction = op_instruction(op);
    struct checked_op checked = {
        .op = *op,
        .address = (uint32_t)op->pc,
        .qfloat_inputs = op->effects & OP_READS_HIDDEN ? find_qfloat_inputs(instruction) : 0,
        .count_output = count_output(op),
        .amount_input = amount_input(op),
    };
    bool is_locked = instruction->opcode == HEX_S2_storew_locked || instruction->opcode == HEX_S4_stored_locked;
    if (is_locked && op->effects & IR_WRITES_MEMORY)
        checked.op.opcode = OP_STORE + (instruction->opcode == HEX_S2_storew_locked ? MEMORY_U32 : MEMORY_U64);
    return checked;
}

static void report_branch(struct checker *check, const struct checked_op *checked, struct ir_value value)
{
    report_undefined_value(check, checked->address, first_read_of(check, value, checked->address), "decides a branch");
}

/* Compilers turn branches into conditional arithmetic, and may then run that on garbage, to no effect. */
static void follow_undefined_condition(struct checker *check, const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    if (!op_is_computation(op)) {
        report_branch(check, checked, op->mask);
        return;
    }
    vreg all;
    memset(&all, UINT8_MAX, sizeof all);
    struct first_read first = first_read_of(check, op->mask, checked->address);
    for (int i = 0; i < IR_OUTPUTS && op->out[i].file != IR_NONE; i++)
        set_undefined(check, op->out[i], &all, first);
}

static void follow_taken(struct checker *check, const struct checked_op *checked)
{
    const struct ir_op *op = &checked->op;
    check->host_accesses = op_is_computation(op) && op->effects & IR_WRITES_MEMORY ? WRITES_COPY : IGNORED;
    check->host_packet = checked->address;
    check->garbage_length = 0;
    if (checked->amount_input >= 0)
        note_misalignment(check, checked->address, false, word_of(check->t, op->in[checked->amount_input]));
    if (op_is_access(op))
        follow_access(check, checked);
    else if (op_is_computation(op))
        follow_computation(check, checked);
    else if (op->opcode == OP_JUMP && is_undefined(check, op->in[0]))
        report_branch(check, checked, op->in[0]);
    if (checked->count_output >= 0 && is_undefined(check, op->out[checked->count_output]))
        report_branch(check, checked, op->out[checked->count_output]);
}

/* Out of line, so that the probes keep no frame and can leave by tail calls. */
__attribute__((noinline)) static void follow(struct checker *check, const struct checked_op *checked)
{
    bool is_undecided = *shadow_of(check, checked->op.mask) & 1;
    if (op_takes_effect(check->t, &checked->op))
        follow_taken(check, checked);
    if (is_undecided)
        follow_undefined_condition(check, checked);
}

/* Probes. Their `in` are the indexes of the shadows that must all be zero for the operation to need no following. */

enum { MANY_SHADOWS = UOP_INPUTS, FEW_SHADOWS = 4 };

ALWAYS_INLINE uint32_t any_shadow(const struct uop *u, int count)
{
    const struct checker *check = u->probe.tool;
    uint32_t bits = 0;
#pragma GCC unroll MANY_SHADOWS
    for (int i = 0; i < count; i++)
        bits |= check->shadows[u->in[i]];
    return bits;
}

static struct uop *probe_always(struct thread *t, struct uop *u)
{
    follow(u->probe.tool, u->probe.data);
    return uop_next(t, u);
}

static struct uop *probe_few(struct thread *t, struct uop *u)
{
    return any_shadow(u, FEW_SHADOWS) ? probe_always(t, u) : uop_next(t, u);
}

static struct uop *probe_many(struct thread *t, struct uop *u)
{
    return any_shadow(u, MANY_SHADOWS) ? probe_always(t, u) : uop_next(t, u);
}

/* An access's probe has these in `out`: two offsets, and the address bits that must be clear. */
enum { BASE, INDEX, LOW_BITS };

/* Whether an aligned access finds the stack defined; it then leaves it so. */
ALWAYS_INLINE bool is_defined_stack(const struct checker *check, const struct uop *u, uint32_t address)
{
    if (address < check->stack_floor || !is_on_stack(address) || check->has_spills || u->type == MEMORY_UNALIGNED)
        return false;
    uint64_t bits = 0, word;
    for (unsigned at = 0; at <= u->out[LOW_BITS]; at += sizeof word) {
        memcpy(&word, check->memory + address + at, sizeof word);
        bits |= word;
    }
    return !(is_vector_type(u->type) ? bits : bits & low_bits(8 * (u->out[LOW_BITS] + 1U)));
}

static struct uop *probe_access(struct thread *t, struct uop *u)
{
    const struct checker *check = u->probe.tool;
    uint32_t address = *word_at(t, u->out[BASE]) + (*word_at(t, u->out[INDEX]) << u->shift);
    uint32_t last = u->type == MEMORY_UNALIGNED ? address + VREG_BYTES - 1 : address;
    bool is_clean = !(check->has_garbage[address / GUEST_PAGE] | check->has_garbage[last / GUEST_PAGE]);
    if (any_shadow(u, MANY_SHADOWS) || address & u->out[LOW_BITS] || check->host_accesses ||
        !(is_clean || is_defined_stack(check, u, address)))
        return probe_always(t, u);
    return uop_next(t, u);
}

static struct uop *probe_stack_pointer(struct thread *t, struct uop *u)
{
    follow_stack_pointer(u->probe.tool);
    return uop_next(t, u);
}

static void list_shadow(struct uop *u, unsigned *count, struct ir_value value)
{
    unsigned index = shadow_index(value);
    bool is_new = index != NO_SHADOW;
    for (int known = 0; known < MANY_SHADOWS; known++)
        is_new &= u->in[known] != index;
    if (is_new && *count < MANY_SHADOWS)
        u->in[*count] = (thread_offset)index;
    *count += is_new;
}

/* Gives how many there are, which may be more than fit. */
static unsigned list_shadows(struct uop *u, const struct ir_op *op)
{
    unsigned count = 0;
    for (int i = 0; i < MANY_SHADOWS; i++)
        u->in[i] = NO_SHADOW;
    for (int i = 0; i < UOP_INPUTS; i++)
        list_shadow(u, &count, op->in[i]);
    for (int i = 0; i < IR_OUTPUTS; i++)
        list_shadow(u, &count, op->out[i]);
    list_shadow(u, &count, op->mask);
    return count;
}

static struct uop probe_for(struct checker *check, const struct ir_op *op)
{
    struct checked_op *checked = hexagon_probe_data(check->t, sizeof *checked);
    *checked = describe(op);
    struct uop u;
    uop_resolve(&u, check->t, op);
    thread_offset base = u.in[IN_BASE], index = u.in[IN_INDEX];
    u.probe.tool = check;
    u.probe.data = checked;
    unsigned count = list_shadows(&u, op);
    if (count > MANY_SHADOWS || checked->amount_input >= 0 || op->effects & OP_WRITES_HIDDEN ||
        (op->effects & IR_WRITES_MEMORY && !op_is_store(op))) {
        u.run.plain = probe_always;
    } else if (op_is_access(op)) {
        u.run.plain = probe_access;
        u.out[BASE] = base;
        u.out[INDEX] = index;
        u.out[LOW_BITS] = (thread_offset)(u.type == MEMORY_UNALIGNED ? 0 : access_size(check->t, u.type) - 1);
    } else {
        u.run.plain = count <= FEW_SHADOWS ? probe_few : probe_many;
    }
    return u;
}

/* Jumps come last, so a new stack pointer is followed before them. */
void check_instrument(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                      bool is_leader)
{
    (void)packet, (void)is_leader;
    struct checker *check = (struct checker *)hooks;
    bool moves_stack = false;
    for (unsigned i = first; i < block->count; i++) {
        if (block->ops[i].opcode == OP_PROBE)
            continue;
        struct uop probe = probe_for(check, &block->ops[i]);
        hexagon_insert_probe(check->t, block, i++, &probe);
        const struct ir_op *op = &block->ops[i];
        moves_stack |= ir_writes(op, SCALAR_OF(r[REG_SP]));
        if (moves_stack && op->opcode != OP_JUMP && (i + 1 == block->count || op[1].opcode == OP_JUMP))
            hexagon_insert_probe(check->t, block, ++i, &(struct uop){{probe_stack_pointer}, .probe.tool = check});
    }
}

/* The reference */

void check_before_op(struct hooks *hooks, const struct ir_op *op, const struct ir_op *renamed)
{
    struct checker *check = (struct checker *)hooks;
    struct checked_op checked = describe(renamed);
    checked.count_output = count_output(op);
    for (int i = 0; i < UOP_INPUTS; i++)
        if (!ir_same(renamed->in[i], op->in[i]) && !(op->new_inputs >> i & 1)) /* a copy of a control register */
            *shadow_of(check, renamed->in[i]) = 0;
    follow(check, &checked);
}

void check_after_commit(struct hooks *hooks, const struct ir_value *home, const struct ir_value *temporary)
{
    struct checker *check = (struct checker *)hooks;
    struct first_read first = check->first_reads[shadow_index(*temporary)];
    copy_shadow(check, *home, *temporary, first);
    if (ir_same(*home, SCALAR_OF(r[REG_SP])))
        follow_stack_pointer(check);
    for (unsigned i = 0; ir_same(*home, SCALAR_OF(c[CONTROL_P3_0])) && i < PREDICATE_REGISTERS; i++)
        set_undefined(check, ir_scalar(SCALAR_INDEX(p) + i, 1),
                      &(uint32_t){(uint8_t)(*shadow_of(check, *home) >> 8 * i)}, first);
}
