#include "emu/amdgpu/system/scheduler/batch.h"

#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/support/pages.h"

enum {
    /* A gang's VGPRs should stay in the first-level cache, and a batch's LDS in the second. */
    GANG_REGISTER_BUDGET = 64 << 10,
    BATCH_LDS_BUDGET = 256 << 10,
    MIN_PREFERRED_WIDTH = 8, /* fewer waves lose more to dispatch than they gain from the cache */
    CACHE_LINE = 64,
    ITEM_ID_BITS = 10,
};

enum { TTMP6 = SGPR_TTMP0 + 6, TTMP7, TTMP8, TTMP9 };

static uint32_t divide_up(uint32_t a, uint32_t b) { return (a + b - 1) / b; }
static uint64_t smaller(uint64_t a, uint64_t b) { return a < b ? a : b; }
static uint64_t larger(uint64_t a, uint64_t b) { return a > b ? a : b; }
static uint32_t volume(const uint32_t sides[3]) { return sides[0] * sides[1] * sides[2]; }

struct plan plan_launch(const struct dispatch *dispatch, uint32_t vgprs_used, uint64_t share)
{
    struct plan plan = {.block = {dispatch->block[0], dispatch->block[1], dispatch->block[2]},
                        .item_id_axes = dispatch->workitem_id_axes,
                        .waves_per_workgroup = dispatch_waves_per_workgroup(dispatch),
                        .workgroups_per_unit = dispatch->cluster[0] ? volume(dispatch->cluster) : 1,
                        .vgpr_count = dispatch->vgpr_count,
                        .lds_bytes = dispatch->lds_bytes,
                        .scratch_bytes = dispatch->scratch_bytes};
    uint64_t fitting = GANG_REGISTER_BUDGET / (larger(vgprs_used, 1) * sizeof(vreg));
    uint32_t width = (uint32_t)smaller(larger(fitting, MIN_PREFERRED_WIDTH), GANG_SLOTS);
    uint32_t unit_waves = plan.waves_per_workgroup * plan.workgroups_per_unit;
    uint64_t by_lds = BATCH_LDS_BUDGET / larger((uint64_t)plan.lds_bytes * plan.workgroups_per_unit, 1);
    uint64_t most = larger(smaller(width / unit_waves, by_lds), 1), batches = (share + most - 1) / most;
    plan.units_per_batch = (uint32_t)((share + batches - 1) / batches); /* so that the threads get even shares */
    uint32_t waves = unit_waves * plan.units_per_batch;
    plan.gang_width = divide_up(waves, divide_up(waves, width));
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
    return plan->waves_per_workgroup * sizeof(vreg) + plan_waves(plan) * wave_stride(plan) +
           plan_workgroups(plan) * (lds_stride(plan) + sizeof(struct workgroup));
}

