#include "emu/amdgpu/system/scheduler/initial_state.h"

#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/state/host_thread.h"
#include "emu/amdgpu/state/scratch.h"

#include <sys/param.h>

#define UNROLLED_AXES _Pragma("GCC unroll 3")

enum { ITEM_ID_BITS = 10 };
enum { MAX_SYSTEM_SGPRS = 4 }; /* that are set: three ids and the workgroup's info */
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

/* All but those that get the work-item's id. */
static void leave_vgprs_stale(struct gang *gang)
{
    const uint32_t count = gang->dispatch->vgpr_count;
    gang->stale_slots = (slot_set)low_bits(GANG_SLOTS);
    for (uint32_t first = 0; first < count; first += VGPRS_PER_WORD) {
        const uint64_t ids = first ? 0 : low_bits(dispatch_item_id_vgprs(gang->dispatch));
        const uint32_t stale = (uint32_t)(low_bits(MIN(count - first, VGPRS_PER_WORD)) & ~ids);
        for (unsigned slot = 0; slot < GANG_SLOTS; slot++)
            gang->stale_vgprs[first / VGPRS_PER_WORD][slot] = stale;
    }
}

static void start_gang(struct gang *gang)
{
    const struct dispatch *dispatch = gang->dispatch;
    memset(gang->rows, 0, gang->dirty_sgprs * sizeof gang->rows[0]);
    gang_fill_row(gang, SGPR_VCC_LO, 0);
    gang_fill_row(gang, SGPR_VCC_HI, 0);
    gang_fill_row(gang, SGPR_M0, 0);
    gang_fill_row(gang, ROW_SCC, 0);
    for (unsigned row = TTMP6; dispatch->features->architected_sgprs && row <= TTMP9; row++)
        gang_fill_row(gang, row, 0);
    gang->dirty_sgprs = dispatch->user_sgpr_count + MAX_SYSTEM_SGPRS;
    for (unsigned i = 0; i < dispatch->user_sgpr_count; i++)
        gang_fill_row(gang, i, dispatch->user_sgprs[i]);
    gang_fill_row(gang, ROW_MODE, dispatch->mode);
    gang_fill_row(gang, SGPR_EXEC_LO, ALL_LANES);
    gang_fill_row(gang, SGPR_EXEC_HI, gang->upper_slots ? ALL_LANES : 0);
    leave_vgprs_stale(gang);
    gang_reset_scheduling(gang, 0);
    gang->thread->vgprs_touched = MAX(gang->thread->vgprs_touched, dispatch_item_id_vgprs(dispatch));
}

/* Where a workgroup lies: its cluster in the grid of clusters, and itself in that cluster. */
struct position {
    uint32_t cluster[3], within[3];
};

/* ttmp6 has four bits for each of: x, y and z within the cluster, their largest values, and the largest rank. */
static uint32_t cluster_word(const struct dispatch *dispatch, const struct position *position)
{
    uint32_t word = (volume(dispatch->cluster) - 1) << 24;
    for (unsigned axis = 0; axis < 3; axis++)
        word |= position->within[axis] << 4 * axis | (dispatch->cluster[axis] - 1) << (12 + 4 * axis);
    return word;
}

/* Some of a workgroup's slots, which follow one another in one gang. */
struct waves {
    struct gang *gang;
    unsigned first, end;
};

/* The row holds zero so far. */
ALWAYS_INLINE void set_id(struct waves waves, unsigned row, uint32_t value)
{
    for (size_t slot = waves.first; value && slot < waves.end; slot++)
        waves.gang->rows[row][slot] = value;
}

static void set_ttmps(struct waves waves, const struct position *position)
{
    enum { TTMP8_NUMBER_SHIFT = 25, TTMP8_GRID_VALID = 1 << 30 };
    const struct dispatch *dispatch = waves.gang->dispatch;
    set_id(waves, TTMP9, position->cluster[0]);
    set_id(waves, TTMP7, (uint16_t)position->cluster[1] | position->cluster[2] << 16);
    if (dispatch->cluster[0])
        set_id(waves, TTMP6, cluster_word(dispatch, position));
    for (size_t slot = waves.first; slot < waves.end; slot++)
        waves.gang->rows[TTMP8][slot] = waves.gang->waves[slot].number << TTMP8_NUMBER_SHIFT | TTMP8_GRID_VALID;
}

static void set_info(struct waves waves, unsigned row)
{
    const unsigned shift = waves.gang->features->numbers_waves ? INFO_NUMBER_SHIFT : INFO_APPEND_TERM_SHIFT;
    for (size_t slot = waves.first; slot < waves.end; slot++) {
        const struct wave *wave = &waves.gang->waves[slot];
        waves.gang->rows[row][slot] =
            (uint32_t)(wave->number == 0) << INFO_FIRST_SHIFT | wave->number << shift | wave->workgroup->wave_count;
    }
}

static void set_system_sgprs(struct waves waves, const struct position *position)
{
    const struct dispatch *dispatch = waves.gang->dispatch;
    unsigned next = dispatch->user_sgpr_count;
    if (dispatch->features->architected_sgprs) {
        set_ttmps(waves, position);
    } else {
        UNROLLED_AXES
        for (unsigned axis = 0; axis < 3; axis++)
            if (dispatch->wants_workgroup_id[axis])
                set_id(waves, next++, position->cluster[axis]);
    }
    if (dispatch->wants_workgroup_info)
        set_info(waves, next);
}

