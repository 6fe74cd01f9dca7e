#include "emu/runtime/trace/costs.h"

#include <stdlib.h>
#include <string.h>

static void costs_add(struct costs *sum, const struct costs *costs)
{
    for (unsigned cost = 0; cost < COST_COUNT; cost++)
        sum->of[cost] += costs->of[cost];
}

const char *costed_function(const struct costed *costed)
{
    return costed->symbol ? costed->symbol->name : costed->size ? "(no symbol)" : "(built-in routines)";
}

static struct costs costs_of(const hexwave_module *module, const struct decoded *decoded, const struct span *span)
{
    uint64_t runs = span->runs, vector = 0, valu = 0;
    for (unsigned i = 0; i < decoded->opcode_count; i++) {
        hexwave_opcode opcode;
        if (module->guest->describe_opcode(module->target, decoded->opcodes[i], &opcode) && opcode.vector) {
            vector++;
            valu += strncmp(opcode.name, "v_", 2) == 0;
        }
    }
    if (module->target->guest == GUEST_HEXAGON)
        return (struct costs){{[COST_INSTRUCTIONS] = runs * (decoded->size ? decoded->opcode_count : 1),
                               [COST_ISSUES] = runs,
                               [COST_VECTOR] = runs * vector}};
    return (struct costs){{[COST_INSTRUCTIONS] = runs,
                           [COST_ISSUES] = runs,
                           [COST_VECTOR] = vector ? runs : 0,
                           [COST_LANES] = vector ? span->lanes : 0,
                           [COST_VALU] = runs * valu,
                           [COST_DUAL] = valu == 2 ? runs * valu : 0}};
}

static bool append(struct cost_table *table, struct costed costed)
{
    if (table->count == table->capacity) {
        size_t capacity = 2 * table->capacity + 256;
        struct costed *all = reallocarray(table->all, capacity, sizeof *all);
        if (!all)
            return false;
        table->all = all;
        table->capacity = capacity;
    }
    table->all[table->count++] = costed;
    return true;
}

static bool add_span(struct cost_table *table, const struct span *span)
{
    for (uint64_t pc = span->start; span->runs > 0 && pc < span->end;) {
        struct decoded decoded;
        if (!module_decode(table->module, pc, &decoded, NULL))
            decoded = (struct decoded){0};
        if (!append(table, (struct costed){pc, decoded.size, .costs = costs_of(table->module, &decoded, span)}))
            return false;
        pc = decoded.size ? pc + decoded.size : span->end;
    }
    return true;
}

static int by_address(const void *left, const void *right)
{
    const struct costed *a = left, *b = right;
    return (a->pc > b->pc) - (a->pc < b->pc);
}

size_t merge_costed(struct costed *all, size_t count, costed_order *order)
{
    if (count == 0)
        return 0;
    qsort(all, count, sizeof *all, order);
    struct costed *last = all;
    for (const struct costed *next = all + 1; next < all + count; next++)
        if (order(last, next) == 0)
            costs_add(&last->costs, &next->costs);
        else
            *++last = *next;
    return (size_t)(last - all) + 1;
}

bool cost_table_fill(struct cost_table *table, const hexwave_module *module, const struct spans *spans, size_t threads)
{
    table->module = module;
    for (size_t thread = 0; thread < threads; thread++) {
        if (spans[thread].is_incomplete)
            return false;
        for (const struct span *span = spans[thread].newest; span; span = span->older)
            if (!add_span(table, span))
                return false;
        table->count = merge_costed(table->all, table->count, by_address);
    }
    for (size_t i = 0; i < table->count; i++) {
        struct costed *costed = &table->all[i];
        costed->symbol = symbols_at(&module->symbols, costed->pc);
        costed->line = module_source_line(module, costed->pc);
        costs_add(&table->total, &costed->costs);
    }
    return true;
}
