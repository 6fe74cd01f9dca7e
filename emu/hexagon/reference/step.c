/* Every step reads the state from before its packet and writes to temporaries, which are then committed together. */
#include "emu/hexagon/reference/step.h"

#include "emu/hexagon/check/check.h"
#include "emu/hexagon/opcodes/lower.h"
#include "emu/hexagon/reference/fetch.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/memory.h"
#include "emu/hexagon/trace/inspector.h"

struct pending_write {
    cell home, held_in;
};

struct packet_run {
    struct thread *t;
    struct lowered lowered;
    struct pending_write writes[MAX_STEPS * UOP_OUTPUTS];
    unsigned write_count;
    uint32_t usr; /* as the steps so far leave it */
    struct undo first_store;
    bool jumps;
    uint32_t target;
    struct uop histogram; /* `run` is NULL if there is none */
    bool has_request;
    struct request request;
};

static cell newest(const struct packet_run *run, cell home)
{
    for (unsigned i = run->write_count; i-- > 0;)
        if (run->writes[i].home == home)
            return run->writes[i].held_in;
    return home;
}

static void copy_vector(struct thread *t, cell to, cell from)
{
    *vector_at(t, to) = *vector_at(t, from);
    *hidden_at(t, to) = *hidden_at(t, from);
}

static unsigned control_number(cell place) { return (unsigned)(place - CELL_OF(c)) / sizeof(uint32_t); }
static bool is_control_cell(cell place) { return control_number(place) < CONTROL_REGISTERS; }

static cell input_cell(struct packet_run *run, const struct step *step, int input)
{
    cell place = step->in[input];
    if (step_reads_new(step, input))
        return newest(run, place);
    if (!is_control_cell(place) || !control_is_view(control_number(place)))
        return place;
    cell copy = take_temporary(&run->lowered, false);
    *word_at(run->t, copy) = control_read(run->t, control_number(place));
    return copy;
}

static cell output_cell(struct packet_run *run, const struct step *step, cell home)
{
    cell held_in = take_temporary(&run->lowered, is_vector_cell(home));
    if (step->flags & BINDING_GATHERS)
        copy_vector(run->t, held_in, newest(run, home));
    if (is_vector_cell(home))
        *hidden_at(run->t, held_in) = (struct hidden_bits){0};
    run->writes[run->write_count++] = (struct pending_write){home, held_in};
    return held_in;
}

static struct uop *stop(struct thread *t, struct uop *u)
{
    (void)t;
    return u;
}

bool hexagon_call_handler(struct thread *t, const struct uop *u)
{
    struct uop program[] = {*u, {.run = stop}};
    return u->run(t, program) != NULL;
}

/* Handlers change USR in place, so each is shown the old value, and the bits that it changes are gathered. */
static bool compute(struct packet_run *run, const struct uop *u)
{
    uint32_t *usr = &run->t->c[CONTROL_USR], before = *usr;
    bool succeeded = hexagon_call_handler(run->t, u);
    uint32_t changed = *usr ^ before;
    run->usr = (run->usr & ~changed) | (*usr & changed);
    *usr = before;
    return succeeded;
}

bool hexagon_load_vector(struct thread *t, const struct uop *u)
{
    uint32_t address = access_address(t, u), size = t->machine.vector_bytes;
    uint32_t owned = hexagon_owned_bytes(t, address, size);
    vreg *result = vector_at(t, u->out[OUT_DATA]);
    if (!hexagon_read(t, address, result, owned))
        return false;
    memset(result->u8 + owned, 0, size - owned);
    if (owned < size && t->check)
        check_load_past_end(t, u, owned);
    return true;
}

bool hexagon_store_vector(struct thread *t, const struct uop *u)
{
    const vreg *data = vector_at(t, u->in[IN_DATA]);
    if (u->element == ELEMENT_VECTOR || u->element == ELEMENT_UNALIGNED)
        return hexagon_write(t, access_address(t, u), data, t->machine.vector_bytes);
    uint8_t skipped = u->element == ELEMENT_WHERE_SET ? 0 : UINT8_MAX;
    return hexagon_write_masked(t, access_address(t, u), data, vector_at(t, u->in[IN_MASK]), skipped);
}

bool hexagon_load_scalar(struct thread *t, const struct uop *u)
{
    uint32_t address = access_address(t, u), size = 1 << scalar_element_log2(u->element);
    uint32_t owned = hexagon_owned_bytes(t, address, size);
    const void *from = (owned < size ? hexagon_access : hexagon_access_aligned)(t, address, owned, ACCESS_READ);
    if (!from)
        return false;
    uint64_t value = 0;
    memcpy(&value, from, owned);
    if (owned < size && t->check)
        check_load_past_end(t, u, owned);
    if (u->element == ELEMENT_I8 || u->element == ELEMENT_I16)
        value = (uint64_t)sign_extend(value, 8 * size);
    *word_at(t, u->out[OUT_DATA]) = (uint32_t)value;
    if (u->element == ELEMENT_U64)
        *word_at(t, u->out[OUT_DATA_HIGH]) = (uint32_t)(value >> 32);
    return true;
}

/* A store lands at once, so that a load after it sees it, as :mem_noshuf requires. Only a packet's first store can be
 * followed by a fault. */
