#include "emu/amdgpu/check/races.h"

#include "emu/amdgpu/check/deferred_reads.h"
#include "emu/amdgpu/check/happens_before.h"
#include "emu/amdgpu/check/report.h"
#include "emu/support/array.h"
#include "emu/support/pages.h"

#include <stdlib.h>
#include <sys/mman.h>

static size_t table_size(uint64_t region_size) { return (region_size / LINE_BYTES + 2) * sizeof(struct line); }

/* Page faults would take most of the time of a kernel that streams, so all but a small start is in huge pages. A table
 * that is too large for the history to fill may be used only here and there. */
void *reserve_table(size_t size)
{
    enum { SMALL_START = 256 << 10 };
    char *table = pages_reserve(size);
    if (table && size > SMALL_START && size <= GLOBAL_RECORDS * sizeof(struct record))
        madvise(table + SMALL_START, size - SMALL_START, MADV_HUGEPAGE);
    return table;
}

static void forget_region(struct kernel_check *check, struct reached_region *region)
{
    pages_free(check->lines[region->slot], table_size(region->size));
    check->lines[region->slot] = NULL;
    *region = check->reached[--check->reached_count];
}

bool follow_regions(struct kernel_check *check)
{
    const struct space *space = check->dispatch->module->space;
    struct line **lines = (struct line **)calloc(space->slot_count, sizeof *lines);
    if (!lines)
        return false;
    for (size_t i = check->reached_count; i-- > 0;) {
        struct reached_region *known = &check->reached[i];
        if (space->regions[known->slot].base == known->base && space->regions[known->slot].size == known->size)
            lines[known->slot] = check->lines[known->slot];
        else
            forget_region(check, known);
    }
    free((void *)check->lines);
    check->lines = lines;
    return true;
}

void forget_global_lines(struct kernel_check *check)
{
    while (check->reached_count > 0)
        forget_region(check, check->reached);
    check->history.used = check->history.first_free = 0;
}

/* NULL if there is no memory. A full history starts over, which can hide a race but never makes one up. */
static struct line *global_line(struct kernel_check *check, const struct region *region, uint64_t address)
{
    if (history_is_full(&check->history))
        forget_global_lines(check);
    const size_t slot = (size_t)(region - check->dispatch->module->space->regions);
    struct line **table = &check->lines[slot];
    if (!*table && ARRAY_APPEND(check->reached, check->reached_count, check->reached_capacity,
                                (struct reached_region){slot, region->base, region->size}))
        *table = reserve_table(table_size(region->size));
    check->findings->is_out_of_memory |= !*table;
    return *table ? *table + (address / LINE_BYTES - region->base / LINE_BYTES) : NULL;
}

static void note_transfer(struct wave_shadow *wave, struct record *record, uint64_t address, const struct piece *pieces,
                          uint32_t count)
{
    record->counter = (uint8_t)__builtin_ctz(wave->gang->insn->counters);
    struct transfers *transfers = &wave->order->transfers[record->counter];
    record->tick = transfers->issued;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++) {
        uint32_t line = (uint32_t)((int64_t)(address / LINE_BYTES) + piece->line);
        transfers->first_line = line < transfers->first_line || !transfers->end_line ? line : transfers->first_line;
        transfers->end_line = line >= transfers->end_line ? line + 1 : transfers->end_line;
    }
}

/* A transfer may stay outstanding through any number of barriers. */
static void note_lds_write(const struct wave_shadow *wave, enum record_kind kind)
{
    struct workgroup_shadow *group = wave->group;
    uint32_t quiet_from = is_transfer(kind) ? UINT32_MAX : wave->order->phase + 1;
    if (group->deferred_count)
        enter_deferred_reads(group);
    group->quiet_from = quiet_from > group->quiet_from ? quiet_from : group->quiet_from;
}

void record_pieces(const struct recorder *recorder, const struct region *region, uint64_t address,
                   const struct piece *pieces, uint32_t count)
{
    struct wave_shadow *wave = recorder->wave;
    struct kernel_check *check = wave->gang->check;
    if (region && !(region->allowed & ACCESS_WRITE))
        return;
    if (!region && recorder->kind != RECORD_READ)
        note_lds_write(wave, recorder->kind);
    struct line *first = region ? global_line(check, region, address) : &wave->group->lines[address / LINE_BYTES];
    if (!first)
        return;
    struct history *history = region ? &check->history : wave->group->history;
    struct visit visit;
    visit.record = recorder->earlier ? *recorder->earlier : record_of(wave, recorder->kind);
    visit.waited = wave->order->waited;
    visit.group = &wave->group->clocks;
    visit.launch = &check->clocks;
    visit.changes = is_reported(wave->gang->insn, FINDING_RACE) ? NULL : recorder->changes;
    visit.context = recorder->context;
    visit.conflict.bytes = 0;
    if (is_transfer(recorder->kind))
        note_transfer(wave, &visit.record, address, pieces, count);

    address -= address % LINE_BYTES;
    for (const struct piece *piece = pieces; piece < pieces + count; piece++)
        history_visit(history, first + piece->line, address + (uint64_t)piece->line * LINE_BYTES, piece->bytes, &visit);
    if (visit.conflict.bytes)
        report_conflict(wave, &visit, !region);
}

void record_range(const struct recorder *recorder, const struct region *region, uint64_t address, uint64_t size)
{
    for (uint64_t end = address + size; address < end; address = align_up(address + 1, LINE_BYTES))
        record_pieces(recorder, region, address, &(struct piece){bytes_in_line(address, end - address)}, 1);
}
