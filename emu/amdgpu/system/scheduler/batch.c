#include "emu/amdgpu/system/scheduler/batch.h"

#include "emu/amdgpu/system/scheduler/initial_state.h"
#include "emu/support/pages.h"

#include <sys/param.h>

enum {
    /* A gang's VGPRs should stay in the first-level cache, and a batch's LDS in the second. */
    GANG_REGISTER_BUDGET = 64 << 10,
    BATCH_LDS_BUDGET = 256 << 10,
    MIN_PREFERRED_WIDTH = 8, /* fewer waves lose more to dispatch than they gain from the cache */
    CACHE_LINE = 64,
    ODD_SLOTS = 0xaaaa,
};

static uint32_t divide_up(uint32_t a, uint32_t b) { return (a + b - 1) / b; }

struct plan plan_launch(const struct dispatch *dispatch, uint32_t vgprs_used, uint64_t share)
{
    struct plan plan = {.block = {dispatch->block[0], dispatch->block[1], dispatch->block[2]},
                        .item_id_axes = dispatch->workitem_id_axes,
                        .halves = halves_of(dispatch->features),
                        .slots_per_workgroup = dispatch_waves_per_workgroup(dispatch) * halves_of(dispatch->features),
                        .workgroups_per_cluster = dispatch->cluster[0] ? volume(dispatch->cluster) : 1,
                        .vgpr_count = dispatch->vgpr_count,
                        .lds_bytes = dispatch->lds_bytes,
                        .scratch_bytes = dispatch->scratch_bytes};
    uint64_t fitting = GANG_REGISTER_BUDGET / (MAX(vgprs_used, 1) * sizeof(vreg));
    uint32_t width = (uint32_t)MIN(MAX(fitting, MIN_PREFERRED_WIDTH), GANG_SLOTS) & -plan.halves;
    uint32_t cluster_slots = plan.slots_per_workgroup * plan.workgroups_per_cluster;
    uint64_t by_lds = BATCH_LDS_BUDGET / MAX((uint64_t)plan.lds_bytes * plan.workgroups_per_cluster, 1);
    uint64_t most = MAX(MIN(width / cluster_slots, by_lds), 1), batches = (share + most - 1) / most;
    plan.clusters_per_batch = (uint32_t)((share + batches - 1) / batches); /* so that the threads get even shares */
    uint32_t slots = cluster_slots * plan.clusters_per_batch;
    plan.gang_width = (uint32_t)align_up(divide_up(slots, divide_up(slots, width)), plan.halves);
    return plan;
}

static size_t lds_stride(const struct plan *plan) { return align_up(plan->lds_bytes, CACHE_LINE) + LDS_SLACK; }
static size_t scratch_stride(const struct plan *plan) { return (size_t)plan->scratch_bytes * WAVE_LANES; }

/* Half a page and a line, plus whole pages. The waves' copies of a register then fall in different cache sets, and the
 * host seldom mistakes a load for one wave for a reload of what it has just stored for the wave before. */
static size_t wave_stride(const struct plan *plan)
{
    enum { PAGE = 4096, SKEW = PAGE / 2 + CACHE_LINE };
    return align_up((VECTOR_TEMPORARIES + plan->vgpr_count) * sizeof(vreg) - SKEW, PAGE) + SKEW;
}

static size_t state_size(const struct plan *plan)
{
    return plan->slots_per_workgroup * sizeof(vreg) + plan_slots(plan) * wave_stride(plan) +
           plan_workgroups(plan) * (lds_stride(plan) + sizeof(struct workgroup));
}

size_t plan_memory(const struct plan *plan)
{
    return state_size(plan) + divide_up(plan_slots(plan), plan->gang_width) * sizeof(struct gang);
}

static bool reserve(struct mapping *mapping, size_t size)
{
    if (size <= mapping->size)
        return true;
    void *start = pages_allocate(size);
    if (!start)
        return false;
    if (mapping->start)
        pages_free(mapping->start, mapping->size);
    *mapping = (struct mapping){start, size};
    return true;
}

