#include "emu/amdgpu/system/scheduler/residency.h"

#include "emu/amdgpu/system/scheduler/spin.h"
#include "emu/amdgpu/system/scheduler/worker.h"
#include "emu/support/error.h"

#include <inttypes.h>
#include <sys/param.h>
#include <time.h>

enum {
    /* Each is at least twice what the largest device holds. */
    MAX_RESIDENT_WAVES = 1 << 15,
    MAX_RESIDENT_BYTES = 1 << 30,

    /* A batch that polls this often may be waiting for one that has not started, so its worker lets in another. */
    POLLS_BEFORE_ADMISSION = 1 << 14,
    /* That stops at so much memory, until every worker has polled this often with no workgroup started or ended. */
    FIRST_ALLOWANCE_BYTES = 16 << 20,
    POLLS_BEFORE_GROWTH = 1 << 18,
    /* Either needs all the workers to poll, or one to poll this often, since the others may wait by plain loads. */
    POLLS_BEFORE_ACTING_ALONE = 1 << 22,

    /* A probe is slow, so each that fails makes the next four times as rare, and twice as long. */
    POLL_EFFORT = 64,
    EFFORT_BEFORE_PROBE = 1 << 26,
    PROBE_INSTRUCTIONS = 1 << 11,
    MAX_FAILED_PROBES = 16,

    NAP_NANOSECONDS = 1000000,
    VOTE_BITS = 16,
};

void residency_plan(struct residency *residency, const struct plan *plan, bool has_private_memory)
{
    const uint64_t fitting = MIN(MAX_RESIDENT_WAVES / plan_slots(plan), MAX_RESIDENT_BYTES / plan_memory(plan));
    *residency = (struct residency){.max_extra_batches = (uint32_t)MIN(fitting, MAX_BATCHES - 1),
                                    .batches_each = (uint32_t)(FIRST_ALLOWANCE_BYTES / plan_memory(plan)) + 1,
                                    .has_private_memory = has_private_memory};
}

void residency_limit(struct residency *residency, uint64_t extra_batches)
{
    residency->max_extra_batches = (uint32_t)MIN(residency->max_extra_batches, extra_batches);
}

uint64_t resident_clusters_at_most(const struct dispatch *dispatch, uint64_t clusters)
{
    const uint32_t waves = dispatch_waves_per_workgroup(dispatch) * MAX(volume(dispatch->cluster), 1);
    const uint64_t fitting = MAX(dispatch->max_resident_waves / waves, 1);
    return dispatch->max_resident_waves && fitting < clusters ? fitting : 0;
}

/* Each worker's first claim comes on top. */
uint64_t resident_waves_at_most(const struct dispatch *dispatch)
{
    const uint64_t most = MAX_RESIDENT_WAVES + (uint64_t)dispatch->module->device->threads * MAX_WAVES_PER_CLAIM;
    uint64_t waves = dispatch_waves_per_workgroup(dispatch);
    for (unsigned axis = 0; axis < 3; axis++)
        waves = MIN(waves * dispatch->grid[axis], most);
    return waves;
}

void residency_join(struct worker *worker)
{
    worker->progress =
        (struct progress){.stalls = atomic_load(&worker->dispatcher->residency.stalls), .has_work = true};
    atomic_fetch_add(&worker->dispatcher->residency.workers, 1);
}

void residency_leave(struct worker *worker)
{
    if (!worker->progress.has_work)
        return;
    worker->progress.has_work = false;
    host_waits_leave(worker);
    atomic_fetch_add(&worker->dispatcher->residency.epoch, 1);
    atomic_fetch_sub(&worker->dispatcher->residency.workers, 1);
}

/* `votes` holds the highest key that a worker has voted for, above the count of those that have. A key is not zero.
 * Returns whether all have voted for this one. */
static bool vote(const struct residency *residency, _Atomic uint64_t *votes, uint64_t *own_key, uint64_t key)
{
    uint64_t before = atomic_load(votes), after;
    do {
        if (before >> VOTE_BITS > key)
            return false;
        after = before >> VOTE_BITS == key ? before + (*own_key != key) : key << VOTE_BITS | 1;
    } while (!atomic_compare_exchange_weak(votes, &before, after));
    *own_key = key;
    return (after & low_bits(VOTE_BITS)) >= atomic_load(&residency->workers);
}

