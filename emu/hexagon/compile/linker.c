#include "emu/hexagon/compile/linker.h"

#include "emu/hexagon/interpreter/tlb.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/hexagon/state/memory.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MAX_ENTRIES = ENTRY_SLOTS / 2 };

static struct linker *linker_of(const struct thread *t) { return (struct linker *)t->code->gates; }

/* Entries */

static struct entry_slot *slot_of(const struct linker *linker, uint32_t address)
{
    unsigned slot = first_entry_slot(address);
    while (linker->slots[slot].tag && linker->slots[slot].tag != entry_tag(address))
        slot = (slot + 1) % ENTRY_SLOTS;
    return &linker->slots[slot];
}

bool linker_has_entry(const struct linker *linker, uint32_t address)
{
    return linker->entry_count > 0 && slot_of(linker, address)->tag;
}

static bool is_entry(struct thread *t, uint32_t address) { return linker_has_entry(linker_of(t), address); }

/* Only the slots in use are touched, since the others take no memory. */
static void remove_entries(struct linker *linker)
{
    for (unsigned i = 0; linker->entry_count > 0 && i < linker->unit_count; i++) {
        const struct unit_exports *exports = linker->units[i].data->exports;
        for (const struct unit_entry *entry = exports->entries; entry < exports->entries + exports->entry_count;
             entry++)
            for (unsigned slot = first_entry_slot(entry->address); linker->slots[slot].tag;
                 slot = (slot + 1) % ENTRY_SLOTS)
                linker->slots[slot].tag = 0;
    }
    linker->entry_count = 0;
}

/* A gate whose code keeps coming back at once is passed by, for longer each time. */
static void note_outcome(struct uop *gate, enum departure departure, int64_t instructions)
{
    enum { LONGEST_REST = 255 };
    static const int too_few[] = {[MOVED_ON] = 16, [DECLINED] = 256};
    const bool was_in_vain = instructions < too_few[departure];
    gate->skipped = was_in_vain ? (uint8_t)(gate->exit.cost / 2) : 0;
    gate->exit.cost = was_in_vain ? MIN(2 * gate->exit.cost + 1, LONGEST_REST) : 0;
}

/* A chain's budget bounds the interpreter's stack. Compiled code needs no such bound, and is slow to stop and start. */
static struct uop *run_gate(struct thread *t, struct uop *u)
{
    if (u->skipped > 0) {
        u->skipped--;
        return uop_next(t, u);
    }
    struct linker *linker = linker_of(t);
    const int64_t chain_budget = t->budget, budget = (int64_t)(linker->slice_end - instructions_executed(t));
    grant_instructions(t, (uint32_t)budget);
    enum departure departure = MOVED_ON;
    t->pc = u->exit.address;
    for (const struct entry_slot *slot; departure == MOVED_ON && t->budget > 0 && (slot = slot_of(linker, t->pc))->tag;)
        departure = slot->code(t, slot->data, t->budget, t->pc);
    linker->compiled_instructions += (uint64_t)(budget - t->budget);
    note_outcome(u, departure, budget - t->budget);
    if (t->budget > chain_budget)
        grant_instructions(t, (uint32_t)chain_budget);

    struct cached_block *block = cache_find(t->code, t->pc);
    if (!block || t->budget <= 0 || (linker->stops_at_interpreter && !block->has_gate)) {
        t->code->has_jumped_indirectly = true;
        return NULL;
    }
    struct uop *next = block_entry(block) + block->has_gate;
    return next->run.plain(t, next);
}

/* Windows */

ALWAYS_INLINE bool aim_window(struct thread *t, struct unit_data *u, const struct window_shape *shape,
                              const struct region *region, struct code_span span)
{
    const int64_t step = INT64_C(1) << shape->alignment_log2;
    const int64_t first = ((int64_t)span.start - shape->start + step - 1) & -step;
    const int64_t last = (int64_t)span.end - shape->end;
    if ((region->allowed & shape->access) != shape->access || last < first)
        return false;
    const int64_t count = ((last - first) >> shape->alignment_log2) + 1;
    struct tlb_entry *window = &u->cells[shape->cell].window;
    struct window_history *history = &u->histories[shape - u->exports->windows];
    if (window->count == 0) {
        t->code->tlb_entries[t->code->tlb_entry_count++] = window;
        *history = (struct window_history){0};
    }
    *window = (struct tlb_entry){(uint32_t)first, (uint32_t)MIN(count, UINT32_MAX),
                                 (uint8_t *)((uintptr_t)region->data - region->base)};
    *place_at(history, (unsigned)(region - t->machine.space->regions)) = *window;
    return true;
}

/* The interpreter deals with all but a plain access: faults, the ends of buffers, and stores to code. */
static bool move_window(struct thread *t, struct unit_data *u, const struct window_shape *shape, uint32_t address)
{
    const uint64_t start = (uint64_t)((int64_t)address + shape->start);
    const uint32_t size = (uint32_t)(shape->end - shape->start);
    const struct region *region = hexagon_find_region(t, address);
    if (!region || !region_holds(region, start, size) || address % (1U << shape->alignment_log2) != 0)
        return false;
    struct code_span span = {region->base, region->base + region->size};
    if (shape->access & ACCESS_WRITE && region->allowed & ACCESS_EXECUTE) {
        if (cache_watches_writes(t->code, (uint32_t)start, size))
            return false;
        span = hexagon_avoid_code(t->code, span, (uint32_t)start, size);
    }
    return aim_window(t, u, shape, region, span);
}

