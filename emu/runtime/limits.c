#include "emu/runtime/limits.h"

#include "emu/support/error.h"

#include <inttypes.h>
#include <time.h>

double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint64_t limits_slice(const struct limits *limits)
{
    if (limits->max_instructions == 0)
        return LIMITS_SLICE;
    uint64_t used = atomic_load_explicit(&limits->instructions, memory_order_relaxed);
    uint64_t left = used < limits->max_instructions ? limits->max_instructions - used : 1;
    return left < LIMITS_SLICE ? left : LIMITS_SLICE;
}

void limits_poll(struct limits *limits)
{
    if (!limits->poll.call || !pthread_equal(pthread_self(), limits->launcher) || seconds_now() < limits->next_poll)
        return;
    if (!limits->poll.call(limits->poll.context))
        atomic_store(limits->interrupted, true);
    limits->next_poll = seconds_now() + POLL_SECONDS;
}

bool limits_charge(struct limits *limits, uint64_t instructions, hexwave_error *error)
{
    uint64_t used = instructions + atomic_fetch_add_explicit(&limits->instructions, instructions, memory_order_relaxed);
    if (limits->max_instructions != 0 && used > limits->max_instructions)
        return fail(error, HEXWAVE_STOPPED, "stopped at the limit of %" PRIu64 " instructions",
                    limits->max_instructions);
    if (limits->timeout > 0 && seconds_now() > limits->deadline)
        return fail(error, HEXWAVE_STOPPED, "stopped at the time limit of %g s", limits->timeout);
    if (limits->wants_pause.call && limits->wants_pause.call(limits->wants_pause.context))
        atomic_store(&limits->is_pausing, true);
    limits_poll(limits);
    if (limits->interrupted && atomic_load_explicit(limits->interrupted, memory_order_relaxed))
        return fail(error, HEXWAVE_STOPPED, "interrupted");
    return true;
}
