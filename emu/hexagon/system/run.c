#include "emu/hexagon/system/run.h"

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/interpreter/interpreter.h"
#include "emu/hexagon/interpreter/stretch.h"
#include "emu/hexagon/opcodes/scalar/rows.h"
#include "emu/hexagon/reference/step.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/fault_report.h"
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
    struct trace_builder builder;
};

struct thread *hexagon_thread_create(const struct machine *machine, hexwave_error *error)
{
    struct allocation *all = pages_allocate(sizeof *all);
    if (!all) {
        fail_no_memory(error);
        return NULL;
    }
    all->thread.machine = *machine;
    all->thread.code = &all->code;
    all->code.builder = &all->builder;
    return &all->thread;
}

void hexagon_thread_destroy(struct thread *t) { pages_free(t, sizeof(struct allocation)); }

void hexagon_thread_reset(struct thread *t) { memset(t, 0, offsetof(struct thread, machine)); }

void hexagon_forget_code(struct thread *t) { t->code->is_stale = true; }

static bool is_running(const struct thread *t) { return t->fault.kind == FAULT_NONE && !t->has_finished; }

static void begin(struct thread *t, uint64_t *opcode_counts, hexwave_error *error)
{
    t->fault.kind = FAULT_NONE;
    t->has_finished = false;
    t->opcode_counts = opcode_counts;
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

bool hexagon_run(struct thread *t, struct limits *limits, uint64_t *opcode_counts, hexwave_error *error)
{
    begin(t, opcode_counts, error);
    bool is_within_limits = true;
    while (is_within_limits && is_running(t)) {
        uint64_t done = advance(t, limits_slice(limits));
        if (t->fault.kind == FAULT_NONE)
            is_within_limits = limits_charge(limits, done, error);
        else
            limits->instructions += done;
    }
    cache_collect_counts(t);
    t->opcode_counts = NULL;
    if (is_within_limits && t->has_finished)
        return true;
    hexagon_report(t, error);
    return false;
}

hexwave_status hexagon_run_raw(struct thread *t, uint32_t max_instructions)
{
    hexwave_error unread;
    if (t->code->revision != t->machine.space->revision)
        hexagon_forget_code(t);
    begin(t, NULL, &unread);
    advance(t, max_instructions);
    if (is_running(t))
        return HEXWAVE_STOPPED;
    if (t->fault.kind == FAULT_FETCH && t->fault.address == t->pc)
        t->fault.kind = FAULT_NONE;
    return hexagon_fault_status(&t->fault);
}

bool hexagon_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description)
{
    const struct hex_opcode_info *info = &hex_opcodes[opcode];
    if (info->since > target->version)
        return false;
    bool is_vector = info->flags & HEX_HVX, has_row = hexagon_opcode_rows[opcode].is_bound;
    struct binding binding = {.flags = BINDING_VECTORISED};
    if (is_vector && !has_row)
        binding =
            hvx_binding(&(struct machine){.target = target, .host = HOST_scalar, .vector_bytes = VREG_BYTES}, opcode);
    *description = (hexwave_opcode){
        .name = hex_opcode_name(opcode),
        .vector = is_vector,
        .executed = has_row || binding.run,
        .vectorised = is_vector && binding.flags & BINDING_VECTORISED,
        .exact = !(binding.flags & BINDING_APPROXIMATE),
        .out_of_scope = info->extension == HEX_NEEDS_SUPERVISOR || info->extension == HEX_NEEDS_GUEST_MODE ||
                        info->extension == HEX_NEEDS_Z_BUFFER,
    };
    return true;
}