enum departure hexagon_miss_window(struct thread *t, struct unit_data *u, int64_t budget, uint32_t address,
                                   unsigned window)
{
    const struct window_shape *shape = &u->exports->windows[window];
    t->pc = shape->pc;
    t->budget = budget;
    return move_window(t, u, shape, address) ? MOVED_ON : DECLINED;
}

void linker_aim_inner_windows(struct linker *linker, struct thread *t, const struct region *region)
{
    for (unsigned i = 0; linker->entry_count > 0 && i < linker->unit_count; i++) {
        struct unit_data *u = linker->units[i].data;
        for (const struct window_shape *shape = u->exports->windows;
             shape < u->exports->windows + u->exports->window_count; shape++)
            if (!linker_has_entry(linker, shape->pc))
                aim_window(t, u, shape, region, (struct code_span){region->base, region->base + region->size});
    }
}

/* Units */

void linker_add(struct linker *linker, struct unit *unit)
{
    const struct unit_exports *exports = unit_exports(unit);
    if (!linker->slots)
        linker->slots = calloc(ENTRY_SLOTS, sizeof *linker->slots);
    if (!linker->parked)
        linker->parked = aligned_alloc(_Alignof(struct parked_chain), VECTOR_REGISTERS * sizeof *linker->parked);
    struct unit_data *data = calloc(1, sizeof *data + exports->cell_count * sizeof *data->cells +
                                           exports->window_count * sizeof *data->histories);
    if (!linker->slots || !linker->parked || !data || linker->unit_count == MAX_UNITS) {
        free(data);
        unit_release(unit);
        return;
    }
    *data = (struct unit_data){linker->slots, exports, linker->parked,
                               (struct window_history *)&data->cells[exports->cell_count]};
    linker->units[linker->unit_count++] = (struct linked_unit){unit, data};
}

static bool is_in_place(const struct thread *t, const struct unit_exports *exports)
{
    const uint8_t *bytes = (const uint8_t *)exports->words;
    for (const struct unit_span *span = exports->spans; span < exports->spans + exports->span_count; span++) {
        const struct region *region = space_find(t->machine.space, span->address);
        if (!region || !region_holds(region, span->address, span->size) || !(region->allowed & ACCESS_EXECUTE) ||
            (region->allowed & ACCESS_WRITE && !exports->allows_writable_code) ||
            memcmp(region->data + (span->address - region->base), bytes, span->size) != 0)
            return false;
        bytes += span->size;
    }
    return true;
}

static void attach_unit(struct linker *linker, struct thread *t, struct unit_data *u)
{
    const struct unit_exports *exports = u->exports;
    if ((exports->hidden_bits == ASSUMES_NO_HIDDEN_BITS && t->code->keeps_hidden_bits) ||
        linker->entry_count + exports->entry_count > MAX_ENTRIES || !is_in_place(t, exports) ||
        !cache_reserve(t->code, 0, exports->span_count))
        return;
    for (const struct unit_span *span = exports->spans; span < exports->spans + exports->span_count; span++)
        cache_watch_code(t->code, span->address, span->size);
    for (const struct unit_entry *entry = exports->entries; entry < exports->entries + exports->entry_count; entry++)
        *slot_of(linker, entry->address) = (struct entry_slot){entry_tag(entry->address), entry->code, u};
    linker->entry_count += exports->entry_count;
}

void linker_attach(struct linker *linker, struct thread *t)
{
    size_t windows = 0;
    cache_flush(t);
    remove_entries(linker);
    for (unsigned i = 0; i < linker->unit_count; i++) {
        struct unit_data *u = linker->units[i].data;
        for (uint32_t j = 0; j < u->exports->window_count; j++)
            u->cells[u->exports->windows[j].cell].window = (struct tlb_entry){0};
        windows += u->exports->window_count;
        t->code->keeps_hidden_bits |= u->exports->hidden_bits == KEEPS_HIDDEN_BITS;
    }
    const bool has_room = cache_reserve(t->code, windows, 0);
    for (unsigned i = 0; has_room && i < linker->unit_count; i++)
        attach_unit(linker, t, linker->units[i].data);
    linker->gates = (struct gates){is_entry, run_gate};
    t->code->gates = &linker->gates;
}

void linker_collect_counts(struct linker *linker, uint64_t *counts)
{
    for (unsigned i = 0; i < linker->unit_count; i++) {
        struct unit_data *u = linker->units[i].data;
        const struct counted_opcode *first = u->exports->opcodes, *end = first + u->exports->opcode_count;
        for (const struct counted_opcode *each = first; each < end; each++)
            counts[each->opcode] += u->cells[each->cell].runs;
        for (const struct counted_opcode *each = first; each < end; each++)
            u->cells[each->cell].runs = 0;
    }
}

void linker_clear(struct linker *linker)
{
    for (unsigned i = 0; i < linker->unit_count; i++) {
        free(linker->units[i].data);
        unit_release(linker->units[i].unit);
    }
    free(linker->slots);
    free(linker->parked);
    linker->slots = NULL;
    linker->parked = NULL;
    linker->unit_count = linker->entry_count = 0;
}
