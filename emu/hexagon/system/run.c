#include "emu/hexagon/system/run.h"

#include "emu/hexagon/interpreter/interpreter.h"
#include "emu/hexagon/interpreter/predecoder.h"
#include "emu/hexagon/reference/step.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/fault_report.h"
#include "emu/hexagon/trace/count.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

/* Handlers chain by tail calls, which a compiler need not make. Returning this often bounds the stack. */
#if defined(__OPTIMIZE__) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
enum { INSTRUCTIONS_PER_CHAIN = 4096 };
#else
enum { INSTRUCTIONS_PER_CHAIN = 64 };
#endif

struct allocation {
    struct thread thread;
    struct code_cache code;
    struct predecoder predecoder;
};

struct thread *hexagon_thread_create(const struct machine *machine, hexwave_error *error)
{
    struct allocation *all = pages_allocate(sizeof *all);
    if (!all || !cache_init(&all->code, ROOM_FOR_SUPERBLOCK)) {
        hexagon_thread_destroy(all ? &all->thread : NULL);
        fail_no_memory(error);
        return NULL;
    }
    all->thread.machine = *machine;
    all->thread.code = &all->code;
    all->thread.before_code_write = cache_note_write;
    all->code.predecoder = &all->predecoder;
    return &all->thread;
}

void hexagon_thread_destroy(struct thread *t)
{
    struct allocation *all = (struct allocation *)t;
    if (all)
        cache_free(&all->code);
    pages_free(all, sizeof *all);
}

void hexagon_thread_reset(struct thread *t) { memset(t, 0, offsetof(struct thread, machine)); }

static bool is_running(const struct thread *t) { return t->fault.kind == FAULT_NONE && !t->has_finished; }

static void begin(struct thread *t, hexwave_error *error)
{
    t->fault.kind = FAULT_NONE;
    t->has_finished = false;
    t->error = error;
    if (t->machine.host != HOST_scalar)
        cache_begin_run(t);
}

/* Runs at least `count` instructions unless the thread stops, and gives how many. */
static uint64_t advance(struct thread *t, uint64_t count)
{
    uint64_t start = instructions_executed(t), done = 0;
    while (done < count && is_running(t)) {
        grant_instructions(t, count - done < INSTRUCTIONS_PER_CHAIN ? count - done : INSTRUCTIONS_PER_CHAIN);
        if (t->machine.host == HOST_scalar)
            hexagon_step(t);
        else
            hexagon_run_chain(t);
        done = instructions_executed(t) - start;
    }
    return done;
}

bool hexagon_run(struct thread *t, struct limits *limits, hexwave_error *error)
{
    begin(t, error);
    bool is_within_limits = true;
    while (is_within_limits && is_running(t)) {
        uint64_t done = advance(t, limits_slice(limits));
        if (t->fault.kind == FAULT_NONE)
            is_within_limits = limits_charge(limits, done, error);
        else
            limits->instructions += done;
    }
    if (is_within_limits && t->has_finished)
        return true;
    hexagon_report(t, error);
    return false;
}

bool hexagon_run_launch(struct thread *t, struct run *run, struct given_registers given, hexwave_error *error)
{
    struct checker *check = run->findings ? hexagon_check_start(t, run, given) : NULL;
    if (run->findings && !check)
        return fail_no_memory(error);
    struct opcode_counter counter;
    if (run->opcode_counts)
        hexagon_count_opcodes(&counter, t, run->opcode_counts);
    bool finished = hexagon_run(t, &run->limits, error);
    if (run->opcode_counts)
        hexagon_detach_hooks(t, &counter.hooks);
    if (check)
        hexagon_check_finish(check);
    return finished;
}

hexwave_status hexagon_run_raw(struct thread *t, uint32_t max_instructions)
{
    hexwave_error unread;
    if (t->code->revision != t->machine.space->revision)
        hexagon_forget_code(t);
    begin(t, &unread);
    advance(t, max_instructions);
    if (is_running(t))
        return HEXWAVE_STOPPED;
    if (t->fault.kind == FAULT_FETCH && t->fault.address == t->pc)
        t->fault.kind = FAULT_NONE;
    return hexagon_fault_status(&t->fault);
}
