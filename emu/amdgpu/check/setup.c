/* Making and freeing the state of a checked launch. */
#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/check/races.h"
#include "emu/support/pages.h"

#include <stdlib.h>

enum { LOCAL_RECORDS_PER_LINE = 128 };

/* One mapping holds all that goes with a batch. Only what is used of it takes up memory. */
struct batch_shadow {
    struct batch_shadow *next;
    size_t size;
    struct history history;
    struct gang_shadow *gangs;
    struct workgroup_shadow *groups;
    uint32_t group_count, line_count, register_count;
    struct line *lines;
    uint64_t *defined;
    struct deferred_read *deferred;
    struct shadow *shadows; /* each slot's registers, then its scratch */
    size_t shadows_per_slot;
};

/* Gives the offset of the next `count` items. */
static size_t set_aside(size_t *size, size_t count, size_t item_size)
{
    size_t start = align_up(*size, LINE_BYTES);
    *size = start + count * item_size;
    return start;
}

static struct batch_shadow *create_shadow(struct kernel_check *check, uint32_t gang_count, uint32_t group_count)
{
    const struct dispatch *dispatch = check->dispatch;
    struct batch_shadow shadow = {.next = check->batches,
                                  .size = sizeof shadow,
                                  .group_count = group_count,
                                  .line_count = dispatch->lds_bytes / LINE_BYTES + 1,
                                  .register_count = FIRST_VGPR + dispatch->vgpr_count};
    shadow.shadows_per_slot = shadow.register_count + dispatch->scratch_bytes / sizeof(uint32_t);
    uint32_t all_lines = shadow.group_count * shadow.line_count;
    shadow.history = (struct history){.capacity = all_lines * LOCAL_RECORDS_PER_LINE, .is_local = true};
    size_t gangs = set_aside(&shadow.size, gang_count, sizeof *shadow.gangs);
    size_t groups = set_aside(&shadow.size, shadow.group_count, sizeof *shadow.groups);
    size_t lines = set_aside(&shadow.size, all_lines, sizeof *shadow.lines);
    size_t defined = set_aside(&shadow.size, all_lines, sizeof *shadow.defined);
    size_t deferred = set_aside(&shadow.size, (size_t)shadow.group_count * MAX_DEFERRED_READS, sizeof *shadow.deferred);
    size_t records = set_aside(&shadow.size, shadow.history.capacity, sizeof *shadow.history.records);
    size_t slots = (size_t)group_count * dispatch_waves_per_workgroup(dispatch) * halves_of(dispatch->features);
    size_t shadows = set_aside(&shadow.size, shadow.shadows_per_slot * slots, sizeof *shadow.shadows);
    char *start = pages_reserve(shadow.size);
    if (!start)
        return NULL;
    shadow.gangs = (struct gang_shadow *)(start + gangs);
    shadow.groups = (struct workgroup_shadow *)(start + groups);
    shadow.lines = (struct line *)(start + lines);
    shadow.defined = (uint64_t *)(start + defined);
    shadow.deferred = (struct deferred_read *)(start + deferred);
    shadow.history.records = (struct record *)(start + records);
    shadow.shadows = (struct shadow *)(start + shadows);
    return check->batches = memcpy(start, &shadow, sizeof shadow);
}

/* What the dispatcher gives a wave is defined, and nothing else. */
static void start_gang(struct gang_shadow *shadow, const struct gang *gang, uint32_t register_count)
{
    const struct dispatch *dispatch = gang->dispatch;
    unsigned given = dispatch->user_sgpr_count + dispatch->wants_workgroup_info + dispatch->wants_scratch_offset;
    for (unsigned axis = 0; axis < 3 && !gang->features->architected_sgprs; axis++)
        given += dispatch->wants_workgroup_id[axis];
    for (unsigned reg = 0; reg < register_count; reg++) {
        shadow->summaries[reg] = (struct register_summary){.undefined = UINT16_MAX};
        shadow->unwritten[reg] = UINT16_MAX;
    }
    memset(shadow->summaries, 0, given * sizeof *shadow->summaries);
    memset(&shadow->summaries[SGPR_TTMP0], 0, (SGPR_M0 - SGPR_TTMP0) * sizeof *shadow->summaries);
    shadow->summaries[SGPR_EXEC_LO] = shadow->summaries[SGPR_EXEC_HI] = (struct register_summary){0};
    memset(&shadow->summaries[FIRST_VGPR], 0, dispatch_item_id_vgprs(dispatch) * sizeof *shadow->summaries);

    shadow->loads_overlap = false;
    for (unsigned counter = 0; counter < LOAD_COUNTERS; counter++)
        shadow->queues[counter].count = 0;
}

