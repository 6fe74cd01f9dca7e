#include "emu/hexagon/trace/inspection.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/probe.h"
#include "emu/hexagon/opcodes/expand.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/trace/trace.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/array.h"
#include "emu/support/error.h"

#include <stdlib.h>

struct thread_inspection {
    struct hooks hooks;
    struct thread *t;
    struct inspection *inspection;
    routine_namer *routine_at;
    struct block_counter *counter; /* of the basic block being translated */
    bool is_out_of_memory;

    /* The step in progress. */
    uint32_t pc;
    uint64_t executed; /* before it */
    struct writer writer;
    bool is_traced;
    struct hexagon_snapshot before;
    struct store *stores;
    size_t store_count, store_capacity;
};

static void before_step(struct hooks *hooks)
{
    struct thread_inspection *state = (struct thread_inspection *)hooks;
    struct tracer *tracer = state->inspection->tracer;
    const struct thread *t = state->t;
    const char *routine = state->routine_at(t);
    state->pc = t->pc;
    state->executed = instructions_executed(t);
    state->writer = (struct writer){.pc = routine ? t->r[REG_LR] : t->pc, .lane = WHOLE_WAVE, .is_routine = routine};
    state->is_traced = tracer && tracer_begin(tracer, state->writer.who, t->pc, routine);
    state->store_count = 0;
    if (state->is_traced)
        hexagon_take_snapshot(t, &state->before);
}

static void end_traced_step(struct thread_inspection *state)
{
    struct tracer *tracer = state->inspection->tracer;
    state->is_traced = false;
    if (state->t->fault.kind == FAULT_NONE) {
        for (size_t i = 0; i < state->store_count; i++)
            tracer_add_store(tracer, state->stores[i]);
        hexagon_trace_registers(tracer, state->t, &state->before);
    }
    tracer_end(tracer);
    if (!tracer_follows(tracer, state->writer.who))
        hexagon_forget_code(state->t); /* the rest can run at full speed */
}

static void after_step(struct hooks *hooks)
{
    struct thread_inspection *state = (struct thread_inspection *)hooks;
    if (state->is_traced)
        end_traced_step(state);
    if (state->inspection->counters && instructions_executed(state->t) != state->executed)
        block_counters_single(state->inspection->counters, state->pc)->runs++;
}

/* What is written is read once the step is done. */
static void before_access(struct hooks *hooks, uint32_t address, uint32_t size, enum access access, const uint8_t *host)
{
    struct thread_inspection *state = (struct thread_inspection *)hooks;
    if (!(access & ACCESS_WRITE))
        return;
    watches_note(&state->inspection->watches, host, size, state->writer);
    struct store store = {"memory", address, size, host, WHOLE_WAVE};
    if (state->is_traced && !ARRAY_APPEND(state->stores, state->store_count, state->store_capacity, store))
        state->is_out_of_memory = true;
}

static bool needs_reference(struct hooks *hooks, const struct hex_packet *packet, const struct bundle *bundle)
{
    const struct inspection *inspection = ((struct thread_inspection *)hooks)->inspection;
    return (inspection->watches.count > 0 && bundle->effects & IR_WRITES_MEMORY) ||
           (inspection->tracer && tracer_covers(inspection->tracer, packet->address));
}

static void add_to_profile(struct hooks *hooks, struct ir_block *block, unsigned first, const struct hex_packet *packet,
                           bool is_leader)
{
    struct thread_inspection *state = (struct thread_inspection *)hooks;
    if (is_leader) {
        state->counter = block_counters_add(state->inspection->counters, packet->address, packet->address);
        hexagon_insert_counter(state->t, block, first, &state->counter->runs);
    }
    state->counter->end += packet->size;
}

struct thread_inspection *hexagon_inspection_start(struct thread *t, const struct run *run, routine_namer *routine_at,
                                                   hexwave_error *error)
{
    const hexwave_trace *trace = &run->launch->inspection->trace;
    if (trace->workgroup || trace->waves) {
        fail(error, HEXWAVE_BAD_INPUT, "Hexagon code has no workgroups or waves to narrow a trace to");
        return NULL;
    }
    if (trace->lanes > UINT32_MAX) {
        fail(error, HEXWAVE_BAD_INPUT, "cannot trace word %d: an HVX vector has at most 32",
             32 + __builtin_ctzll(trace->lanes >> 32));
        return NULL;
    }
    struct thread_inspection *state = aligned_alloc(_Alignof(struct thread_inspection), sizeof *state);
    if (!state) {
        fail_no_memory(error);
        return NULL;
    }
    struct hooks hooks = {
        .before_access = before_access,
        .before_step = before_step,
        .after_step = after_step,
        .needs_reference = needs_reference,
        .instrument = run->inspection->counters ? add_to_profile : NULL,
    };
    *state = (struct thread_inspection){hooks, t, run->inspection, routine_at};
    hexagon_attach_hooks(t, &state->hooks);
    return state;
}

bool hexagon_inspection_finish(struct thread_inspection *state)
{
    bool had_memory = !state->is_out_of_memory;
    hexagon_detach_hooks(state->t, &state->hooks);
    free(state->stores);
    free(state);
    return had_memory;
}