/* Admission */

static uint64_t unclaimed_clusters(const struct dispatcher *dispatcher)
{
    const uint64_t next = atomic_load(&dispatcher->next_cluster);
    return next < dispatcher->cluster_count ? dispatcher->cluster_count - next : 0;
}

/* What a worker has claimed is always let in, since a device starts its workgroups in order too. It is no error if
 * there is no room: the waves may not be waiting at all. */
static bool admit_batch(struct worker *worker)
{
    struct residency *residency = &worker->dispatcher->residency;
    const bool has_room = worker->batch_count < atomic_load(&residency->batches_each) &&
                          atomic_load(&residency->extra_batches) < residency->max_extra_batches;
    if (worker->batch_count == MAX_BATCHES ||
        !(worker->next_cluster < worker->end_cluster || (has_room && unclaimed_clusters(worker->dispatcher))))
        return false;
    const struct dispatcher *dispatcher = worker->dispatcher;
    struct batch *batch = &worker->batches[worker->batch_count++];
    if (batch_prepare(batch, &dispatcher->plan, dispatcher->dispatch, &worker->thread, dispatcher->shares_memory) &&
        worker_start_next(worker, batch)) {
        atomic_fetch_add(&residency->extra_batches, 1);
        return true;
    }
    batch_free(batch);
    worker->batch_count--;
    return false;
}

static bool admit_batches(struct worker *worker)
{
    const uint32_t before = worker->batch_count;
    while (admit_batch(worker))
        continue;
    return worker->batch_count > before;
}

/* A worker that waits for another's workgroups gains nothing from more of its own, so the allowance grows only if all
 * wait. Returns whether it has started any. */
static bool make_room(struct worker *worker)
{
    struct residency *residency = &worker->dispatcher->residency;
    if (admit_batches(worker))
        return true;
    if (!vote(residency, &residency->waiting_votes, &worker->progress.waiting_key,
              atomic_load(&worker->dispatcher->next_cluster)))
        return false;
    if (atomic_load(&residency->batches_each) < 2 * worker->batch_count)
        atomic_store(&residency->batches_each, 2 * worker->batch_count);
    return admit_batches(worker);
}

/* While another worker is busy, or off its core, that is likely what the waves wait for. More batches would then only
 * join the queue, and each step of the queue costs a round of them all. A worker may have lost its core just after it
 * voted, so one vote is not enough. */
static bool is_stalled(const struct worker *worker)
{
    const struct residency *residency = &worker->dispatcher->residency;
    return atomic_load(&residency->workers) <= 1 || atomic_load(&residency->stalls) - worker->progress.stalls > 1;
}

static void note_long_wait(struct worker *worker)
{
    struct residency *residency = &worker->dispatcher->residency;
    uint64_t ballot = atomic_load(&residency->ballot);
    if (vote(residency, &residency->polling_votes, &worker->progress.polling_key, ballot + 1) &&
        atomic_compare_exchange_strong(&residency->ballot, &ballot, ballot + 1))
        atomic_fetch_add(&residency->stalls, 1);
}

static void note_end(struct worker *worker)
{
    struct residency *residency = &worker->dispatcher->residency;
    struct progress *progress = &worker->progress;
    host_waits_leave(worker);
    if (progress->polling_key)
        atomic_fetch_add(&residency->ballot, 1);
    progress->polls = progress->effort = progress->polling_key = 0;
    progress->stalls = atomic_load(&residency->stalls);
}

void residency_note_round(struct worker *worker, struct batch *batch, uint64_t instructions, uint64_t polls)
{
    struct progress *progress = &worker->progress;
    if (!batch_is_live(batch)) {
        note_end(worker);
        return;
    }
    host_waits_note_round(worker, instructions, polls);
    progress->polls += polls;
    progress->effort += instructions + polls * POLL_EFFORT;
    batch->polls += polls;
    if (batch->polls <= POLLS_BEFORE_ADMISSION)
        return;
    batch->polls = 0;
    if (progress->polls > POLLS_BEFORE_ADMISSION)
        note_long_wait(worker);
    if (is_stalled(worker))
        admit_batch(worker);
}

