/* Workgroups that wait for one another. A worker holds one batch, and lets in more while its waves seem to wait, until
 * the launch has more resident than a device could. If every wave spins and no more can start, the launch fails. */
#pragma once

#include "emu/amdgpu/system/scheduler/batch.h"

struct worker;

enum { MAX_BATCHES = 1 << 12, PATIENCE_SECONDS = 5 };

/* A launch's. All zero where there is never more than one batch, and spins are left to the limits. */
struct residency {
    uint32_t max_extra_batches; /* beyond each worker's first */
    _Atomic uint32_t extra_batches;
    _Atomic uint32_t batches_each; /* how many a worker may hold at present */
    _Atomic uint32_t workers;      /* those that have work */
    _Atomic uint64_t epoch;        /* advances after a worker may have changed memory, and before it votes or leaves */
    _Atomic uint64_t stalls;       /* the times that all the workers have voted that they only poll */
    _Atomic uint64_t ballot;       /* of that vote; it also advances when a voter ends a batch */
    _Atomic uint64_t polling_votes, waiting_votes, spinning_votes;
    bool has_private_memory;
};

/* A worker's. */
struct progress {
    uint64_t polls;  /* since a batch ended, or it last made room */
    uint64_t stalls; /* the launch's, when a batch last ended */
    uint64_t effort; /* since a batch ended, or it last probed; a poll counts as many instructions */
    unsigned failed_probes;
    uint64_t polling_key, waiting_key, spinning_key; /* of its latest votes */
    bool has_work;
};

void residency_plan(struct residency *residency, const struct plan *plan, bool has_private_memory);
void residency_limit(struct residency *residency, uint64_t extra_batches);
/* How many of a launch's clusters its launcher lets be resident at once; 0 if that is all of them. */
uint64_t resident_clusters_at_most(const struct dispatch *dispatch, uint64_t clusters);
/* The most waves that a launch can have resident. */
uint64_t resident_waves_at_most(const struct dispatch *dispatch);

void residency_join(struct worker *worker);
/* For a worker that has run out of work. */
void residency_leave(struct worker *worker);

/* After a batch's gangs have each had a turn. */
void residency_note_round(struct worker *worker, struct batch *batch, uint64_t instructions, uint64_t polls);
/* After each batch has had a round. It may sleep while all of them spin, and returns false if the launch is to fail. */
bool residency_review(struct worker *worker);
