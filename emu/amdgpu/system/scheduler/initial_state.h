/* What waves and workgroups start with: the work of the hardware's dispatcher. */
#pragma once

#include "emu/amdgpu/system/scheduler/batch.h"

/* Starts `count` consecutive clusters, at most plan.clusters_per_batch. */
void batch_start(struct batch *batch, uint64_t first_cluster, uint32_t count);

/* Fills in v0 for each slot of a workgroup. Lanes past the last work-item get zero. */
void number_items(vreg *slots, const uint32_t sides[3], const struct plan *plan);

static inline void clean_scratch(struct wave *wave)
{
    if (wave->scratch_dirty)
        memset(wave->scratch, 0, wave->scratch_dirty);
    wave->scratch_dirty = 0;
}
