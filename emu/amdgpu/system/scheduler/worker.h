/* One thread's share of a launch. */
#pragma once

#include "emu/amdgpu/compile/tier.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/system/scheduler/host_waits.h"
#include "emu/amdgpu/system/scheduler/naps.h"
#include "emu/amdgpu/system/scheduler/residency.h"
#include "emu/amdgpu/trace/inspector.h"

/* What the workers of a launch share: above all, which clusters have been handed out. */
struct dispatcher {
    const struct dispatch *dispatch;
    struct plan plan;
    struct limits *limits;
    struct inspection *inspection; /* may be NULL */
    struct kernel_check *check;    /* may be NULL */
    struct amdgpu_tier *tier;      /* NULL if nothing is to be compiled */
    _Atomic uint64_t *compiled_instructions;
    unsigned threads;
    bool counts_opcodes;
    bool shares_memory; /* between its own threads, or with anything else */
    uint64_t cluster_count, clusters_per_claim;
    _Atomic uint64_t next_cluster;
    _Atomic(struct worker *) first_to_fail;
    struct residency residency;
    struct naps naps;
    struct host_waits host_waits;
};

enum { MAX_WAVES_PER_CLAIM = MAX_CLUSTER_WORKGROUPS * MAX_WORKGROUP_ITEMS / WAVE_LANES };

struct worker {
    struct host_thread thread;
    struct dispatcher *dispatcher;      /* NULL between launches */
    uint64_t next_cluster, end_cluster; /* claimed, and not yet started */
    struct progress progress;
    struct napper napper;
    struct host_waiter host_waiter;
    struct tier_view tier_view;

    /* There is one batch, unless waves seem to be waiting for workgroups that have not started. */
    uint32_t batch_count;
    struct batch batches[MAX_BATCHES];

    /* The thread points to these where it uses them. */
    struct decode_cache decoded;
    struct inspector inspector;
};

/* NULL if there is no memory. */
struct worker *worker_create(enum host host);
void worker_destroy(struct worker *worker);

/* Joins a launch, as its thread with this number. False if there is no memory. */
bool worker_begin(struct worker *worker, struct dispatcher *dispatcher, unsigned number);
/* Leaves the launch, adding its counts to `opcode_counts` unless that is NULL. */
void worker_end(struct worker *worker, uint64_t *opcode_counts);

/* Starts the next clusters in a batch that is not live. False if every cluster has been started. */
bool worker_start_next(struct worker *worker, struct batch *batch);
/* Tells the limits what has run. False if they stop the launch; the place is then in `gang`, unless that is NULL. */
bool worker_charge(struct worker *worker, const struct gang *gang);

/* Whether another worker has failed, or the launch is to pause. */
static inline bool must_return(const struct dispatcher *dispatcher)
{
    return atomic_load_explicit(&dispatcher->first_to_fail, memory_order_relaxed) ||
           atomic_load_explicit(&dispatcher->limits->is_pausing, memory_order_relaxed);
}

/* NULL if no wave can run. */
const struct gang *first_runnable_gang(const struct worker *worker);
/* Adds the place of one of a live gang's waves to its worker's error. */
void gang_add_place(const struct gang *gang);
