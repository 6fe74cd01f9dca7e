#include "emu/amdgpu/system/scheduler/executor.h"

#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/system/scheduler/rounds.h"
#include "emu/compiler/control.h"
#include "emu/runtime/trace/inspection.h"
#include "emu/support/error.h"

#include <stdlib.h>

enum {
    /* Waking other threads costs about as much as this many instructions, so a smaller launch runs on the caller's. */
    SOLO_INSTRUCTIONS = 1 << 14,
    /* Threads claim several batches at once, but few enough to finish together. */
    MAX_BATCHES_PER_CLAIM = 32,
    MIN_CLAIMS_PER_THREAD = 64,
};

struct executor {
    hexwave_device *device;
    struct amdgpu_tier *tier; /* made on first need */
    struct dispatcher dispatcher;
    bool is_busy;
    struct executor *next;    /* for a launch that starts while this one's is paused */
    uint16_t *turn_order;     /* the worker for each of the pool's jobs */
    struct worker *workers[]; /* one for each thread, made on first need */
};

struct executor *executor_create(hexwave_device *device, hexwave_error *error)
{
    struct executor *executor = calloc(1, sizeof *executor + device->threads * sizeof(struct worker *));
    uint16_t *turn_order = calloc(device->threads, sizeof *turn_order);
    if (!executor || !turn_order) {
        free(executor);
        free(turn_order);
        fail_no_memory(error);
        return NULL;
    }
    executor->device = device;
    executor->turn_order = turn_order;
    return executor;
}

void executor_destroy(struct executor *executor)
{
    if (!executor)
        return;
    for (unsigned i = 0; i < executor->device->threads; i++)
        worker_destroy(executor->workers[i]);
    amdgpu_tier_destroy(executor->tier);
    executor_destroy(executor->next);
    free(executor->turn_order);
    free(executor);
}

static void forget_own_code(struct executor *executor)
{
    for (unsigned i = 0; i < executor->device->threads; i++)
        if (executor->workers[i] && executor->workers[i]->thread.code)
            code_cache_clear(executor->workers[i]->thread.code);
    amdgpu_tier_forget_code(executor->tier);
}

void executor_forget_code(struct executor *executor)
{
    for (; executor; executor = executor->next)
        forget_own_code(executor);
}

/* With no compiler, what an earlier launch had compiled is dropped. */
static void choose_tier(struct executor *executor, struct compiler *compiler)
{
    if (compiler && !executor->tier) {
        executor->tier = amdgpu_tier_create(compiler, executor->device->host);
    } else if (!compiler && executor->tier) {
        forget_own_code(executor);
        amdgpu_tier_destroy(executor->tier);
        executor->tier = NULL;
    }
}

/* NULL if there is no memory for it. */
static struct worker *enlist(struct executor *executor, unsigned index)
{
    if (!executor->workers[index])
        executor->workers[index] = worker_create(executor->device->host);
    struct worker *worker = executor->workers[index];
    if (!worker || worker->dispatcher)
        return worker;
    if (!worker_begin(worker, &executor->dispatcher, index))
        return NULL;
    residency_join(worker);
    return worker;
}

/* A thread that gets no memory leaves its share to the first, which has some. */
static void work(void *context, unsigned job)
{
    struct executor *executor = context;
    struct worker *worker = enlist(executor, executor->turn_order[job]);
    if (worker)
        worker_run(worker, UINT64_MAX);
}

/* Only the pool's first job is sure to start, so the workers that hold waves come first, and then those that have yet
 * to begin. Returns how many there are in all, or 0 if the launch has ended. */
static unsigned order_workers(struct executor *executor)
{
    const struct dispatcher *dispatcher = &executor->dispatcher;
    unsigned count = 0;
    for (unsigned i = 0; i < dispatcher->threads && !atomic_load(&dispatcher->first_to_fail); i++)
        if (executor->workers[i] && executor->workers[i]->dispatcher && executor->workers[i]->progress.has_work)
            executor->turn_order[count++] = (uint16_t)i;
    for (unsigned i = 0; i < dispatcher->threads && count > 0; i++)
        if (!executor->workers[i] || !executor->workers[i]->dispatcher)
            executor->turn_order[count++] = (uint16_t)i;
    return count;
}

static void pause_launch(struct compiler *compiler, struct run *run)
{
    const double start = seconds_now();
    const struct paused_run paused = compiler_pause_run(compiler);
    run->packet->pause(run->packet->context);
    compiler_resume_run(compiler, paused);
    const double seconds = seconds_now() - start;
    run->paused_seconds += seconds;
    run->limits.deadline += seconds;
    atomic_store(&run->limits.is_pausing, false);
}

/* False if there is no memory. */
static bool run_to_end(struct executor *executor, struct run *run)
{
    for (unsigned jobs; (jobs = order_workers(executor));) {
        if (atomic_load(&run->limits.is_pausing)) {
            pause_launch(executor->device->compiler, run);
            if (executor->dispatcher.check && !check_resume(executor->dispatcher.check))
                return false;
        }
        pool_run(executor->device->pool, jobs, work, executor, &run->limits);
    }
    return true;
}

