#include "emu/amdgpu/system/scheduler/naps.h"

#include "emu/amdgpu/system/scheduler/spin.h"
#include "emu/amdgpu/system/scheduler/worker.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    MOST_INSTRUCTIONS_PER_POLL = 64, /* in a loop that waits */
    NAP_NANOSECONDS = 1000000,       /* at most, since the host or another launch may be what sets the waves free */
    NAPS_IN_A_ROW = 8,               /* and two more for each worker, since each may be ahead in a queue */
};

static void wake_sleepers(struct naps *naps)
{
    if (atomic_load(&naps->sleepers) && atomic_exchange(&naps->sleepers, 0))
        syscall(SYS_futex, &naps->sleepers, FUTEX_WAKE_PRIVATE, INT_MAX);
}

/* The last worker to be awake wakes the others instead, and gives false. */
static bool nap(struct dispatcher *dispatcher)
{
    struct naps *naps = &dispatcher->naps;
    const uint32_t sleepers = atomic_fetch_add(&naps->sleepers, 1) + 1;
    if (sleepers >= atomic_load(&dispatcher->residency.workers)) {
        atomic_fetch_add(&naps->wakes_by_last, 1);
        wake_sleepers(naps);
        return false;
    }
    const struct timespec longest = {.tv_nsec = NAP_NANOSECONDS};
    if (syscall(SYS_futex, &naps->sleepers, FUTEX_WAIT_PRIVATE, sleepers, &longest) != 0)
        wake_sleepers(naps); /* which takes this one off the count too */
    return true;
}

void naps_note_round(struct worker *worker, const struct batch *batch, uint64_t instructions, uint64_t polls)
{
    worker->napper.has_worked |= polls * MOST_INSTRUCTIONS_PER_POLL <= instructions || !batch_is_live(batch);
}

/* The newest batch is the likeliest to be at work. */
static bool probe_batches(struct worker *worker, bool *is_waiting)
{
    *is_waiting = false;
    for (uint32_t i = worker->batch_count; i-- > 0;) {
        if (!batch_is_live(&worker->batches[i]))
            continue;
        if (!probe_for_waiting(&worker->batches[i], is_waiting))
            return false;
        if (!batch_is_live(&worker->batches[i])) {
            worker->napper.has_worked = true;
            residency_note_round(worker, &worker->batches[i], 0, 0);
        }
        if (!*is_waiting)
            break;
    }
    return true;
}

/* A probe is cheaper than a round, and runs the waves that have been set free. Polls may also be useful work, as
 * atomics often are, or wait for batches that only further rounds will let in. So patience grows unless a nap ends the
 * wait. */
static bool nap_while_waiting(struct worker *worker, uint32_t workers)
{
    struct napper *napper = &worker->napper;
    const struct naps *naps = &worker->dispatcher->naps;
    bool is_waiting;
    if (!probe_batches(worker, &is_waiting))
        return false;
    const uint32_t by_last = atomic_load(&naps->wakes_by_last);
    bool is_in_vain = !is_waiting && !napper->has_worked;
    for (uint32_t left = NAPS_IN_A_ROW + 2 * workers; is_waiting && !is_in_vain;) {
        if (!nap(worker->dispatcher))
            return true;
        if (!probe_batches(worker, &is_waiting))
            return false;
        is_in_vain = is_waiting && (--left == 0 || atomic_load(&naps->wakes_by_last) != by_last);
    }
    napper->passes_seen = atomic_load(&naps->polling_passes);
    if (is_in_vain) {
        napper->patience = 2 * napper->streak - 1;
    } else {
        napper->patience /= 2;
        napper->streak = 0;
    }
    return true;
}

static bool review_polling_pass(struct worker *worker, uint32_t workers)
{
    struct napper *napper = &worker->napper;
    const uint32_t passes = atomic_fetch_add(&worker->dispatcher->naps.polling_passes, 1) + 1;
    const bool all_have_cores = passes - napper->passes_seen >= workers; /* or they could not have kept pace */
    napper->passes_seen = passes;
    return ++napper->streak <= napper->patience || all_have_cores || nap_while_waiting(worker, workers);
}

bool naps_review(struct worker *worker)
{
    struct napper *napper = &worker->napper;
    struct naps *naps = &worker->dispatcher->naps;
    const uint32_t workers = atomic_load(&worker->dispatcher->residency.workers);
    if (workers > 1 && !napper->has_worked && !review_polling_pass(worker, workers))
        return false;
    if (!napper->has_worked)
        return true;
    wake_sleepers(naps);
    *napper = (struct napper){.passes_seen = atomic_load(&naps->polling_passes), .patience = napper->patience};
    return true;
}