static void place_waves(struct batch *batch, struct workgroup *workgroup, uint32_t first_slot)
{
    const struct plan *plan = &batch->plan;
    workgroup->first_gang = &batch->gangs[first_slot / plan->gang_width];
    for (uint32_t place = 0; place < plan->slots_per_workgroup; place++) {
        uint32_t half = place % plan->halves, index = first_slot + place, slot = index % plan->gang_width;
        struct gang *gang = &batch->gangs[index / plan->gang_width];
        workgroup->gang_count = (uint32_t)(gang - workgroup->first_gang) + 1;
        workgroup->slots[workgroup->gang_count - 1] |= 1U << slot;
        gang->lds[slot] = workgroup->lds;
        gang->waves[slot] = (struct wave){.vgprs = (vreg *)gang->vgprs[slot],
                                          .scalars = &gang->rows[0][slot],
                                          .gang = gang,
                                          .workgroup = workgroup,
                                          .scratch = plan->scratch_bytes ? (uint8_t *)batch->scratch_pages.start +
                                                                               index * scratch_stride(plan)
                                                                         : NULL,
                                          .number = place / plan->halves,
                                          .slot = slot,
                                          .half = (uint16_t)half,
                                          .to_twin = (int16_t)(plan->halves - 1 - 2 * half)};
    }
    for (uint32_t i = 0; i < workgroup->gang_count; i++)
        for (slot_set rest = workgroup->slots[i]; rest;)
            workgroup->first_gang[i].waves[take_lowest(&rest)].peers = workgroup->slots[i];
}

static bool lay_out(struct batch *batch, const struct plan *plan)
{
    for (uint32_t i = 0; i < batch->gang_count; i++)
        for (uint32_t slot = 0; slot < GANG_SLOTS; slot++)
            clean_scratch(&batch->gangs[i].waves[slot]);
    batch->plan = (struct plan){0};
    batch->gang_count = 0;
    uint32_t gang_count = divide_up(plan_slots(plan), plan->gang_width);
    if (!reserve(&batch->gang_pages, gang_count * sizeof(struct gang)) ||
        !reserve(&batch->state_pages, state_size(plan)) ||
        !reserve(&batch->scratch_pages, plan_slots(plan) * scratch_stride(plan)))
        return false;
    batch->plan = *plan;
    batch->gangs = batch->gang_pages.start;
    batch->gang_count = gang_count;

    vreg *item_ids = batch->state_pages.start;
    number_items(item_ids, plan->block, plan);
    batch->item_ids = item_ids;
    uint8_t *registers = (uint8_t *)(item_ids + plan->slots_per_workgroup);
    for (uint32_t i = 0; i < gang_count; i++) {
        batch->gangs[i].wave_stride = wave_stride(plan);
        batch->gangs[i].has_whole_workgroups = plan->gang_width % plan->slots_per_workgroup == 0;
        for (uint32_t slot = 0; slot < plan->gang_width; slot++)
            batch->gangs[i].vgprs[slot] =
                registers + (i * plan->gang_width + slot) * wave_stride(plan) + VECTOR_TEMPORARIES * sizeof(vreg);
    }
    uint8_t *lds = registers + plan_slots(plan) * wave_stride(plan);
    memset(lds, 0, plan_workgroups(plan) * lds_stride(plan));
    batch->workgroups = (struct workgroup *)(lds + plan_workgroups(plan) * lds_stride(plan));
    for (uint32_t i = 0; i < plan_workgroups(plan); i++) {
        batch->workgroups[i] = (struct workgroup){.lds = lds + i * lds_stride(plan),
                                                  .lds_bytes = plan->lds_bytes,
                                                  .rank = i % plan->workgroups_per_cluster,
                                                  .cluster_size = plan->workgroups_per_cluster};
        place_waves(batch, &batch->workgroups[i], i * plan->slots_per_workgroup);
    }
    return true;
}

bool batch_prepare(struct batch *batch, const struct plan *plan, const struct dispatch *dispatch,
                   struct host_thread *thread, bool shares_memory)
{
    if (memcmp(&batch->plan, plan, sizeof *plan) != 0 && !lay_out(batch, plan))
        return false;
    for (struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++) {
        gang->dispatch = dispatch;
        gang->space = dispatch->module->space;
        gang->features = dispatch->features;
        gang->upper_slots = dispatch->features->wave64 ? ODD_SLOTS : 0;
        gang->shares_memory = shares_memory;
        gang->thread = thread;
        gang->live = 0;
    }
    return true;
}

bool batch_is_live(const struct batch *batch)
{
    slot_set live = 0;
    for (uint32_t i = 0; i < batch->gang_count; i++)
        live |= batch->gangs[i].live;
    return live;
}

void batch_free(struct batch *batch)
{
    struct mapping *mappings[] = {&batch->gang_pages, &batch->state_pages, &batch->scratch_pages};
    for (size_t i = 0; i < ARRAY_LEN(mappings); i++)
        if (mappings[i]->start)
            pages_free(mappings[i]->start, mappings[i]->size);
    *batch = (struct batch){0};
}