static bool count_clusters(const struct dispatch *dispatch, uint64_t *count)
{
    *count = 1;
    for (unsigned axis = 0; axis < 3; axis++)
        if (__builtin_mul_overflow(*count, dispatch->grid[axis] / (dispatch->cluster[0] ? dispatch->cluster[axis] : 1),
                                   count))
            return false;
    return *count <= INT64_MAX;
}

/* A descriptor may allocate far more, just to limit occupancy. */
static uint32_t vgprs_used(const struct dispatch *dispatch, const hexwave_kernel *kernel)
{
    enum { USUAL_VGPRS = 48 };
    uint32_t used = kernel && kernel->vgprs ? kernel->vgprs : USUAL_VGPRS;
    return used < dispatch->vgpr_count ? used : dispatch->vgpr_count;
}

static bool run_workers(struct executor *executor, const struct dispatch *dispatch, struct kernel_check *check,
                        struct run *run, hexwave_error *error)
{
    uint64_t clusters;
    if (!count_clusters(dispatch, &clusters))
        return fail(error, HEXWAVE_BAD_INPUT, "the grid has 2^63 workgroups or more");
    unsigned threads = clusters < executor->device->threads ? (unsigned)clusters : executor->device->threads;
    if (run->inspection && !inspector_check_launch(dispatch, run->launch, error))
        return false;
    if (check || (run->inspection && inspection_needs_one_thread(run->inspection)))
        threads = 1;
    const uint64_t room = resident_clusters_at_most(dispatch, clusters);
    threads = room && room < threads ? (unsigned)room : threads;
    uint64_t share = room ? room / threads : (clusters + threads - 1) / threads;
    struct plan plan = plan_launch(dispatch, vgprs_used(dispatch, run->kernel), share);
    uint64_t claim = room ? 1 : share / plan.clusters_per_batch / MIN_CLAIMS_PER_THREAD;
    claim = claim < 1 ? 1 : claim > MAX_BATCHES_PER_CLAIM ? MAX_BATCHES_PER_CLAIM : claim;
    claim = claim * plan_slots(&plan) > MAX_WAVES_PER_CLAIM ? MAX_WAVES_PER_CLAIM / plan_slots(&plan) : claim;
    choose_tier(executor, run->compiler);
    executor->dispatcher = (struct dispatcher){.dispatch = dispatch,
                                               .plan = plan,
                                               .limits = &run->limits,
                                               .inspection = run->inspection,
                                               .check = check,
                                               .tier = executor->tier,
                                               .compiled_instructions = &run->compiled_instructions,
                                               .threads = threads,
                                               .counts_opcodes = run->opcode_counts,
                                               .shares_memory = threads > 1 || !executor->device->private_memory,
                                               .cluster_count = clusters,
                                               .clusters_per_claim = claim * plan.clusters_per_batch};
    residency_plan(&executor->dispatcher.residency, &plan, executor->device->private_memory);
    if (room)
        residency_limit(&executor->dispatcher.residency, room / plan.clusters_per_batch - threads);

    struct worker *first = enlist(executor, 0);
    if (!first)
        return fail_no_memory(error);
    worker_run(first, threads > 1 ? SOLO_INSTRUCTIONS : UINT64_MAX);
    const bool has_memory = run_to_end(executor, run);

    for (unsigned i = 0; i < threads; i++)
        if (executor->workers[i] && executor->workers[i]->dispatcher)
            worker_end(executor->workers[i], run->opcode_counts);
    const struct worker *failed = atomic_load(&executor->dispatcher.first_to_fail);
    if (failed)
        *error = failed->thread.error;
    return !failed && (has_memory || fail_no_memory(error));
}

static bool run_on_idle(struct executor *executor, const struct dispatch *dispatch, struct run *run,
                        hexwave_error *error)
{
    for (; executor && executor->is_busy; executor = executor->next)
        if (!executor->next)
            executor->next = executor_create(executor->device, error);
    if (!executor)
        return false;
    executor->is_busy = true;
    bool finished = run_workers(executor, dispatch, NULL, run, error);
    executor->is_busy = false;
    return finished;
}

/* A check gets workers of its own, since their gangs point to its state. */
bool executor_run(struct executor *executor, const struct dispatch *dispatch, struct run *run, hexwave_error *error)
{
    if (!run->findings)
        return run_on_idle(executor, dispatch, run, error);
    struct kernel_check *check = check_create(dispatch, run->findings);
    if (!check)
        return fail_no_memory(error);
    struct executor *own = executor_create(executor->device, error);
    bool finished = own && run_workers(own, dispatch, check, run, error);
    executor_destroy(own);
    check_destroy(check);
    return finished;
}
