#include "emu/amdgpu/trace/inspector.h"

#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/reference/memory/place.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/system/worker.h"
#include "emu/amdgpu/trace/trace.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/error.h"

bool inspector_check_launch(const struct dispatch *dispatch, const hexwave_launch *launch, hexwave_error *error)
{
    const hexwave_trace *trace = &launch->inspection->trace;
    const uint32_t *id = trace->workgroup, *grid = dispatch->grid, *block = dispatch->block;
    if (id && (id[0] >= grid[0] || id[1] >= grid[1] || id[2] >= grid[2]))
        return fail(error, HEXWAVE_BAD_INPUT, "cannot trace workgroup (%u,%u,%u): the grid is %u,%u,%u", id[0], id[1],
                    id[2], grid[0], grid[1], grid[2]);
    unsigned last_wave = (block[0] * block[1] * block[2] - 1) / WAVE_LANES;
    uint32_t absent = trace->waves & ~(uint32_t)low_bits(last_wave + 1);
    return !absent || fail(error, HEXWAVE_BAD_INPUT, "cannot trace wave %d: a workgroup's last is wave %u",
                           __builtin_ctz(absent), last_wave);
}

static bool take_turn_while_tracing(struct gang *gang)
{
    const struct inspector *inspector = &gang->worker->inspector;
    for (slot_set rest = gang->live; rest;)
        if (tracer_follows(inspector->inspection->tracer, wave_id_of(&gang->waves[take_slot(&rest)])))
            return gang_take_reference_turn(gang);
    return inspector->take_untraced_turn(gang);
}

/* Code is predecoded differently under inspection, so none is kept from before or for later. */
static void forget_code(struct worker *worker)
{
    if (worker->code)
        code_cache_clear(worker->code);
}

void inspector_attach(struct worker *worker, struct inspection *inspection, unsigned thread)
{
    worker->inspector =
        (struct inspector){inspection, inspection->counters ? &inspection->counters[thread] : NULL, worker->take_turn};
    if (inspection->tracer)
        worker->take_turn = take_turn_while_tracing;
    forget_code(worker);
}

void inspector_detach(struct worker *worker)
{
    worker->inspector = (struct inspector){0};
    forget_code(worker);
}

/* In the reference */

bool inspector_execute(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct inspector *inspector = &wave->gang->worker->inspector;
    if (inspector->counters) {
        struct block_counter *counter = block_counters_single(inspector->counters, wave->pc);
        counter->runs++;
        counter->lanes += (uint64_t)__builtin_popcount(wave_exec(wave));
    }
    struct tracer *tracer = inspector->inspection->tracer;
    return tracer ? wave_execute_traced(wave, instruction, tracer) : wave_execute(wave, instruction);
}

void inspector_note_store(const struct wave *wave, struct place place, const void *bytes, uint64_t size)
{
    static const char *const memories[] = {[PLACE_GLOBAL] = "global", [PLACE_LDS] = "LDS", [PLACE_SCRATCH] = "scratch"};
    struct inspection *inspection = wave->gang->worker->inspector.inspection;
    int lane = place.lane == NO_LANE ? WHOLE_WAVE : place.lane;
    if (inspection->tracer)
        tracer_add_store(inspection->tracer, (struct store){memories[place.kind], place.address, size, bytes, lane});
    if (place.kind == PLACE_GLOBAL && inspection->watches.count > 0)
        watches_note(&inspection->watches, space_access(wave->gang->space, place.address, size, ACCESS_WRITE), size,
                     (struct writer){wave_id_of(wave), wave->pc, lane});
}

/* In the fast interpreter */

void inspector_count_block(const struct inspector *inspector, struct predecoder *predecoder, uint64_t start,
                           uint64_t end)
{
    predecoder_emit(predecoder, predecoder_host(predecoder)->count_run)->data =
        block_counters_add(inspector->counters, start, end);
}

static bool may_write_global_memory(const struct amdgpu_operation *operation)
{
    switch (memory_of(operation->opcode)->action) {
    case ACTION_STORE:
    case ACTION_ATOMIC:
    case ACTION_STORE_BLOCK:
    case ACTION_COPY_FROM_LDS:
    case ACTION_STORE_TEXEL:
    case ACTION_STORE_TENSOR: return operation->encoding != ENCODING_DS && operation->encoding != ENCODING_SCRATCH;
    default: return false;
    }
}

size_t inspector_unwatched_sites(const struct inspector *inspector, const struct site *sites, size_t count)
{
    for (size_t i = 0; inspector->inspection->watches.count > 0 && i < count; i++)
        if (may_write_global_memory(sites[i].instruction.operations))
            return i;
    return count;
}
