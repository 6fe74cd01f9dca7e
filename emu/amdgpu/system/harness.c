#include "emu/amdgpu/system/harness.h"

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/system/scheduler/initial_state.h"
#include "emu/amdgpu/system/scheduler/rounds.h"
#include "emu/support/error.h"
#include "isa/amdgpu/decode.h"

#include <stdlib.h>

enum { STALE_BYTE = 0x3d };

struct harness {
    struct space space;
    hexwave_module module;
    struct dispatch dispatch;
    atomic_bool never_interrupted;
    struct limits limits;
    struct dispatcher dispatcher;
    struct worker *worker;
    struct amdgpu_tier *tier; /* may be NULL */
    enum host host;
    _Atomic uint64_t compiled_instructions;
    uint32_t end_program;
    size_t code_size;
    uint8_t code[HARNESS_MAX_CODE_BYTES + sizeof(uint32_t)];
};

static uint32_t encode_end_program(const struct amdgpu_features *features)
{
    static const uint32_t since_gfx11 = 0xbfb00000, before = 0xbf810000;
    struct amdgpu_instruction instruction;
    return amdgpu_decode(features, (const uint8_t *)&before, sizeof before, &instruction) &&
                   instruction.operations->opcode == OP_S_ENDPGM
               ? before
               : since_gfx11;
}

static void zero_stale_vgprs(struct batch *batch)
{
    gang_zero_stale_vgprs(batch->gangs, batch->gangs->stale_slots & (slot_set)low_bits(batch->plan.gang_width));
}

static bool set_up(struct harness *harness, const struct harness_options *options, hexwave_error *error)
{
    const uint32_t workgroups = options->workgroup_count ? options->workgroup_count : 1;
    const struct amdgpu_features *features =
        options->wave64 ? features_with_lanes(options->target, 64) : features_of(options->target);
    harness->end_program = encode_end_program(features);
    harness->module = (hexwave_module){.target = options->target, .space = &harness->space, .guest = &amdgpu_guest};
    harness->dispatch = (struct dispatch){.module = &harness->module,
                                          .features = features,
                                          .entry = HARNESS_CODE_ADDRESS,
                                          .mode = ALU_KEEP_DENORMALS << MODE_DENORMALS32_SHIFT |
                                                  ALU_KEEP_DENORMALS << MODE_DENORMALS16_64_SHIFT,
                                          .vgpr_count = options->vgpr_count,
                                          .lds_bytes = options->lds_bytes,
                                          .scratch_bytes = options->scratch_bytes,
                                          .grid = {workgroups, 1, 1},
                                          .block = {options->wave_count * wave_size(features), 1, 1},
                                          .workitem_id_axes = 1,
                                          .keeps_registers = true};
    harness->dispatcher = (struct dispatcher){.dispatch = &harness->dispatch,
                                              .plan = plan_launch(&harness->dispatch, options->vgpr_count, 1),
                                              .limits = &harness->limits,
                                              .compiled_instructions = &harness->compiled_instructions};
    harness->host = options->host;
    harness->dispatcher.plan.clusters_per_batch = workgroups;
    harness->dispatcher.plan.gang_width = workgroups * options->wave_count * halves_of(features);
    harness->worker = worker_create(options->host);
    if (!harness->worker || !worker_begin(harness->worker, &harness->dispatcher, 0))
        return fail_no_memory(error);
    batch_start(&harness->worker->batches[0], 0, workgroups);
    zero_stale_vgprs(&harness->worker->batches[0]);
    memcpy(harness->code, &harness->end_program, sizeof harness->end_program);
    struct region code = {HARNESS_CODE_ADDRESS, sizeof harness->code, harness->code, ACCESS_READ | ACCESS_EXECUTE,
                          "the code"};
    return space_add(&harness->space, code, error);
}

struct harness *harness_create(const struct harness_options *options, hexwave_error *error)
{
    struct harness *harness = calloc(1, sizeof *harness);
    if (harness ? set_up(harness, options, error) : fail_no_memory(error))
        return harness;
    harness_destroy(harness);
    return NULL;
}

void harness_destroy(struct harness *harness)
{
    if (!harness)
        return;
    if (harness->worker)
        worker_end(harness->worker, NULL);
    worker_destroy(harness->worker);
    amdgpu_tier_destroy(harness->tier);
    space_free(&harness->space);
    free(harness);
}

