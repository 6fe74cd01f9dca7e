#include "emu/amdgpu/system/scheduler/initial_state.h"

#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/amdgpu/state/scratch.h"

#include <sys/param.h>

enum { ITEM_ID_BITS = 10 };
enum { TTMP6 = SGPR_TTMP0 + 6, TTMP7, TTMP8, TTMP9 };
enum { INFO_APPEND_TERM_SHIFT = 6, INFO_NUMBER_SHIFT = 20, INFO_FIRST_SHIFT = 31 };

_Static_assert(SCRATCH_WAVE_OFFSET == 0, "the last system SGPR is left as a wave starts with it");

void number_items(vreg *slots, const uint32_t sides[3], const struct plan *plan)
{
    uint32_t *next = slots->u32, kept = (uint32_t)low_bits(ITEM_ID_BITS * plan->item_id_axes);
    memset(&slots[(volume(sides) - 1) / WAVE_LANES & -plan->halves], 0, plan->halves * sizeof(vreg));
    for (uint32_t z = 0; z < sides[2]; z++)
        for (uint32_t y = 0; y < sides[1]; y++)
            for (uint32_t x = 0; x < sides[0]; x++)
                *next++ = (x | y << ITEM_ID_BITS | z << 2 * ITEM_ID_BITS) & kept;
}

static void start_gang(struct gang *gang)
{
    const struct dispatch *dispatch = gang->dispatch;
    memset(gang->rows, 0, ROW_MODE * sizeof gang->rows[0]);
    for (unsigned i = 0; i < dispatch->user_sgpr_count; i++)
        gang_fill_row(gang, i, dispatch->user_sgprs[i]);
    gang_fill_row(gang, ROW_MODE, dispatch->mode);
    gang_reset_scheduling(gang, 0);
    gang->thread->vgprs_touched = MAX(gang->thread->vgprs_touched, dispatch_item_id_vgprs(dispatch));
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
    uint32_t items, wave_size;
    uint64_t entry;
    size_t dirty_bytes; /* of each wave's VGPRs, from v1 on */
    uint32_t item_id_vgprs, info_number_shift;
    uint32_t id_count, id_rows[3], ids[3];
    unsigned info_row;   /* each of these two is ROW_DISCARD if it is not wanted */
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
    start->number_row = gang->features->architected_sgprs ? TTMP8 : ROW_DISCARD;
    start->info_number_shift = gang->features->numbers_waves ? INFO_NUMBER_SHIFT : INFO_APPEND_TERM_SHIFT;
    start->info_row = dispatch->wants_workgroup_info ? next : ROW_DISCARD;
}

static void unpack_item_ids(vreg *vgprs, uint32_t axes)
{
    for (unsigned axis = axes; axis-- > 0;)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            vgprs[axis].u32[lane] = (uint32_t)bit_field(vgprs[0].u32[lane], axis * ITEM_ID_BITS, ITEM_ID_BITS);
}

/* Each half of a wave64 sets its own slot. */
static void start_wave(struct wave *wave, const struct start *start)
{
    enum { TTMP8_NUMBER_SHIFT = 25, TTMP8_GRID_VALID = 1 << 30 };
    const uint32_t number = wave->number, first_item = number * start->wave_size;
    const wave_mask exec = low_bits(MIN(start->items - first_item, start->wave_size));
    const vreg *item_ids = &start->item_ids[first_item / WAVE_LANES + wave->half];
    uint32_t (*sgprs)[GANG_SLOTS] = (uint32_t (*)[GANG_SLOTS])wave->scalars;
    *sgprs[SGPR_EXEC_LO] = half_of_mask(exec, 0);
    *sgprs[SGPR_EXEC_HI] = half_of_mask(exec, 1);
    for (unsigned i = 0; i < start->id_count; i++)
        *sgprs[start->id_rows[i]] = start->ids[i];
    *sgprs[start->number_row] = number << TTMP8_NUMBER_SHIFT | TTMP8_GRID_VALID;
    if (start->info_row != ROW_DISCARD)
        *sgprs[start->info_row] = (uint32_t)(number == 0) << INFO_FIRST_SHIFT | number << start->info_number_shift |
                                  wave->workgroup->wave_count;
    wave->pc = start->entry;
    wave->joined_barrier = 0;
    wave->clock = 0;
    wave->vgprs[0] = *item_ids;
    memset(&wave->vgprs[1], 0, start->dirty_bytes);
    if (start->item_id_vgprs > 1)
        unpack_item_ids(wave->vgprs, start->item_id_vgprs);
    clean_scratch(wave);
}

static void start_workgroup(const struct batch *batch, struct workgroup *workgroup, const struct position *position)
{
    const struct dispatch *dispatch = batch->gangs->dispatch;
    uint32_t sides[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        workgroup->id[axis] = position->unit[axis] * MAX(dispatch->cluster[axis], 1) + position->within[axis];
        bool partial = dispatch->last_block[axis] && workgroup->id[axis] == dispatch->grid[axis] - 1;
        sides[axis] = partial ? dispatch->last_block[axis] : dispatch->block[axis];
    }
    uint64_t dirty_vgprs = gang_vgprs_in_use(batch->gangs);
    struct start start = {.item_ids = batch->item_ids,
                          .items = volume(sides),
                          .wave_size = wave_size(dispatch->features),
                          .entry = dispatch->entry,
                          .item_id_vgprs = dispatch_item_id_vgprs(dispatch),
                          .dirty_bytes = (MAX(dirty_vgprs, 1) - 1) * sizeof(vreg)};
    vreg partial_ids[MAX_WORKGROUP_ITEMS / WAVE_LANES];
    if (start.items != volume(dispatch->block)) {
        number_items(partial_ids, sides, &batch->plan);
        start.item_ids = partial_ids;
    }
    name_workgroup(&start, batch->gangs, position);
    workgroup->wave_count = ((start.items - 1) / WAVE_LANES >> dispatch->features->wave64) + 1;
    workgroup_reset_barriers(workgroup);
    if (workgroup->lds_bytes)
        memset(workgroup->lds, 0, workgroup->lds_bytes);

    for (uint32_t i = 0, left = workgroup->wave_count * batch->plan.halves; left; i++) {
        struct gang *gang = &workgroup->first_gang[i];
        slot_set rest = workgroup->slots[i];
        for (; rest && left; left--)
            start_wave(&gang->waves[take_lowest(&rest)], &start);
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
        unit_sides[axis] = MAX(dispatch->cluster[axis], 1);
        grid_sides[axis] = dispatch->grid[axis] / unit_sides[axis];
        position.unit[axis] = (uint32_t)(first_unit % grid_sides[axis]);
        first_unit /= grid_sides[axis];
    }
    struct workgroup *workgroup = batch->workgroups;
    for (uint32_t unit = 0; unit < count; unit++, advance(position.unit, grid_sides))
        for (uint32_t rank = 0; rank < batch->plan.workgroups_per_unit; rank++, advance(position.within, unit_sides))
            start_workgroup(batch, workgroup++, &position);
}