/* Deadlock */

/* The newest batch is the likeliest to be at work. */
static enum spin_verdict probe_batches(struct worker *worker)
{
    const int64_t budget = (int64_t)PROBE_INSTRUCTIONS << worker->progress.failed_probes;
    enum spin_verdict verdict = SPIN_PROVEN;
    for (uint32_t i = worker->batch_count; i-- > 0 && verdict == SPIN_PROVEN;)
        if (batch_is_live(&worker->batches[i]))
            verdict = probe_for_spin(&worker->batches[i], budget);
    return verdict;
}

/* The host, or another launch, may yet change memory that is not private; and a timeout, or an interrupt, may be what
 * the caller is waiting for. */
static bool is_hopeless(const struct dispatcher *dispatcher, double seconds)
{
    if (dispatcher->residency.has_private_memory)
        return unclaimed_clusters(dispatcher) || seconds >= PATIENCE_SECONDS;
    return (unclaimed_clusters(dispatcher) || dispatcher->limits->timeout <= 0) && seconds >= PATIENCE_SECONDS;
}

static bool fail_spinning(struct worker *worker)
{
    const struct dispatcher *dispatcher = worker->dispatcher;
    fail(&worker->thread.error, HEXWAVE_TRAPPED, "deadlock: every running wave goes round a loop that changes nothing");
    gang_add_place(first_runnable_gang(worker));
    if (unclaimed_clusters(dispatcher))
        error_add(&worker->thread.error,
                  "\n  %" PRIu64
                  " workgroups cannot start until others end; if the waves wait for those, make the grid "
                  "small enough to be resident at once, as a device needs too",
                  unclaimed_clusters(dispatcher) * dispatcher->plan.workgroups_per_cluster);
    else if (!dispatcher->residency.has_private_memory)
        error_add(&worker->thread.error,
                  "\n  if they wait for the host or another launch, give a timeout, to wait longer than %d s",
                  PATIENCE_SECONDS);
    return false;
}

/* A worker whose waves spin runs nothing but probes, so it changes no memory between its votes. Once all have voted in
 * one epoch, nothing in the launch can set a wave free. */
static bool wait_while_spinning(struct worker *worker)
{
    struct dispatcher *dispatcher = worker->dispatcher;
    struct residency *residency = &dispatcher->residency;
    struct progress *progress = &worker->progress;
    double since = seconds_now();
    atomic_fetch_add(&residency->epoch, 1);
    for (bool is_first = true; !must_return(dispatcher); is_first = false) {
        const uint64_t epoch = atomic_load(&residency->epoch);
        const enum spin_verdict verdict = probe_batches(worker);
        if (verdict != SPIN_PROVEN) {
            progress->failed_probes += is_first && progress->failed_probes < MAX_FAILED_PROBES;
            return verdict != SPIN_FAILED;
        }
        note_long_wait(worker);
        if (make_room(worker))
            return true;
        if (dispatcher->limits->max_instructions && !unclaimed_clusters(dispatcher)) /* which will end it */
            return true;
        if (!vote(residency, &residency->spinning_votes, &progress->spinning_key, epoch) ||
            atomic_load(&residency->epoch) != epoch)
            since = seconds_now();
        else if (is_hopeless(dispatcher, seconds_now() - since))
            return fail_spinning(worker);
        if (!worker_charge(worker, first_runnable_gang(worker)))
            return false;
        nanosleep(&(struct timespec){.tv_nsec = NAP_NANOSECONDS}, NULL);
    }
    return true;
}

bool residency_review(struct worker *worker)
{
    struct progress *progress = &worker->progress;
    if (!worker->dispatcher->residency.max_extra_batches)
        return true;
    if (progress->polls > (is_stalled(worker) ? POLLS_BEFORE_GROWTH : POLLS_BEFORE_ACTING_ALONE)) {
        progress->polls = 0;
        if (make_room(worker))
            host_waits_leave(worker);
        else if (!host_waits_review(worker))
            return false;
    }
    if (progress->effort < (uint64_t)EFFORT_BEFORE_PROBE << 2 * progress->failed_probes)
        return true;
    progress->effort = 0;
    return wait_while_spinning(worker);
}
