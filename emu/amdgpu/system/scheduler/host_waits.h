/* Waves that wait for the host in a loop that counts its tries or reads the clock. No probe can prove that such a loop
 * never ends, and a host that is inside the launch cannot end it, so the launch is stopped on the evidence. */
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

struct worker;

/* A launch's. Start from {0}. */
struct host_waits {
    atomic_uint waiters; /* workers whose waves, when last seen, did nothing but poll the host's memory */
};

/* A worker's. Start from {0}. */
struct host_waiter {
    bool is_waiting;
    double all_since; /* when it first saw that every worker was; 0 if not */
};

/* For a worker whose waves have polled for long, and that has no room for more. False if the launch is to fail. */
bool host_waits_review(struct worker *worker);
/* After a batch's gangs have each had a turn. */
void host_waits_note_round(struct worker *worker, uint64_t instructions, uint64_t polls);
/* For a worker that has got further. */
void host_waits_leave(struct worker *worker);
