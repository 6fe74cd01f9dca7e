#include "emu/hexagon/trace/inspector.h"

#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/system/builtins.h"
#include "emu/hexagon/system/run.h"
#include "emu/hexagon/trace/trace.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/array.h"
#include "emu/support/error.h"

#include <stdlib.h>

struct thread_inspector {
    struct inspection *inspection;
    struct writer writer; /* of the step in progress */
    bool is_showing, is_out_of_memory;
    struct store *stores; /* of a step that is shown */
    size_t store_count, store_capacity;
};

bool hexagon_inspector_attach(struct thread *t, const struct run *run, hexwave_error *error)
{
    const hexwave_trace *trace = &run->launch->inspection->trace;
    if (trace->workgroup || trace->waves)
        return fail(error, HEXWAVE_BAD_INPUT, "Hexagon code has no workgroups or waves to narrow a trace to");
    t->inspector = calloc(1, sizeof *t->inspector);
    if (!t->inspector)
        return fail_no_memory(error);
    t->inspector->inspection = run->inspection;
    hexagon_forget_code(t);
    return true;
}

bool hexagon_inspector_detach(struct thread *t)
{
    bool had_memory = !t->inspector->is_out_of_memory;
    free(t->inspector->stores);
    free(t->inspector);
    t->inspector = NULL;
    hexagon_forget_code(t);
    return had_memory;
}

/* NULL where `t->pc` is the guest's own code. */
static const char *routine_at_pc(const struct thread *t)
{
    uint32_t offset = t->pc - t->machine.builtin_base, index = offset / BUILTIN_BYTES;
    if (offset >= t->machine.builtin_size)
        return NULL;
    return index < hexagon_builtin_count() ? hexagon_builtin_name(index) : "an undefined symbol";
}

static void step_shown(struct thread *t, void (*step)(struct thread *t))
{
    struct thread_inspector *inspector = t->inspector;
    struct tracer *tracer = inspector->inspection->tracer;
    struct hexagon_snapshot before;
    hexagon_take_snapshot(t, &before);
    inspector->store_count = 0;
    inspector->is_showing = true;
    step(t);
    inspector->is_showing = false;
    if (t->fault.kind == FAULT_NONE) {
        for (size_t i = 0; i < inspector->store_count; i++)
            tracer_add_store(tracer, inspector->stores[i]);
        hexagon_trace_registers(tracer, t, &before);
    }
    tracer_end(tracer);
    if (!tracer_follows(tracer, inspector->writer.who))
        hexagon_forget_code(t); /* the rest can run at full speed */
}

void hexagon_inspect_step(struct thread *t, void (*step)(struct thread *t))
{
    struct inspection *inspection = t->inspector->inspection;
    const char *routine = routine_at_pc(t);
    uint32_t pc = t->pc;
    uint64_t executed = instructions_executed(t);
    struct writer writer = {.pc = routine ? t->r[REG_LR] : pc, .lane = WHOLE_WAVE, .is_routine = routine};
    t->inspector->writer = writer;
    if (inspection->tracer && tracer_begin(inspection->tracer, writer.who, pc, routine))
        step_shown(t, step);
    else
        step(t);
    if (inspection->counters && instructions_executed(t) != executed)
        block_counters_single(inspection->counters, pc)->runs++;
}

static void remember_store(struct thread_inspector *inspector, struct store store)
{
    inspector->is_out_of_memory |=
        !ARRAY_APPEND(inspector->stores, inspector->store_count, inspector->store_capacity, store);
}

void hexagon_inspect_store(struct thread *t, uint32_t address, uint32_t size, const uint8_t *host)
{
    struct thread_inspector *inspector = t->inspector;
    watches_note(&inspector->inspection->watches, host, size, inspector->writer);
    if (inspector->is_showing)
        remember_store(inspector, (struct store){"memory", address, size, host, WHOLE_WAVE});
}

bool hexagon_inspector_must_see(const struct thread *t, const struct hex_packet *packet, const struct lowered *lowered)
{
    const struct inspection *inspection = t->inspector->inspection;
    for (unsigned i = 0; inspection->watches.count > 0 && i < lowered->count; i++)
        if (step_writes_memory(&lowered->steps[i]))
            return true;
    return inspection->tracer && tracer_covers(inspection->tracer, packet->address);
}

struct block_counters *hexagon_inspector_counters(const struct thread *t) { return t->inspector->inspection->counters; }