size_t plan_memory(const struct plan *plan)
{
    return state_size(plan) + divide_up(plan_waves(plan), plan->gang_width) * sizeof(struct gang);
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

static void clean_scratch(struct wave *wave)
{
    if (wave->scratch_dirty)
        memset(wave->scratch, 0, wave->scratch_dirty);
    wave->scratch_dirty = 0;
}

/* Lanes past the last work-item get zero. */
static void number_items(vreg *waves, const uint32_t sides[3], uint32_t axes)
{
    uint32_t *next = waves->u32, kept = (uint32_t)low_bits(ITEM_ID_BITS * axes);
    memset(&waves[(volume(sides) - 1) / WAVE_LANES], 0, sizeof(vreg));
    for (uint32_t z = 0; z < sides[2]; z++)
        for (uint32_t y = 0; y < sides[1]; y++)
            for (uint32_t x = 0; x < sides[0]; x++)
                *next++ = (x | y << ITEM_ID_BITS | z << 2 * ITEM_ID_BITS) & kept;
}

static void place_waves(struct batch *batch, struct workgroup *workgroup, uint32_t first_wave)
{
    const struct plan *plan = &batch->plan;
    workgroup->first_gang = &batch->gangs[first_wave / plan->gang_width];
    for (uint32_t number = 0; number < plan->waves_per_workgroup; number++) {
        uint32_t index = first_wave + number, slot = index % plan->gang_width;
        struct gang *gang = &batch->gangs[index / plan->gang_width];
        workgroup->gang_count = (uint32_t)(gang - workgroup->first_gang) + 1;
        workgroup->slots[workgroup->gang_count - 1] |= 1U << slot;
        gang->waves[slot] = (struct wave){.vgprs = (vreg *)(gang->vgprs + slot * gang->wave_stride),
                                          .scalars = &gang->rows[0][slot],
                                          .gang = gang,
                                          .workgroup = workgroup,
                                          .scratch = plan->scratch_bytes ? (uint8_t *)batch->scratch_pages.start +
                                                                               index * scratch_stride(plan)
                                                                         : NULL,
                                          .number = number,
                                          .slot = slot};
    }
    for (uint32_t i = 0; i < workgroup->gang_count; i++)
        for (slot_set rest = workgroup->slots[i]; rest;)
            workgroup->first_gang[i].waves[take_slot(&rest)].peers = workgroup->slots[i];
}

static bool lay_out(struct batch *batch, const struct plan *plan)
{
    for (uint32_t i = 0; i < batch->gang_count; i++)
        for (uint32_t slot = 0; slot < GANG_SLOTS; slot++)
            clean_scratch(&batch->gangs[i].waves[slot]);
    if (state_size(plan) <= batch->state_pages.size) /* new pages are zero already */
        memset(batch->state_pages.start, 0, state_size(plan));
    batch->plan = (struct plan){0};
    batch->gang_count = 0;
    uint32_t gang_count = divide_up(plan_waves(plan), plan->gang_width);
    if (!reserve(&batch->gang_pages, gang_count * sizeof(struct gang)) ||
        !reserve(&batch->state_pages, state_size(plan)) ||
        !reserve(&batch->scratch_pages, plan_waves(plan) * scratch_stride(plan)))
        return false;
    batch->plan = *plan;
    batch->gangs = batch->gang_pages.start;
    batch->gang_count = gang_count;

    vreg *item_ids = batch->state_pages.start;
    number_items(item_ids, plan->block, plan->item_id_axes);
    batch->item_ids = item_ids;
    uint8_t *registers = (uint8_t *)(item_ids + plan->waves_per_workgroup);
    for (uint32_t i = 0; i < gang_count; i++) {
        batch->gangs[i].wave_stride = wave_stride(plan);
        batch->gangs[i].vgprs =
            registers + i * plan->gang_width * wave_stride(plan) + VECTOR_TEMPORARIES * sizeof(vreg);
    }
    uint8_t *lds = registers + plan_waves(plan) * wave_stride(plan);
    batch->workgroups = (struct workgroup *)(lds + plan_workgroups(plan) * lds_stride(plan));
    for (uint32_t i = 0; i < plan_workgroups(plan); i++) {
        batch->workgroups[i] = (struct workgroup){.lds = lds + i * lds_stride(plan),
                                                  .lds_bytes = plan->lds_bytes,
                                                  .rank = i % plan->workgroups_per_unit,
                                                  .cluster_size = plan->workgroups_per_unit};
        place_waves(batch, &batch->workgroups[i], i * plan->waves_per_workgroup);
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
        gang->features = features_of(dispatch->module->target);
        gang->shares_memory = shares_memory;
        gang->thread = thread;
        gang->live = 0;
    }
    return true;
}

static void start_gang(struct gang *gang)
{
    const struct dispatch *dispatch = gang->dispatch;
    memset(gang->rows, 0, ROW_MODE * sizeof gang->rows[0]);
    for (unsigned i = 0; i < dispatch->user_sgpr_count; i++)
        gang_fill_row(gang, i, dispatch->user_sgprs[i]);
    gang_fill_row(gang, ROW_MODE, dispatch->mode);
    gang_reset_scheduling(gang, 0);
}

/* Where a workgroup lies: its unit in the grid of units, and itself in that unit. */
struct position {
    uint32_t unit[3], within[3];
};

/* ttmp6 has four bits for each of: x, y and z within the cluster, their largest values, and the largest rank. */
static uint32_t cluster_word(const struct dispatch *dispatch, const struct position *position)
{
    uint32_t word = (volume(dispatch->cluster) - 1) << 24;
    for (unsigned axis = 0; axis < 3; axis++)
        word |= position->within[axis] << 4 * axis | (dispatch->cluster[axis] - 1) << (12 + 4 * axis);
    return word;
}

/* What all the waves of a workgroup start with. */
struct start {
    const vreg *item_ids;
    uint32_t items;
    uint64_t entry;
    size_t dirty_bytes; /* of each wave's VGPRs, from v1 on */
    uint32_t id_count, id_rows[3], ids[3];
    unsigned info_row;   /* each of these two is SGPR_NULL if it is not wanted */
    unsigned number_row; /* has the wave's number */
};

static void add_id(struct start *start, unsigned row, uint32_t value)
{
    start->id_rows[start->id_count] = row;
    start->ids[start->id_count++] = value;
}

static void name_workgroup(struct start *start, const struct gang *gang, const struct position *position)
{
    const struct dispatch *dispatch = gang->dispatch;
    unsigned next = dispatch->user_sgpr_count;
    if (gang->features->architected_sgprs) {
        add_id(start, TTMP9, position->unit[0]);
        add_id(start, TTMP7, (uint16_t)position->unit[1] | position->unit[2] << 16);
        if (dispatch->cluster[0])
            add_id(start, TTMP6, cluster_word(dispatch, position));
    } else {
        for (unsigned axis = 0; axis < 3; axis++)
            if (dispatch->wants_workgroup_id[axis])
                add_id(start, next++, position->unit[axis]);
    }
    start->number_row = gang->features->architected_sgprs ? TTMP8 : SGPR_NULL;
    start->info_row = dispatch->wants_workgroup_info ? next : SGPR_NULL;
}

static void start_wave(struct wave *wave, const struct start *start)
{
    enum { INFO_NUMBER_SHIFT = 20, INFO_FIRST_SHIFT = 31, TTMP8_NUMBER_SHIFT = 25, TTMP8_GRID_VALID = 1 << 30 };
    uint32_t number = wave->number, lanes = (uint32_t)smaller(start->items - number * WAVE_LANES, WAVE_LANES);
    wave_set_sgpr(wave, SGPR_EXEC_LO, (lane_set)low_bits(lanes));
    for (unsigned i = 0; i < start->id_count; i++)
        wave_set_sgpr(wave, start->id_rows[i], start->ids[i]);
    wave_set_sgpr(wave, start->number_row, number << TTMP8_NUMBER_SHIFT | TTMP8_GRID_VALID);
    wave_set_sgpr(wave, start->info_row,
                  (uint32_t)(number == 0) << INFO_FIRST_SHIFT | number << INFO_NUMBER_SHIFT |
                      divide_up(start->items, WAVE_LANES));
    wave->pc = start->entry;
    wave->joined_barrier = 0;
    wave->clock = 0;
    wave->vgprs[0] = start->item_ids[number];
    memset(&wave->vgprs[1], 0, start->dirty_bytes);
    clean_scratch(wave);
}

static void start_workgroup(const struct batch *batch, struct workgroup *workgroup, const struct position *position)
{
    const struct dispatch *dispatch = batch->gangs->dispatch;
    uint32_t sides[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        workgroup->id[axis] =
            position->unit[axis] * (uint32_t)larger(dispatch->cluster[axis], 1) + position->within[axis];
        bool partial = dispatch->last_block[axis] && workgroup->id[axis] == dispatch->grid[axis] - 1;
        sides[axis] = partial ? dispatch->last_block[axis] : dispatch->block[axis];
    }
    uint64_t dirty_vgprs = gang_vgprs_in_use(batch->gangs);
    struct start start = {.item_ids = batch->item_ids,
                          .items = volume(sides),
                          .entry = dispatch->entry,
                          .dirty_bytes = (larger(dirty_vgprs, 1) - 1) * sizeof(vreg)};
    vreg partial_ids[MAX_WORKGROUP_ITEMS / WAVE_LANES];
    if (start.items != volume(dispatch->block)) {
        number_items(partial_ids, sides, batch->plan.item_id_axes);
        start.item_ids = partial_ids;
    }
    name_workgroup(&start, batch->gangs, position);
    uint32_t waves = workgroup->wave_count = divide_up(start.items, WAVE_LANES);
    workgroup_reset_barriers(workgroup);
    if (workgroup->lds_bytes)
        memset(workgroup->lds, 0, workgroup->lds_bytes);

    for (uint32_t i = 0; waves; i++) {
        struct gang *gang = &workgroup->first_gang[i];
        slot_set rest = workgroup->slots[i];
        for (; rest && waves; waves--)
            start_wave(&gang->waves[take_slot(&rest)], &start);
        gang->live |= workgroup->slots[i] & ~rest;
    }
}

/* Counts on with x fastest, and wraps to zero after the last. */
static void advance(uint32_t place[3], const uint32_t sides[3])
{
    for (unsigned axis = 0; axis < 3 && ++place[axis] == sides[axis]; axis++)
        place[axis] = 0;
}

void batch_start(struct batch *batch, uint64_t first_unit, uint32_t count)
{
    const struct dispatch *dispatch = batch->gangs->dispatch;
    for (uint32_t i = 0; i < batch->gang_count; i++)
        start_gang(&batch->gangs[i]);
    batch->polls = 0;

    struct position position = {0};
    uint32_t unit_sides[3], grid_sides[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        unit_sides[axis] = (uint32_t)larger(dispatch->cluster[axis], 1);
        grid_sides[axis] = dispatch->grid[axis] / unit_sides[axis];
        position.unit[axis] = (uint32_t)(first_unit % grid_sides[axis]);
        first_unit /= grid_sides[axis];
    }
    struct workgroup *workgroup = batch->workgroups;
    for (uint32_t unit = 0; unit < count; unit++, advance(position.unit, grid_sides))
        for (uint32_t rank = 0; rank < batch->plan.workgroups_per_unit; rank++, advance(position.within, unit_sides))
            start_workgroup(batch, workgroup++, &position);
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
