/* A batch is the workgroups that one thread runs together: their gangs, registers, LDS and scratch. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* How a launch is cut up. Without clusters, each workgroup counts as one. */
struct plan {
    uint32_t block[3], item_id_axes;
    uint32_t halves; /* of a wave */
    uint32_t slots_per_workgroup, workgroups_per_cluster, clusters_per_batch;
    uint32_t gang_width; /* the slots in use */
    uint32_t vgpr_count, lds_bytes, scratch_bytes;
};

/* Of a full batch. */
static inline uint32_t plan_workgroups(const struct plan *plan)
{
    return plan->clusters_per_batch * plan->workgroups_per_cluster;
}
static inline uint32_t plan_slots(const struct plan *plan) { return plan_workgroups(plan) * plan->slots_per_workgroup; }

/* `vgprs_used` may be a guess. `share` is how many clusters there are for each thread. */
struct plan plan_launch(const struct dispatch *dispatch, uint32_t vgprs_used, uint64_t share);
/* Roughly what one batch keeps resident. */
size_t plan_memory(const struct plan *plan);

/* Pages that are kept for as long as they are large enough. */
struct mapping {
    void *start;
    size_t size;
};

/* Start from {0}. */
struct batch {
    struct plan plan;
    struct gang *gangs;
    uint32_t gang_count;
    struct workgroup *workgroups;
    const vreg *item_ids; /* v0 for each slot of a whole workgroup */
    struct mapping gang_pages, state_pages, scratch_pages;
    uint64_t polls; /* since it started, or since it last made room for another */
};

/* Makes it ready for a launch, with no wave live. False if there is no memory. */
bool batch_prepare(struct batch *batch, const struct plan *plan, const struct dispatch *dispatch,
                   struct host_thread *thread, bool shares_memory);
bool batch_is_live(const struct batch *batch);
void batch_free(struct batch *batch);
