#include "emu/amdgpu/system/scheduler/worker.h"

#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/system/scheduler/initial_state.h"
#include "emu/support/pages.h"
#include "isa/amdgpu/opcodes.h"

#include <stdlib.h>

struct worker *worker_create(enum host host)
{
    struct worker *worker = pages_allocate(sizeof *worker);
    if (!worker)
        return NULL;
    if (host == HOST_scalar)
        worker->thread.decoded = &worker->decoded;
    else
        worker->thread.code = code_cache_create(host);
    if (worker->thread.decoded || worker->thread.code)
        return worker;
    worker_destroy(worker);
    return NULL;
}

void worker_destroy(struct worker *worker)
{
    if (!worker)
        return;
    batch_free(&worker->batches[0]);
    code_cache_destroy(worker->thread.code);
    amdgpu_tier_view_free(&worker->tier_view);
    pages_free(worker, sizeof *worker);
}

/* Code is predecoded differently under hooks, so none is kept from before or for later. */
static void set_interpreter_hooks(struct code_cache *cache, struct interpreter_hooks hooks)
{
    if (!cache)
        return;
    code_cache_clear(cache);
    cache->hooks = hooks;
}

static bool has_hooks(const struct dispatcher *dispatcher) { return dispatcher->check || dispatcher->inspection; }

static void attach(struct worker *worker, unsigned number)
{
    struct interpreter_hooks hooks = {0};
    if (worker->dispatcher->check)
        check_attach(&worker->thread.hooks, &hooks);
    if (worker->dispatcher->inspection) {
        worker->thread.inspector = &worker->inspector;
        inspector_attach(&worker->thread, number, worker->dispatcher->dispatch, worker->dispatcher->inspection, &hooks);
    }
    set_interpreter_hooks(worker->thread.code, hooks);
}

static void detach(struct worker *worker)
{
    worker->thread.inspector = NULL;
    worker->thread.hooks = (struct reference_hooks){0};
    set_interpreter_hooks(worker->thread.code, (struct interpreter_hooks){0});
}

bool worker_begin(struct worker *worker, struct dispatcher *dispatcher, unsigned number)
{
    struct host_thread *thread = &worker->thread;
    thread->instructions = thread->compiled = worker->next_cluster = worker->end_cluster = 0;
    worker->batch_count = 1;
    worker->napper = (struct napper){0};
    worker->host_waiter = (struct host_waiter){0};
    if (!batch_prepare(&worker->batches[0], &dispatcher->plan, dispatcher->dispatch, thread, dispatcher->shares_memory))
        return false;
    thread->opcode_counts = dispatcher->counts_opcodes ? calloc(AMDGPU_OPCODE_COUNT, sizeof(uint64_t)) : NULL;
    if (dispatcher->counts_opcodes && !thread->opcode_counts)
        return false;
    if (thread->code)
        code_cache_count_into(thread->code, thread->opcode_counts);
    worker->dispatcher = dispatcher;
    if (has_hooks(dispatcher))
        attach(worker, number);
    return true;
}

void worker_end(struct worker *worker, uint64_t *opcode_counts)
{
    if (worker->thread.code)
        code_cache_count_into(worker->thread.code, NULL);
    for (uint32_t opcode = 0; opcode_counts && opcode < AMDGPU_OPCODE_COUNT; opcode++)
        opcode_counts[opcode] += worker->thread.opcode_counts[opcode];
    free(worker->thread.opcode_counts);
    worker->thread.opcode_counts = NULL;
    while (worker->batch_count > 1)
        batch_free(&worker->batches[--worker->batch_count]);
    if (has_hooks(worker->dispatcher))
        detach(worker);
    worker->dispatcher = NULL;
}

bool worker_start_next(struct worker *worker, struct batch *batch)
{
    struct dispatcher *dispatcher = worker->dispatcher;
    if (worker->next_cluster == worker->end_cluster) {
        if (atomic_load_explicit(&dispatcher->next_cluster, memory_order_relaxed) >= dispatcher->cluster_count)
            return false;
        const uint64_t claim =
            worker->batch_count > 1 ? dispatcher->plan.clusters_per_batch : dispatcher->clusters_per_claim;
        uint64_t first = atomic_fetch_add_explicit(&dispatcher->next_cluster, claim, memory_order_relaxed);
        if (first >= dispatcher->cluster_count)
            return false;
        worker->next_cluster = first;
        worker->end_cluster = dispatcher->cluster_count - first < claim ? dispatcher->cluster_count : first + claim;
    }
    uint64_t left = worker->end_cluster - worker->next_cluster;
    uint32_t count = left < dispatcher->plan.clusters_per_batch ? (uint32_t)left : dispatcher->plan.clusters_per_batch;
    batch_start(batch, worker->next_cluster, count);
    worker->next_cluster += count;
    return !dispatcher->check || check_start(dispatcher->check, batch->gangs, batch->gang_count, batch->workgroups,
                                             plan_workgroups(&batch->plan));
}

const struct gang *first_runnable_gang(const struct worker *worker)
{
    for (const struct batch *batch = worker->batches; batch < worker->batches + worker->batch_count; batch++)
        for (const struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++)
            if (gang_runnable(gang))
                return gang;
    return NULL;
}

void gang_add_place(const struct gang *gang)
{
    const struct wave *wave = &gang->waves[__builtin_ctz(gang_runnable(gang) ? gang_runnable(gang) : gang->live)];
    wave_add_place(wave, wave->pc, NO_LANE);
}

bool worker_charge(struct worker *worker, const struct gang *gang)
{
    uint64_t instructions = worker->thread.instructions;
    if (worker->thread.compiled)
        *worker->dispatcher->compiled_instructions += worker->thread.compiled;
    worker->thread.instructions = worker->thread.compiled = 0;
    if (limits_charge(worker->dispatcher->limits, instructions, &worker->thread.error))
        return true;
    if (gang && gang->live)
        gang_add_place(gang);
    return false;
}
