/* Every operation reads the state from before its packet and writes to temporaries, which are then committed together.
 */
#include "emu/hexagon/reference/step.h"

#include "emu/hexagon/opcodes/expand.h"
#include "emu/hexagon/reference/fetch.h"
#include "emu/hexagon/reference/memory.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/hooks.h"
#include "emu/hexagon/state/memory.h"

struct pending_write {
    struct ir_value home, temporary;
};

struct packet_run {
    struct thread *t;
    struct bundle bundle;
    struct pending_write writes[MAX_PACKET_OPS * IR_OUTPUTS];
    unsigned write_count;
    uint32_t usr; /* as the operations so far leave it */
    struct undo first_store;
    bool jumps;
    uint32_t target;
    struct uop histogram; /* it has no handler if there is none */
    bool has_request;
    struct request request;
};

static void copy_vector(struct thread *t, thread_offset to, thread_offset from)
{
    *vector_at(t, to) = *vector_at(t, from);
    *hidden_at(t, to) = *hidden_at(t, from);
}

static bool is_control(struct ir_value value)
{
    return ir_overlap(value, ir_scalar(SCALAR_INDEX(c), CONTROL_REGISTERS));
}
static unsigned control_number(struct ir_value value) { return value.index - SCALAR_INDEX(c); }

/* Renaming */

static struct ir_value newest(const struct packet_run *run, struct ir_value home)
{
    for (unsigned i = run->write_count; i-- > 0;)
        if (ir_same(run->writes[i].home, home))
            return run->writes[i].temporary;
    return home;
}

static struct ir_value rename_input(struct packet_run *run, struct ir_value input, bool is_new)
{
    if (is_new)
        return newest(run, input);
    if (!is_control(input) || !control_is_view(control_number(input)))
        return input;
    struct ir_value copy = bundle_temporary(&run->bundle, IR_SCALAR);
    *word_at(run->t, offset_of(copy)) = control_read(run->t, control_number(input));
    return copy;
}

static struct ir_value rename_output(struct packet_run *run, const struct ir_op *op, struct ir_value home)
{
    struct ir_value temporary = bundle_temporary(&run->bundle, home.file);
    if (op->effects & IR_MERGES)
        copy_vector(run->t, offset_of(temporary), offset_of(newest(run, home)));
    if (home.file == IR_VECTOR)
        run->t->hidden[temporary.index] = (struct hidden_bits){0};
    run->writes[run->write_count++] = (struct pending_write){home, temporary};
    return temporary;
}

static void rename_values(struct packet_run *run, struct ir_op *op)
{
    for (int i = 0; i < UOP_INPUTS; i++)
        op->in[i] = rename_input(run, op->in[i], op->new_inputs >> i & 1);
    for (int i = 0; i < IR_OUTPUTS; i++)
        if (op->out[i].file != IR_NONE)
            op->out[i] = rename_output(run, op, op->out[i]);
}

/* Operations */

/* Handlers change USR in place, so each is shown the old value, and the bits that it changes are gathered. */
static bool compute(struct packet_run *run, const struct uop *u)
{
    uint32_t *usr = &run->t->c[CONTROL_USR], before = *usr;
    bool succeeded = uop_run_alone(run->t, u);
    uint32_t changed = *usr ^ before;
    run->usr = (run->usr & ~changed) | (*usr & changed);
    *usr = before;
    return succeeded;
}

/* Of two jumps that are taken, the first wins. */
static void jump(struct packet_run *run, uint32_t target)
{
    if (!run->jumps)
        run->target = target;
    run->jumps = true;
}

static void note_request(struct packet_run *run, const struct ir_op *op)
{
    struct thread *t = run->t;
    unsigned opcode = op_instruction(op)->opcode;
    run->has_request = true;
    run->request = (struct request){
        .kind = opcode == HEX_J2_trap0 ? REQUEST_TRAP0 : REQUEST_DMA,
        .opcode = opcode,
        .operands = {word_of(t, op->in[0]), word_of(t, op->in[1])},
        .result = op->out[0].file == IR_NONE ? NULL : word_at(t, offset_of(op->out[0])),
    };
}

/* A store lands at once, so that a load after it sees it, as :mem_noshuf requires. Only a packet's first store can be
 * followed by a fault. */
static bool execute(struct packet_run *run, const struct ir_op *op)
{
    struct thread *t = run->t;
    struct uop u;
    uop_resolve(&u, t, op);
    if (op_is_load(op))
        return hexagon_load(t, &u);
    if (op_is_store(op))
        return hexagon_store(t, &u, run->first_store.size == 0 ? &run->first_store : NULL);
    if (op->opcode == OP_JUMP) {
        jump(run, word_of(t, op->in[0]));
    } else if (op->opcode == OP_REQUEST) {
        note_request(run, op);
    } else if (op_copies_vector(op)) {
        copy_vector(t, u.out[0], u.in[0]);
    } else if (op_is_computation(op)) {
        u.run.plain = hexagon_reference_handler(&t->machine, op->opcode);
        if (!(op->effects & IR_WRITES_ANY))
            return compute(run, &u);
        run->histogram = u;
    }
    return true;
}

