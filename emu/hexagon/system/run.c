#include "emu/hexagon/system/run.h"

#include "emu/hexagon/compile/tier.h"
#include "emu/hexagon/interpreter/interpreter.h"
#include "emu/hexagon/interpreter/predecoder.h"
#include "emu/hexagon/reference/step.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/fault_report.h"
#include "emu/hexagon/trace/count.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

#include <sys/param.h>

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
    if (all) {
        tier_destroy(all->code.tier);
        cache_free(&all->code);
    }
    pages_free(all, sizeof *all);
}

void hexagon_thread_reset(struct thread *t) { memset(t, 0, offsetof(struct thread, machine)); }

/* NULL if the run is all interpreted. */
static struct tier *begin(struct thread *t, struct compiler *compiler, uint64_t *opcode_counts, hexwave_error *error)
{
    t->fault.kind = FAULT_NONE;
    t->has_finished = false;
    t->error = error;
    if (t->machine.host == HOST_scalar)
        return NULL;
    cache_begin_run(t);
    return tier_begin_run(t, compiler, opcode_counts);
}

/* Runs at least `count` instructions unless the thread stops, and gives how many. */
static uint64_t advance(struct thread *t, struct tier *tier, bool by_reference, uint64_t count)
{
    uint64_t start = instructions_executed(t), done = 0;
    while (done < count && thread_is_running(t)) {
        grant_instructions(t, MIN(count - done, INSTRUCTIONS_PER_CHAIN));
        if (by_reference || t->machine.host == HOST_scalar)
            hexagon_step(t);
        else if (tier)
            tier_run_chain(tier, (uint32_t)(count - done));
        else
            hexagon_run_chain(t);
        done = instructions_executed(t) - start;
    }
    return done;
}

/* The reference runs the last instructions before a limit, so that every tier stops at the same packet. */
static uint64_t run_slice(struct thread *t, struct tier *tier, const struct limits *limits)
{
    const uint64_t slice = limits_slice(limits);
    const bool is_near_limit = slice <= 2 * MAX_OVERRUN;
    return advance(t, tier, is_near_limit, is_near_limit ? slice : slice - MAX_OVERRUN);
}

static bool run_to_end(struct thread *t, struct tier *tier, struct limits *limits, _Atomic uint64_t *compiled,
                       hexwave_error *error)
{
    bool is_within_limits = true;
    while (is_within_limits && thread_is_running(t)) {
        is_within_limits = !tier || tier_review(tier, limits, error);
        if (!is_within_limits)
            break;
        uint64_t done = run_slice(t, tier, limits);
        if (tier)
            *compiled += tier_take_compiled_instructions(tier);
        if (t->fault.kind == FAULT_NONE)
            is_within_limits = limits_charge(limits, done, error);
        else
            limits->instructions += done;
    }
    if (tier)
        tier_end_run(tier);
    if (is_within_limits && t->has_finished)
        return true;
    hexagon_report(t, error);
    return false;
}

bool hexagon_run(struct thread *t, struct limits *limits, hexwave_error *error)
{
    return run_to_end(t, begin(t, NULL, NULL, error), limits, NULL, error);
}

bool hexagon_run_launch(struct thread *t, struct run *run, struct given_registers given, hexwave_error *error)
{
    struct checker *check = run->findings ? hexagon_check_start(t, run, given) : NULL;
    if (run->findings && !check)
        return fail_no_memory(error);
    struct opcode_counter counter;
    if (run->opcode_counts)
        hexagon_count_opcodes(&counter, t, run->opcode_counts);
    struct tier *tier = begin(t, run->compiler, run->opcode_counts, error);
    bool finished = run_to_end(t, tier, &run->limits, &run->compiled_instructions, error);
    if (run->opcode_counts)
        hexagon_detach_hooks(t, &counter.hooks);
    if (check)
        hexagon_check_finish(check);
    return finished;
}

hexwave_status hexagon_run_raw_with(struct thread *t, uint32_t max_instructions, struct compiler *compiler,
                                    uint64_t *compiled)
{
    hexwave_error unread;
    if (t->code->revision != t->machine.space->revision)
        hexagon_forget_code(t);
    struct tier *tier = begin(t, compiler, NULL, &unread);
    if (tier)
        tier_review(tier, &(struct limits){0}, &unread);
    advance(t, tier, false, max_instructions);
    if (tier)
        *compiled += tier_take_compiled_instructions(tier);
    if (thread_is_running(t))
        return HEXWAVE_STOPPED;
    if (t->fault.kind == FAULT_FETCH && t->fault.address == t->pc)
        t->fault.kind = FAULT_NONE;
    return hexagon_fault_status(&t->fault);
}

hexwave_status hexagon_run_raw(struct thread *t, uint32_t max_instructions)
{
    return hexagon_run_raw_with(t, max_instructions, NULL, NULL);
}