struct wave *harness_wave(struct harness *harness, unsigned index)
{
    return &harness->worker->batches[0].gangs->waves[index * halves_of(harness->dispatch.features)];
}
struct space *harness_space(struct harness *harness) { return &harness->space; }

bool harness_use_compiler(struct harness *harness, struct compiler *compiler)
{
    harness->tier = amdgpu_tier_create(compiler, harness->host);
    return harness->tier;
}

uint64_t harness_instructions(const struct harness *harness) { return harness->limits.instructions; }
uint64_t harness_compiled_instructions(const struct harness *harness) { return harness->compiled_instructions; }

static void review(struct harness *harness, bool only_finds)
{
    struct worker *worker = harness->worker;
    struct limits none = {.interrupted = &harness->never_interrupted};
    if (harness->tier && amdgpu_tier_is_due(harness->tier, &worker->tier_view, worker->batches[0].gangs))
        amdgpu_tier_review(harness->tier, &worker->tier_view, worker->batches[0].gangs,
                           &(struct outlook){&none, .threads = 1, .only_finds = only_finds});
}

static void forget_code(struct harness *harness)
{
    if (harness->worker->thread.code)
        code_cache_clear(harness->worker->thread.code);
    amdgpu_tier_forget_code(harness->tier);
}

static void load_code(struct harness *harness, const void *code, size_t size)
{
    memset(harness->code, 0, harness->code_size + sizeof harness->end_program);
    memcpy(harness->code, code, size);
    memcpy(harness->code + size, &harness->end_program, sizeof harness->end_program);
    harness->code_size = size;
    forget_code(harness);
}

void harness_keep_registers(struct harness *harness, bool keeps)
{
    if (keeps != harness->dispatch.keeps_registers)
        forget_code(harness);
    harness->dispatch.keeps_registers = keeps;
}

void harness_make_zeros_stale(struct harness *harness, unsigned vgpr_count)
{
    static const vreg zeros;
    struct batch *batch = &harness->worker->batches[0];
    for (unsigned slot = 0; slot < batch->plan.gang_width; slot++)
        for (unsigned number = 0; number < vgpr_count; number++) {
            vreg *vgpr = &batch->gangs->waves[slot].vgprs[number];
            if (vgpr->u32[0] || memcmp(vgpr->u8, zeros.u8, sizeof zeros) != 0)
                continue;
            batch->gangs->stale_slots |= 1U << slot;
            memset(vgpr, STALE_BYTE, sizeof *vgpr);
            batch->gangs->stale_vgprs[number / VGPRS_PER_WORD][slot] |= UINT32_C(1) << number % VGPRS_PER_WORD;
        }
}

bool harness_run(struct harness *harness, const void *code, size_t size, uint64_t max_instructions,
                 hexwave_error *error)
{
    if (size > HARNESS_MAX_CODE_BYTES)
        return fail(error, HEXWAVE_BAD_INPUT, "more than %d bytes of code", HARNESS_MAX_CODE_BYTES);
    if (size != harness->code_size || memcmp(harness->code, code, size) != 0)
        load_code(harness, code, size);

    struct batch *batch = &harness->worker->batches[0];
    gang_reset_scheduling(batch->gangs, (slot_set)low_bits(batch->plan.gang_width));
    for (uint32_t i = 0; i < plan_workgroups(&batch->plan); i++)
        workgroup_reset_barriers(&batch->workgroups[i]);
    for (slot_set rest = batch->gangs->live; rest;) {
        struct wave *wave = &batch->gangs->waves[take_lowest(&rest)];
        wave->pc = HARNESS_CODE_ADDRESS;
        wave->joined_barrier = 0;
        wave->clock = 0;
    }
    harness->limits = (struct limits){.max_instructions = max_instructions, .interrupted = &harness->never_interrupted};
    harness->compiled_instructions = harness->worker->thread.instructions = harness->worker->thread.compiled = 0;
    atomic_store_explicit(&harness->dispatcher.first_to_fail, NULL, memory_order_relaxed);
    review(harness, true);
    worker_run(harness->worker, UINT64_MAX);
    review(harness, false);
    zero_stale_vgprs(batch);
    if (!atomic_load(&harness->dispatcher.first_to_fail))
        return true;
    *error = harness->worker->thread.error;
    return false;
}
