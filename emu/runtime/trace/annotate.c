#include "emu/runtime/trace/annotate.h"

#include "emu/runtime/trace/source_text.h"
#include "emu/support/sink.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { HOTTEST_SHOWN = 10 };

struct annotator {
    const struct cost_table *table;
    bool has_lanes;
    struct source_text source;
    struct buffered_sink out;
};

static double percent(uint64_t part, double whole) { return whole > 0 ? 100 * (double)part / whole : 0; }
static double share(const struct costs *costs, enum cost part, enum cost whole)
{
    return percent(costs->of[part], (double)costs->of[whole]);
}
static double lane_use(const struct annotator *annotator, const struct costs *costs)
{
    return percent(costs->of[COST_LANES], (double)costs->of[COST_VECTOR] * annotator->table->wave_size);
}

static void add_totals(struct annotator *annotator)
{
    struct buffered_sink *out = &annotator->out;
    const struct costs *total = &annotator->table->total;
    sink_printf(out, "profile: %" PRIu64 " instructions", total->of[COST_INSTRUCTIONS]);
    if (!annotator->has_lanes)
        sink_printf(out, " in %" PRIu64 " packets", total->of[COST_ISSUES]);
    sink_printf(out, "\n  %" PRIu64 " vector instructions (%.1f%%)", total->of[COST_VECTOR],
                share(total, COST_VECTOR, COST_INSTRUCTIONS));
    if (annotator->has_lanes)
        sink_printf(out, ", with %.1f%% of their lanes active\n  %" PRIu64 " VALU operations, %.1f%% dual-issued",
                    lane_use(annotator, total), total->of[COST_VALU], share(total, COST_DUAL, COST_VALU));
    sink_printf(out, "\n");
}

/* Columns */

static void add_heading(struct annotator *annotator, const char *subject)
{
    sink_printf(&annotator->out, "\n%12s  share  %s  %.500s\n", annotator->has_lanes ? "instructions" : "packets",
                annotator->has_lanes ? "lanes   dual" : "slots    HVX", subject);
}

static void add_percent_if(struct buffered_sink *out, bool applies, double value)
{
    if (applies)
        sink_printf(out, " %5.0f%%", value);
    else
        sink_printf(out, "%7s", "");
}

static void add_columns(struct annotator *annotator, const struct costs *costs)
{
    struct buffered_sink *out = &annotator->out;
    sink_printf(out, "%12" PRIu64 " %5.1f%%", costs->of[COST_ISSUES],
                percent(costs->of[COST_ISSUES], (double)annotator->table->total.of[COST_ISSUES]));
    if (annotator->has_lanes) {
        add_percent_if(out, costs->of[COST_VECTOR], lane_use(annotator, costs));
        add_percent_if(out, costs->of[COST_DUAL], share(costs, COST_DUAL, COST_VALU));
    } else {
        sink_printf(out, " %6.1f", (double)costs->of[COST_INSTRUCTIONS] / (double)costs->of[COST_ISSUES]);
        add_percent_if(out, costs->of[COST_VECTOR], share(costs, COST_VECTOR, COST_INSTRUCTIONS));
    }
    sink_printf(out, "  ");
}

static void add_source_line(struct annotator *annotator, const struct source_line *line)
{
    char buffer[MAX_SOURCE_LINE];
    struct file text = source_text_line(&annotator->source, line->at);
    sink_printf(&annotator->out, "%s%s%.*s\n", format_source_line(line, buffer), text.size ? ": " : "", (int)text.size,
                text.size ? (const char *)text.bytes : "");
}

/* The hottest functions and lines */

static int by_function(const void *left, const void *right)
{
    return strcmp(cost_entry_function(left), cost_entry_function(right));
}

static int by_line(const void *left, const void *right)
{
    const struct source_place *a = &((const struct cost_entry *)left)->line.at,
                              *b = &((const struct cost_entry *)right)->line.at;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line) : a->line ? strcmp(a->path, b->path) : 0;
}

static int hottest_first(const void *left, const void *right)
{
    const struct cost_entry *a = left, *b = right;
    uint64_t a_count = a->costs.of[COST_ISSUES], b_count = b->costs.of[COST_ISSUES];
    return a_count != b_count ? (a_count < b_count) - (a_count > b_count) : (a->pc > b->pc) - (a->pc < b->pc);
}

/* Sums the instructions that `order` holds equal, and returns how many of the sums to show. */
static size_t rank(const struct cost_table *table, cost_order *order, struct cost_entry *sums)
{
    memcpy(sums, table->all, table->count * sizeof *sums);
    size_t count = cost_entries_merge(sums, table->count, order);
    qsort(sums, count, sizeof *sums, hottest_first);
    return count < HOTTEST_SHOWN ? count : HOTTEST_SHOWN;
}

static bool add_hottest(struct annotator *annotator)
{
    struct cost_entry *sums = calloc(annotator->table->count, sizeof *sums);
    if (!sums)
        return false;
    size_t count = rank(annotator->table, by_function, sums);
    add_heading(annotator, "function");
    for (size_t i = 0; i < count; i++) {
        add_columns(annotator, &sums[i].costs);
        sink_printf(&annotator->out, "%.500s\n", cost_entry_function(&sums[i]));
    }

    count = rank(annotator->table, by_line, sums);
    if (count > 1 || sums->line.at.line) {
        add_heading(annotator, "source line");
        for (size_t i = 0; i < count; i++) {
            add_columns(annotator, &sums[i].costs);
            if (sums[i].line.at.line)
                add_source_line(annotator, &(struct source_line){.at = sums[i].line.at});
            else
                sink_printf(&annotator->out, "(no line)\n");
        }
    }
    free(sums);
    return true;
}

/* Disassembly */

static void add_disassembly(struct annotator *annotator)
{
    enum { INSTRUCTION_COLUMN = 46 };
    const struct cost_table *table = annotator->table;
    const struct cost_entry *previous = NULL;
    struct source_line line = {0};
    for (const struct cost_entry *entry = table->all; entry < table->all + table->count; entry++) {
        char instruction[MAX_DISASSEMBLY];
        struct text text = text_in(instruction, sizeof instruction);
        struct decoded decoded;
        if (!module_decode(table->module, entry->pc, &decoded, &text))
            continue;
        if (!previous || previous->symbol != entry->symbol) {
            add_heading(annotator, cost_entry_function(entry));
            line = (struct source_line){0};
        } else if (previous->pc + previous->size < entry->pc) {
            sink_printf(&annotator->out, "%*s...\n", INSTRUCTION_COLUMN, "");
        }
        if (entry->line.at.line && !source_lines_equal(&line, &entry->line)) {
            line = entry->line;
            sink_printf(&annotator->out, "%*s; ", INSTRUCTION_COLUMN, "");
            add_source_line(annotator, &line);
        }
        add_columns(annotator, &entry->costs);
        sink_printf(&annotator->out, "%8" PRIx64 ":  %s\n", entry->pc - table->module->load_bias, instruction);
        previous = entry;
    }
}

bool write_annotated_profile(const struct cost_table *table, hexwave_sink sink)
{
    struct annotator annotator = {table, table->module->target->guest == GUEST_AMDGPU, .out = {sink}};
    add_totals(&annotator);
    bool has_memory = table->count == 0 || add_hottest(&annotator);
    if (table->count > 0)
        add_disassembly(&annotator);
    sink_flush(&annotator.out);
    source_text_close(&annotator.source);
    return has_memory;
}