static bool store_scalar(struct packet_run *run, const struct uop *u)
{
    struct thread *t = run->t;
    unsigned size = 1 << scalar_element_log2(u->element);
    void *to = hexagon_access_aligned(t, access_address(t, u), size, ACCESS_WRITE);
    if (!to)
        return false;
    if (run->first_store.size == 0)
        undo_remember(&run->first_store, to, size);
    uint32_t words[] = {*word_at(t, u->in[IN_DATA]), u->element == ELEMENT_U64 ? *word_at(t, u->in[IN_DATA_HIGH]) : 0};
    memcpy(to, words, size);
    return true;
}

static bool access_memory(struct packet_run *run, enum step_kind kind, const struct uop *u)
{
    struct thread *t = run->t;
    if (u->out[OUT_BASE] != NO_CELL)
        *word_at(t, u->out[OUT_BASE]) = *word_at(t, u->in[IN_BASE]) + *word_at(t, u->in[IN_INCREMENT]);
    if (is_vector_element(u->element))
        return kind == STEP_LOAD ? hexagon_load_vector(t, u) : hexagon_store_vector(t, u);
    return kind == STEP_LOAD ? hexagon_load_scalar(t, u) : store_scalar(run, u);
}

/* Of two jumps that are taken, the first wins. */
static void jump(struct packet_run *run, uint32_t target)
{
    if (!run->jumps)
        run->target = target;
    run->jumps = true;
}

static void note_request(struct packet_run *run, const struct step *step, unsigned opcode)
{
    run->has_request = true;
    run->request = (struct request){.kind = opcode == HEX_J2_trap0 ? REQUEST_TRAP0 : REQUEST_DMA, .opcode = opcode};
    for (size_t i = 0; i < ARRAY_LEN(run->request.operands) && step->in[i] != NO_CELL; i++)
        run->request.operands[i] = *word_at(run->t, step->in[i]);
    if (step->out[0] != NO_CELL)
        run->request.result = word_at(run->t, step->out[0]);
}

static bool run_step(struct packet_run *run, const struct step *step, const struct hex_packet *packet)
{
    struct thread *t = run->t;
    cell condition = input_cell(run, step, IN_CONDITION);
    bool is_skipped = step_is_conditional(step) && (*word_at(t, condition) & 1) == step->negated;
    if (t->check && (is_skipped || step->kind == STEP_REQUEST))
        check_reference_step(t, packet, step, condition, NULL);
    if (is_skipped)
        return true;
    if (step->kind == STEP_REQUEST) {
        note_request(run, step, packet->instructions[step->instruction].opcode);
        return true;
    }

    struct uop u = uop_of_step(t, step);
    for (int i = 0; i < UOP_INPUTS; i++)
        u.in[i] = input_cell(run, step, i);
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (step->out[i] != NO_CELL)
            u.out[i] = output_cell(run, step, step->out[i]);
    if (t->check)
        check_reference_step(t, packet, step, condition, &u);

    if (step->flags & BINDING_HISTOGRAM)
        run->histogram = u;
    else if (step->kind == STEP_COMPUTE)
        return compute(run, &u);
    else if (step->kind == STEP_LOAD || step->kind == STEP_STORE)
        return access_memory(run, step->kind, &u);
    else if (step->kind == STEP_COPY_VECTOR)
        copy_vector(t, u.out[0], u.in[0]);
    else if (step->kind == STEP_JUMP)
        jump(run, *word_at(t, u.in[0]));
    return true;
}

static bool run_steps(struct packet_run *run, const struct hex_packet *packet)
{
    for (uint32_t waiting = (1u << run->lowered.count) - 1; waiting;) {
        uint32_t ready = steps_ready(&run->lowered, waiting);
        if (!ready) {
            run->t->fault = (struct fault){.kind = FAULT_BAD_PACKET};
            return false;
        }
        int first = __builtin_ctz(ready);
        if (!run_step(run, &run->lowered.steps[first], packet))
            return false;
        waiting &= ~(1u << first);
    }
    return true;
}

static void commit(struct packet_run *run)
{
    struct thread *t = run->t;
    t->c[CONTROL_USR] = run->usr;
    for (const struct pending_write *write = run->writes; write < run->writes + run->write_count; write++) {
        if (is_vector_cell(write->home))
            copy_vector(t, write->home, write->held_in);
        else if (is_control_cell(write->home))
            control_write(t, control_number(write->home), *word_at(t, write->held_in));
        else
            *word_at(t, write->home) = *word_at(t, write->held_in);
        if (t->check)
            check_commit(t, write->home, write->held_in);
    }
    if (run->histogram.run) {
        hexagon_call_handler(t, &run->histogram);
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
    run.histogram.run = NULL;
    if (!hexagon_lower(t, packet, &run.lowered) || !run_steps(&run, packet)) {
        undo_apply(&run.first_store);
        return;
    }
    commit(&run);

    t->budget -= packet->count;
    for (int i = 0; t->opcode_counts && i < packet->count; i++)
        t->opcode_counts[packet->instructions[i].opcode]++;
    if (t->machine.observe)
        t->machine.observe(t->machine.observer_context, t, packet);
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
    if (t->inspector)
        hexagon_inspect_step(t, step_once);
    else
        step_once(t);
}
