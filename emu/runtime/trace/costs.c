#include "emu/runtime/trace/costs.h"

#include "emu/support/array.h"
#include "emu/support/text.h"

#include <stdlib.h>
#include <string.h>

static void costs_add(struct costs *sum, const struct costs *costs)
{
    for (unsigned cost = 0; cost < COST_COUNT; cost++)
        sum->of[cost] += costs->of[cost];
}

const char *cost_entry_function(const struct cost_entry *entry)
{
    return entry->symbol ? entry->symbol->name : entry->size ? "(no symbol)" : "(built-in routines)";
}

static struct costs costs_of(const hexwave_module *module, const struct decoded *decoded,
                             const struct block_counter *counter)
{
    uint64_t runs = counter->runs, vector = 0, valu = 0;
    for (unsigned i = 0; i < decoded->opcode_count; i++) {
        hexwave_opcode opcode;
        if (module->guest->describe_opcode(module->target, decoded->opcodes[i], &opcode) && opcode.vector) {
            vector++;
            valu += has_prefix(opcode.name, "v_");
        }
    }
    if (module->target->guest == GUEST_HEXAGON)
        return (struct costs){{[COST_INSTRUCTIONS] = runs * (decoded->size ? decoded->opcode_count : 1),
                               [COST_ISSUES] = runs,
                               [COST_VECTOR] = runs * vector}};
    return (struct costs){{[COST_INSTRUCTIONS] = runs,
                           [COST_ISSUES] = runs,
                           [COST_VECTOR] = vector ? runs : 0,
                           [COST_LANES] = vector ? counter->lanes : 0,
                           [COST_VALU] = runs * valu,
                           [COST_DUAL] = valu == 2 ? runs * valu : 0}};
}

static bool add_block(struct cost_table *table, const struct block_counter *counter)
{
    for (uint64_t pc = counter->start; counter->runs > 0 && pc < counter->end;) {
        struct decoded decoded;
        if (!module_decode(table->module, pc, &decoded, NULL))
            decoded = (struct decoded){0};
        struct cost_entry entry = {pc, decoded.size, .costs = costs_of(table->module, &decoded, counter)};
        if (!ARRAY_APPEND(table->all, table->count, table->capacity, entry))
            return false;
        pc = decoded.size ? pc + decoded.size : counter->end;
    }
    return true;
}

static int by_address(const void *left, const void *right)
{
    const struct cost_entry *a = left, *b = right;
    return (a->pc > b->pc) - (a->pc < b->pc);
}

size_t cost_entries_merge(struct cost_entry *all, size_t count, cost_order *order)
{
    if (count == 0)
        return 0;
    qsort(all, count, sizeof *all, order);
    struct cost_entry *last = all;
    for (const struct cost_entry *next = all + 1; next < all + count; next++)
        if (order(last, next) == 0)
            costs_add(&last->costs, &next->costs);
        else
            *++last = *next;
    return (size_t)(last - all) + 1;
}

bool cost_table_fill(struct cost_table *table, const hexwave_module *module, const struct block_counters *counters,
                     size_t threads)
{
    table->module = module;
    for (size_t thread = 0; thread < threads; thread++) {
        if (counters[thread].is_incomplete)
            return false;
        table->wave_size = counters[thread].wave_size ? counters[thread].wave_size : table->wave_size;
        for (const struct block_counter *counter = counters[thread].newest; counter; counter = counter->older)
            if (!add_block(table, counter))
                return false;
        table->count = cost_entries_merge(table->all, table->count, by_address);
    }
    for (size_t i = 0; i < table->count; i++) {
        struct cost_entry *entry = &table->all[i];
        entry->symbol = symbols_at(&module->symbols, entry->pc);
        entry->line = module_source_line(module, entry->pc);
        costs_add(&table->total, &entry->costs);
    }
    return true;
}
