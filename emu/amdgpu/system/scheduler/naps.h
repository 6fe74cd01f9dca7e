/* Giving up the core. A worker whose waves only poll may be keeping the thread that they wait for from running, so it
 * sleeps until another worker has done more than poll. This changes how long a launch takes, and never whether it ends.
 */
#pragma once

#include "emu/amdgpu/system/scheduler/batch.h"

struct worker;

/* A launch's. Start from {0}. */
struct naps {
    _Atomic uint32_t sleepers;
    _Atomic uint32_t polling_passes; /* by all workers: a pass is a round of each batch */
    _Atomic uint32_t wakes_by_last;  /* by a worker that found all the others asleep */
};

/* A worker's. Start from {0}. */
struct napper {
    bool has_worked;      /* in this pass, a batch has ended or has done more than poll */
    uint32_t passes_seen; /* `polling_passes`, as this pass began */
    uint64_t streak;      /* of passes that only polled */
    uint64_t patience;    /* the longest streak that needs no probe */
};

/* After a batch's gangs have each had a turn. */
void naps_note_round(struct worker *worker, const struct batch *batch, uint64_t instructions, uint64_t polls);
/* After a pass. It may run the waves a little further, and sleep. False if the launch is to fail. */
bool naps_review(struct worker *worker);