/* A request is served after the commit, so it keeps its registers. */
static bool run_op(struct packet_run *run, const struct ir_op *op)
{
    struct ir_op renamed = *op;
    renamed.mask = rename_input(run, op->mask, op->new_inputs & IR_NEW_MASK);
    bool takes_effect = op_takes_effect(run->t, &renamed);
    if (takes_effect && op->opcode != OP_REQUEST)
        rename_values(run, &renamed);
    CALL_HOOKS(run->t, before_op, op, &renamed);
    return !takes_effect || execute(run, &renamed);
}

/* Packets */

static bool run_ops(struct packet_run *run)
{
    for (uint32_t waiting = (1U << run->bundle.count) - 1; waiting;) {
        uint32_t ready = ir_bundle_ready(run->bundle.ops, waiting);
        if (!ready) {
            run->t->fault = (struct fault){.kind = FAULT_BAD_PACKET};
            return false;
        }
        int first = __builtin_ctz(ready);
        if (!run_op(run, &run->bundle.ops[first]))
            return false;
        waiting &= ~(1U << first);
    }
    return true;
}

static void commit(struct packet_run *run)
{
    struct thread *t = run->t;
    t->c[CONTROL_USR] = run->usr;
    for (const struct pending_write *write = run->writes; write < run->writes + run->write_count; write++) {
        if (write->home.file == IR_VECTOR)
            copy_vector(t, offset_of(write->home), offset_of(write->temporary));
        else if (is_control(write->home))
            control_write(t, control_number(write->home), word_of(t, write->temporary));
        else
            *word_at(t, offset_of(write->home)) = word_of(t, write->temporary);
        CALL_HOOKS(t, after_commit, &write->home, &write->temporary);
    }
    if (run->histogram.run.plain) {
        uop_run_alone(t, &run->histogram);
        memset(t->hidden, 0, VECTOR_REGISTERS * sizeof *t->hidden);
    }
}

static bool repeat_loop(struct packet_run *run, unsigned start, unsigned count)
{
    if (run->t->c[count] <= 1)
        return false;
    run->t->c[count]--;
    jump(run, run->t->c[start]);
    return true;
}

/* Loop 1 is looked at only once loop 0 is done. */
static void end_loops(struct packet_run *run, const struct hex_packet *packet)
{
    if (packet->ends_loop0) {
        control_fill_pipeline(run->t);
        if (repeat_loop(run, CONTROL_SA0, CONTROL_LC0))
            return;
    }
    if (packet->ends_loop1)
        repeat_loop(run, CONTROL_SA1, CONTROL_LC1);
}

/* `address` is where a failure is reported. */
static enum outcome serve(struct thread *t, const struct request *request, uint32_t address)
{
    enum outcome outcome = OUTCOME_FAILED;
    if (t->machine.serve)
        outcome = t->machine.serve(t->machine.context, t, request, t->error);
    else
        t->fault = (struct fault){.kind = FAULT_UNSUPPORTED, .opcode = request->opcode};
    t->has_finished = outcome == OUTCOME_FINISHED;
    if (outcome == OUTCOME_FAILED) {
        t->pc = address;
        if (t->fault.kind == FAULT_NONE)
            t->fault.kind = FAULT_REPORTED;
    }
    return outcome;
}

static void run_packet(struct thread *t, const struct hex_packet *packet)
{
    struct packet_run run;
    run.t = t;
    run.usr = t->c[CONTROL_USR];
    run.write_count = run.first_store.size = 0;
    run.jumps = run.has_request = false;
    run.histogram.run.plain = NULL;
    if (!hexagon_expand(t, packet, &run.bundle) || !run_ops(&run)) {
        undo_apply(&run.first_store);
        return;
    }
    commit(&run);

    t->budget -= packet->count;
    CALL_HOOKS(t, after_packet, packet);
    end_loops(&run, packet);
    t->pc = run.jumps ? run.target : packet->address + packet->size;
    if (run.has_request)
        serve(t, &run.request, packet->address);
}

static void step_once(struct thread *t)
{
    /* A routine counts as one instruction, so that a limit also stops one that returns to itself. */
    if (t->pc - t->machine.builtin_base < t->machine.builtin_size) {
        t->budget -= serve(t, &(struct request){.kind = REQUEST_CALL}, t->pc) == OUTCOME_CONTINUE;
        return;
    }
    const struct hex_packet *packet = hexagon_fetch(t, t->pc);
    unsigned constant_count = t->constant_count;
    if (packet)
        run_packet(t, packet);
    t->constant_count = constant_count;
}

void hexagon_step(struct thread *t)
{
    CALL_HOOKS(t, before_step);
    step_once(t);
    CALL_HOOKS(t, after_step);
}
