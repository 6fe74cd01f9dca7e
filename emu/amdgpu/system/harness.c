#include "emu/amdgpu/system/harness.h"

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/system/scheduler/initial_state.h"
#include "emu/amdgpu/system/scheduler/rounds.h"
#include "emu/support/error.h"

#include <stdlib.h>

static const uint32_t end_program = 0xbfb00000; /* s_endpgm, on every target */

struct rig {
    struct space space;
    hexwave_module module;
    struct dispatch dispatch;
    atomic_bool never_interrupted;
    struct limits limits;
    struct dispatcher dispatcher;
    struct worker *worker;
    size_t code_size;
    uint8_t code[RIG_MAX_CODE_BYTES + sizeof end_program];
};

static bool set_up(struct rig *rig, const struct rig_options *options, hexwave_error *error)
{
    const uint32_t workgroups = options->workgroup_count ? options->workgroup_count : 1;
    rig->module = (hexwave_module){.target = options->target, .space = &rig->space, .guest = &amdgpu_guest};
    rig->dispatch = (struct dispatch){.module = &rig->module,
                                      .entry = RIG_CODE_ADDRESS,
                                      .mode = ALU_KEEP_DENORMALS << MODE_DENORMALS32_SHIFT |
                                              ALU_KEEP_DENORMALS << MODE_DENORMALS16_64_SHIFT,
                                      .vgpr_count = options->vgpr_count,
                                      .lds_bytes = options->lds_bytes,
                                      .scratch_bytes = options->scratch_bytes,
                                      .grid = {workgroups, 1, 1},
                                      .block = {options->wave_count * WAVE_LANES, 1, 1},
                                      .workitem_id_axes = 1,
                                      .keeps_registers = true};
    rig->dispatcher = (struct dispatcher){.dispatch = &rig->dispatch,
                                          .plan = plan_launch(&rig->dispatch, options->vgpr_count, 1),
                                          .limits = &rig->limits};
    rig->dispatcher.plan.units_per_batch = workgroups;
    rig->dispatcher.plan.gang_width = workgroups * options->wave_count;
    rig->worker = worker_create(options->host);
    if (!rig->worker || !worker_begin(rig->worker, &rig->dispatcher, 0))
        return fail_no_memory(error);
    batch_start(&rig->worker->batches[0], 0, workgroups);
    memcpy(rig->code, &end_program, sizeof end_program);
    struct region code = {RIG_CODE_ADDRESS, sizeof rig->code, rig->code, ACCESS_READ | ACCESS_EXECUTE, "the code"};
    return space_add(&rig->space, code, error);
}

struct rig *rig_create(const struct rig_options *options, hexwave_error *error)
{
    struct rig *rig = calloc(1, sizeof *rig);
    if (rig ? set_up(rig, options, error) : fail_no_memory(error))
        return rig;
    rig_destroy(rig);
    return NULL;
}

void rig_destroy(struct rig *rig)
{
    if (!rig)
        return;
    if (rig->worker)
        worker_end(rig->worker, NULL);
    worker_destroy(rig->worker);
    space_free(&rig->space);
    free(rig);
}

struct wave *rig_wave(struct rig *rig, unsigned index) { return &rig->worker->batches[0].gangs->waves[index]; }
struct space *rig_space(struct rig *rig) { return &rig->space; }

static void load_code(struct rig *rig, const void *code, size_t size)
{
    memset(rig->code, 0, rig->code_size + sizeof end_program);
    memcpy(rig->code, code, size);
    memcpy(rig->code + size, &end_program, sizeof end_program);
    rig->code_size = size;
    if (rig->worker->thread.code)
        code_cache_clear(rig->worker->thread.code);
}

void rig_keep_registers(struct rig *rig, bool keeps)
{
    if (keeps != rig->dispatch.keeps_registers && rig->worker->thread.code)
        code_cache_clear(rig->worker->thread.code);
    rig->dispatch.keeps_registers = keeps;
}

bool rig_run(struct rig *rig, const void *code, size_t size, uint64_t max_instructions, hexwave_error *error)
{
    if (size > RIG_MAX_CODE_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "more than %d bytes of code", RIG_MAX_CODE_BYTES);
    if (size != rig->code_size || memcmp(rig->code, code, size) != 0)
        load_code(rig, code, size);

    struct batch *batch = &rig->worker->batches[0];
    gang_reset_scheduling(batch->gangs, (slot_set)low_bits(batch->plan.gang_width));
    for (uint32_t i = 0; i < plan_workgroups(&batch->plan); i++)
        workgroup_reset_barriers(&batch->workgroups[i]);
    for (slot_set rest = batch->gangs->live; rest;) {
        struct wave *wave = &batch->gangs->waves[take_slot(&rest)];
        wave->pc = RIG_CODE_ADDRESS;
        wave->joined_barrier = 0;
        wave->clock = 0;
    }
    rig->limits = (struct limits){.max_instructions = max_instructions, .interrupted = &rig->never_interrupted};
    rig->worker->thread.instructions = 0;
    atomic_store_explicit(&rig->dispatcher.first_to_fail, NULL, memory_order_relaxed);
    worker_run(rig->worker, UINT64_MAX);
    if (!atomic_load(&rig->dispatcher.first_to_fail))
        return true;
    *error = rig->worker->thread.error;
    return false;
}