static void unpack_item_ids(vreg *vgprs, uint32_t axes)
{
    for (unsigned axis = axes; axis-- > 0;)
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            vgprs[axis].u32[lane] = (uint32_t)bit_field(vgprs[0].u32[lane], axis * ITEM_ID_BITS, ITEM_ID_BITS);
}

/* Returns the ids of the work-items that follow. */
static const vreg *start_waves(struct waves waves, const vreg *item_ids)
{
    const struct dispatch *dispatch = waves.gang->dispatch;
    const uint64_t entry = dispatch->entry;
    const uint32_t item_id_vgprs = dispatch_item_id_vgprs(dispatch);
    struct wave *const first = &waves.gang->waves[waves.first], *const end = &waves.gang->waves[waves.end];
    for (struct wave *wave = first; wave < end; wave++) {
        wave->pc = entry;
        wave->joined_barrier = 0;
        wave->clock = 0;
        wave->vgprs[0] = *item_ids++;
    }
    for (struct wave *wave = first; item_id_vgprs > 1 && wave < end; wave++)
        unpack_item_ids(wave->vgprs, item_id_vgprs);
    for (struct wave *wave = first; dispatch->scratch_bytes && wave < end; wave++)
        clean_scratch(wave);
    waves.gang->live |= (1U << waves.end) - (1U << waves.first);
    return item_ids;
}

static void start_workgroup(const struct batch *batch, struct workgroup *workgroup, const struct position *position,
                            const vreg *item_ids, uint32_t items)
{
    const bool is_wave64 = batch->gangs->features->wave64;
    const uint32_t spare_items = items % (WAVE_LANES << is_wave64);
    workgroup->wave_count = ((items - 1) / WAVE_LANES >> is_wave64) + 1;
    workgroup_reset_barriers(workgroup);
    if (workgroup->lds_bytes)
        memset(workgroup->lds, 0, workgroup->lds_bytes);

    for (uint32_t i = 0, left = workgroup->wave_count << is_wave64; left; i++) {
        const unsigned first = (unsigned)__builtin_ctz(workgroup->slots[i]);
        const struct waves waves = {&workgroup->first_gang[i], first, MIN(first + left, batch->plan.gang_width)};
        left -= waves.end - first;
        set_system_sgprs(waves, position);
        item_ids = start_waves(waves, item_ids);
        if (!left && spare_items) {
            struct wave *last = &waves.gang->waves[waves.end - 1];
            wave_set_sgpr(last, SGPR_EXEC_LO, half_of_mask(low_bits(spare_items), 0));
            wave_set_sgpr(last, SGPR_EXEC_HI, half_of_mask(low_bits(spare_items), 1));
        }
    }
}

/* The last along an axis may be smaller than the rest. */
static __attribute__((noinline)) void start_uneven_workgroup(const struct batch *batch, struct workgroup *workgroup,
                                                             const struct position *position)
{
    const struct dispatch *dispatch = batch->gangs->dispatch;
    uint32_t sides[3];
    for (unsigned axis = 0; axis < 3; axis++) {
        bool partial = dispatch->last_block[axis] && workgroup->id[axis] == dispatch->grid[axis] - 1;
        sides[axis] = partial ? dispatch->last_block[axis] : dispatch->block[axis];
    }
    vreg partial_ids[MAX_WORKGROUP_ITEMS / WAVE_LANES];
    const bool is_whole = volume(sides) == volume(dispatch->block);
    if (!is_whole)
        number_items(partial_ids, sides, &batch->plan);
    start_workgroup(batch, workgroup, position, is_whole ? batch->item_ids : partial_ids, volume(sides));
}

/* Counts on with x fastest, and wraps to zero after the last. */
ALWAYS_INLINE void advance(uint32_t place[3], const uint32_t sides[3])
{
    UNROLLED_AXES
    for (unsigned axis = 0; axis < 3; axis++) {
        if (++place[axis] != sides[axis])
            return;
        place[axis] = 0;
    }
}

void batch_start(struct batch *batch, uint64_t first_cluster, uint32_t count)
{
    const struct dispatch *dispatch = batch->gangs->dispatch;
    for (uint32_t i = 0; i < batch->gang_count; i++)
        start_gang(&batch->gangs[i]);
    batch->polls = 0;

    struct position position = {0};
    uint32_t cluster_sides[3], grid_sides[3];
    UNROLLED_AXES
    for (unsigned axis = 0; axis < 3; axis++) {
        cluster_sides[axis] = MAX(dispatch->cluster[axis], 1);
        grid_sides[axis] = dispatch->cluster[0] ? dispatch->grid[axis] / cluster_sides[axis] : dispatch->grid[axis];
        const uint64_t beyond = first_cluster < grid_sides[axis] ? 0 : first_cluster / grid_sides[axis];
        position.cluster[axis] = (uint32_t)(first_cluster - beyond * grid_sides[axis]);
        first_cluster = beyond;
    }
    const bool is_uneven = dispatch->last_block[0] | dispatch->last_block[1] | dispatch->last_block[2];
    struct workgroup *workgroup = batch->workgroups;
    for (uint32_t cluster = 0; cluster < count; cluster++, advance(position.cluster, grid_sides)) {
        for (uint32_t rank = 0; rank < batch->plan.workgroups_per_cluster; rank++, workgroup++) {
            UNROLLED_AXES
            for (unsigned axis = 0; axis < 3; axis++)
                workgroup->id[axis] = position.cluster[axis] * cluster_sides[axis] + position.within[axis];
            if (is_uneven)
                start_uneven_workgroup(batch, workgroup, &position);
            else
                start_workgroup(batch, workgroup, &position, batch->item_ids, volume(dispatch->block));
            advance(position.within, cluster_sides);
        }
    }
}
