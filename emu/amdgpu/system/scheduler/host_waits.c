#include "emu/amdgpu/system/scheduler/host_waits.h"

#include "emu/amdgpu/system/scheduler/spin.h"
#include "emu/amdgpu/system/scheduler/worker.h"
#include "emu/support/error.h"

/* A longer loop may be work that looks at a flag now and then. */
enum { MOST_INSTRUCTIONS_PER_POLL = 32 };

void host_waits_leave(struct worker *worker)
{
    if (worker->host_waiter.is_waiting)
        atomic_fetch_sub(&worker->dispatcher->host_waits.waiters, 1);
    worker->host_waiter = (struct host_waiter){0};
}

void host_waits_note_round(struct worker *worker, uint64_t instructions, uint64_t polls)
{
    if (instructions > polls * MOST_INSTRUCTIONS_PER_POLL)
        host_waits_leave(worker);
}

/* A limit decides where there is one, and a launch that can pause leaves the host free. */
static bool may_wait_in_vain(const struct dispatcher *dispatcher)
{
    const struct limits *limits = dispatcher->limits;
    return !dispatcher->residency.has_private_memory && limits->timeout <= 0 && !limits->max_instructions &&
           !limits->wants_pause.call;
}

static bool probe_batches(struct worker *worker, bool *is_waiting)
{
    struct host_thread *thread = &worker->thread;
    thread->has_reached_host = false;
    *is_waiting = true;
    for (struct batch *batch = worker->batches; batch < worker->batches + worker->batch_count && *is_waiting; batch++)
        if (batch_is_live(batch) && !probe_for_waiting(batch, is_waiting))
            return false;
    *is_waiting &= thread->has_reached_host && first_runnable_gang(worker);
    return true;
}

bool host_waits_review(struct worker *worker)
{
    struct dispatcher *dispatcher = worker->dispatcher;
    struct host_waiter *waiter = &worker->host_waiter;
    bool is_waiting = false;
    if (may_wait_in_vain(dispatcher) && !probe_batches(worker, &is_waiting))
        return false;
    if (!is_waiting) {
        host_waits_leave(worker);
        return true;
    }
    if (!waiter->is_waiting)
        atomic_fetch_add(&dispatcher->host_waits.waiters, 1);
    waiter->is_waiting = true;
    const bool do_all_wait =
        atomic_load(&dispatcher->host_waits.waiters) >= atomic_load(&dispatcher->residency.workers);
    waiter->all_since = do_all_wait ? waiter->all_since ?: seconds_now() : 0;
    if (!do_all_wait || seconds_now() - waiter->all_since < PATIENCE_SECONDS)
        return true;
    fail(&worker->thread.error, HEXWAVE_TRAPPED, "deadlock: every running wave keeps polling the host's memory");
    gang_add_place(first_runnable_gang(worker));
    error_add(&worker->thread.error, "\n  give a timeout, to wait longer than %d s", PATIENCE_SECONDS);
    return false;
}
