#include "emu/amdgpu/system/scheduler/rounds.h"

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/support/error.h"

#include <sys/param.h>

enum { MAX_WAVES_REPORTED = 20 };

static bool fail_deadlock(struct worker *worker, const struct batch *batch)
{
    fail(&worker->thread.error, HEXWAVE_TRAPPED, "deadlock: these waves wait at a barrier that cannot complete");
    unsigned count = 0;
    for (const struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++)
        for (slot_set rest = lower_slots(gang, gang->live); rest; count++) {
            const struct wave *wave = &gang->waves[take_lowest(&rest)];
            if (count < MAX_WAVES_REPORTED)
                wave_add_place(wave, wave->pc - sizeof(uint32_t), NO_LANE); /* it stands after the wait */
        }
    if (count > MAX_WAVES_REPORTED)
        error_add(&worker->thread.error, "\n  and %u more", count - MAX_WAVES_REPORTED);
    return false;
}

static bool take_turn(struct gang *gang)
{
    const struct host_thread *thread = gang->thread;
    if (!thread->code || (thread->inspector && inspector_follows(gang)))
        return gang_take_reference_turn(gang);
    return thread->code->host->take_turn(gang);
}

/* The rest of the grid is taken to be like the part that has started. */
static bool review(struct worker *worker, const struct gang *gang)
{
    const struct dispatcher *dispatcher = worker->dispatcher;
    const double clusters = (double)dispatcher->cluster_count,
                 started = MIN((double)dispatcher->next_cluster, clusters);
    const struct outlook outlook = {
        dispatcher->limits, (double)dispatcher->limits->instructions * (clusters / started - 1), dispatcher->threads};
    if (amdgpu_tier_review(dispatcher->tier, &worker->tier_view, gang, &outlook))
        return true;
    gang_add_place(gang);
    return false;
}

/* Gives each of a live batch's gangs a turn, and adds to `*done`. */
static bool run_round(struct worker *worker, struct batch *batch, uint64_t *slice, uint64_t *done)
{
    const uint64_t done_before = *done;
    bool ran = false;
    worker->thread.polls = 0;
    for (struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++) {
        if (!gang_runnable(gang))
            continue;
        ran = true;
        const struct amdgpu_tier *tier = worker->dispatcher->tier;
        const uint64_t before = worker->thread.instructions;
        if ((tier && amdgpu_tier_is_due(tier, &worker->tier_view, gang) && !review(worker, gang)) || !take_turn(gang))
            return false;
        worker->tier_view.unreviewed += worker->thread.instructions - before;
        *done += worker->thread.instructions - before;
        if (worker->thread.instructions >= *slice) {
            if (!worker_charge(worker, gang))
                return false;
            *slice = limits_slice(worker->dispatcher->limits);
        }
    }
    if (!ran)
        return fail_deadlock(worker, batch);
    residency_note_round(worker, batch, *done - done_before, worker->thread.polls);
    naps_note_round(worker, batch, *done - done_before, worker->thread.polls);
    return true;
}

static bool run_batches(struct worker *worker, uint64_t allowance, bool *more)
{
    uint64_t slice = limits_slice(worker->dispatcher->limits), done = 0;
    while (*more && done < allowance && !must_return(worker->dispatcher)) {
        *more = false;
        for (uint32_t i = 0; i < worker->batch_count; i++) {
            struct batch *batch = &worker->batches[i];
            if (!batch_is_live(batch) && !worker_start_next(worker, batch))
                continue;
            *more = true;
            if (!run_round(worker, batch, &slice, &done))
                return false;
        }
        if (!*more)
            residency_leave(worker);
        else if (!residency_review(worker) || !naps_review(worker))
            return false;
    }
    return worker_charge(worker, NULL);
}

bool worker_run(struct worker *worker, uint64_t allowance)
{
    bool more = true;
    if (!run_batches(worker, allowance, &more)) {
        struct worker *none = NULL;
        atomic_compare_exchange_strong(&worker->dispatcher->first_to_fail, &none, worker);
    }
    return more && !atomic_load(&worker->dispatcher->first_to_fail);
}
