#include "emu/amdgpu/trace/inspector.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/reference/memory/place.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/trace/trace.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/error.h"

bool inspector_check_launch(const struct dispatch *dispatch, const hexwave_launch *launch, hexwave_error *error)
{
    const hexwave_trace *trace = &launch->inspection->trace;
    const uint32_t *id = trace->workgroup, *grid = dispatch->grid;
    if (id && (id[0] >= grid[0] || id[1] >= grid[1] || id[2] >= grid[2]))
        return fail(error, HEXWAVE_BAD_INPUT, "cannot trace workgroup (%u,%u,%u): the grid is %u,%u,%u", id[0], id[1],
                    id[2], grid[0], grid[1], grid[2]);
    const unsigned last_lane = wave_size(dispatch->features) - 1;
    const uint64_t absent_lanes = trace->lanes & ~low_bits(last_lane + 1);
    if (absent_lanes)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot trace lane %d: a wave's last is lane %u",
                    __builtin_ctzll(absent_lanes), last_lane);
    unsigned last_wave = dispatch_waves_per_workgroup(dispatch) - 1;
    uint32_t absent = trace->waves & ~(uint32_t)low_bits(last_wave + 1);
    return !absent || fail(error, HEXWAVE_BAD_INPUT, "cannot trace wave %d: a workgroup's last is wave %u",
                           __builtin_ctz(absent), last_wave);
}

bool inspector_follows(const struct gang *gang)
{
    const struct tracer *tracer = gang->thread->inspector->inspection->tracer;
    for (slot_set rest = tracer ? gang->live : 0; rest;)
        if (tracer_follows(tracer, wave_id_of(&gang->waves[take_lowest(&rest)])))
            return true;
    return false;
}

static bool execute(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct inspector *inspector = wave->gang->thread->inspector;
    if (inspector->counters) {
        struct block_counter *counter = block_counters_single(inspector->counters, wave->pc);
        counter->runs++;
        counter->lanes += (uint64_t)__builtin_popcountll(wave_whole_exec(wave));
    }
    struct tracer *tracer = inspector->inspection->tracer;
    return tracer ? wave_execute_traced(wave, instruction, tracer) : wave_execute(wave, instruction);
}

static void note_store(const struct wave *wave, struct place place, const void *bytes, uint64_t size)
{
    static const char *const memories[] = {[PLACE_GLOBAL] = "global", [PLACE_LDS] = "LDS", [PLACE_SCRATCH] = "scratch"};
    struct inspection *inspection = wave->gang->thread->inspector->inspection;
    int lane = place.lane == NO_LANE ? WHOLE_WAVE : (int)wave_lane_number(wave, (unsigned)place.lane);
    if (inspection->tracer)
        tracer_add_store(inspection->tracer, (struct store){memories[place.kind], place.address, size, bytes, lane});
    if (place.kind == PLACE_GLOBAL && inspection->watches.count > 0)
        watches_note(&inspection->watches, space_access(wave->gang->space, place.address, size, ACCESS_WRITE), size,
                     (struct writer){wave_id_of(wave), wave->pc, lane});
}

void inspector_attach(struct host_thread *thread, unsigned number, const struct dispatch *dispatch,
                      struct inspection *inspection, struct interpreter_hooks *hooks)
{
    thread->inspector->inspection = inspection;
    thread->inspector->counters = hooks->counters = inspection->counters ? &inspection->counters[number] : NULL;
    if (hooks->counters)
        hooks->counters->wave_size = wave_size(dispatch->features);
    thread->hooks.execute = execute;
    thread->hooks.on_write = note_store;
    hooks->needs_reference = inspection->watches.count > 0 ? may_write_global_memory : NULL;
}