static void start_groups(struct batch_shadow *shadow, const struct workgroup *workgroups, const uint32_t grid[3])
{
    size_t all_lines = (size_t)shadow->group_count * shadow->line_count;
    shadow->history.used = shadow->history.first_free = 0;
    memset(shadow->lines, 0, all_lines * sizeof *shadow->lines);
    memset(shadow->defined, 0, all_lines * sizeof *shadow->defined);
    for (size_t i = 0; i < shadow->group_count; i++) {
        const uint32_t *id = workgroups[i].id;
        shadow->groups[i] = (struct workgroup_shadow){.number = id[0] + grid[0] * (id[1] + grid[1] * id[2]),
                                                      .wave_count = workgroups[i].wave_count,
                                                      .history = &shadow->history,
                                                      .deferred = shadow->deferred + i * MAX_DEFERRED_READS,
                                                      .lines = shadow->lines + i * shadow->line_count,
                                                      .defined = shadow->defined + i * shadow->line_count};
    }
}

static void start_slot(struct wave *wave, struct workgroup_shadow *group, struct shadow *registers,
                       struct shadow *scratch)
{
    struct wave_shadow *shadow = shadow_of_wave(wave), *lower = shadow - wave->half;
    *shadow = (struct wave_shadow){.wave = wave,
                                   .gang = wave->gang->shadow,
                                   .group = group,
                                   .scalars = wave->half ? lower->scalars : registers,
                                   .vectors = registers,
                                   .scratch = scratch,
                                   .order = &lower->lower_order,
                                   .own_slot = (uint16_t)(1U << wave->slot),
                                   .whole_slots = (uint16_t)wave_slots(wave),
                                   .half = (uint8_t)wave->half,
                                   .halves = (uint8_t)halves_of(wave->gang->features)};
    group->waves[wave->number] = shadow->order;
}

bool check_start(struct kernel_check *check, struct gang *gangs, uint32_t gang_count,
                 const struct workgroup *workgroups, uint32_t workgroup_count)
{
    struct batch_shadow *shadow =
        gangs->shadow ? gangs->shadow->batch : create_shadow(check, gang_count, workgroup_count);
    check->findings->is_out_of_memory |= !shadow;
    if (!shadow) {
        for (uint32_t i = 0; i < gang_count; i++)
            gangs[i].live = 0;
        return false;
    }
    start_groups(shadow, workgroups, check->dispatch->grid);
    struct shadow *next = shadow->shadows;
    for (uint32_t i = 0; i < gang_count; i++) {
        struct gang *gang = &gangs[i];
        gang->shadow = &shadow->gangs[i];
        gang->shadow->check = check;
        gang->shadow->batch = shadow;
        start_gang(gang->shadow, gang, shadow->register_count);
        for (slot_set rest = gang->live; rest; next += shadow->shadows_per_slot) {
            struct wave *wave = &gang->waves[take_lowest(&rest)];
            struct workgroup_shadow *group = &shadow->groups[wave->workgroup - workgroups];
            start_slot(wave, group, next, next + shadow->register_count);
        }
    }
    return true;
}

void check_destroy(struct kernel_check *check)
{
    while (check->batches) {
        struct batch_shadow *shadow = check->batches;
        check->batches = shadow->next;
        pages_free(shadow, shadow->size);
    }
    for (uint32_t i = 0; i < check->insn_count; i++) {
        for (unsigned way = 0; way < FOOTPRINT_WAYS; way++) {
            free(check->insns[i]->footprints[0][way]);
            free(check->insns[i]->footprints[1][way]);
        }
        free(check->insns[i]);
    }
    if (check->lines)
        forget_global_lines(check);
    if (check->history.records)
        pages_free(check->history.records, GLOBAL_RECORDS * sizeof(struct record));
    free((void *)check->insns);
    free((void *)check->lines);
    free(check->reached);
    pages_free(check, sizeof *check);
}

struct kernel_check *check_create(const struct dispatch *dispatch, struct findings *findings)
{
    struct kernel_check *check = pages_allocate(sizeof *check);
    if (!check)
        return NULL;
    check->dispatch = dispatch;
    check->findings = findings;
    check->clocks.now = 1;
    check->history = (struct history){reserve_table(GLOBAL_RECORDS * sizeof(struct record)), GLOBAL_RECORDS};
    if (check->history.records && follow_regions(check))
        return check;
    check_destroy(check);
    return NULL;
}

bool check_resume(struct kernel_check *check)
{
    for (size_t i = 0; i < check->insn_count; i++)
        check->insns[i]->region = NULL;
    return follow_regions(check);
}
