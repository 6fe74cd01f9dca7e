#include "emu/runtime/trace/callgrind.h"

#include "emu/support/sink.h"

#include <inttypes.h>
#include <string.h>

struct event {
    enum cost cost;
    const char *name, *meaning;
};

/* Each list ends with an event that has no name. */
static const struct event amdgpu_events[] = {
    {COST_INSTRUCTIONS, "Instructions", "Wave-instructions"},     {COST_VECTOR, "Vector", "Vector instructions"},
    {COST_LANES, "Lanes", "Active lanes of vector instructions"}, {COST_VALU, "VALU", "Vector ALU operations"},
    {COST_DUAL, "Dual", "Dual-issued vector ALU operations"},     {0},
};
static const struct event hexagon_events[] = {
    {COST_ISSUES, "Packets", "Packets"},
    {COST_INSTRUCTIONS, "Instructions", "Instructions"},
    {COST_VECTOR, "Vector", "HVX instructions"},
    {0},
};

static void add_costs(struct buffered_sink *out, const struct event *events, const struct costs *costs)
{
    for (; events->name; events++)
        sink_printf(out, " %" PRIu64, costs->of[events->cost]);
    sink_printf(out, "\n");
}

/* The format has no escapes, so a name ends at its first line break. */
static void add_name(struct buffered_sink *out, const char *key, const char *name)
{
    size_t length = strcspn(name, "\r\n"), most = MAX_PRINTED_AT_ONCE / 2;
    sink_printf(out, "%s%.*s\n", key, (int)(length < most ? length : most), name);
}

static void add_header(struct buffered_sink *out, const struct event *events, const struct cost_table *table)
{
    sink_printf(out, "# callgrind format\nversion: 1\ncreator: hexwave %s\n", hexwave_version());
    add_name(out, "cmd: ", table->module->name);
    sink_printf(out, "positions: instr line\n");
    for (const struct event *event = events; event->name; event++)
        sink_printf(out, "event: %s : %s\n", event->name, event->meaning);
    sink_printf(out, "events:");
    for (const struct event *event = events; event->name; event++)
        sink_printf(out, " %s", event->name);
    sink_printf(out, "\nsummary:");
    add_costs(out, events, &table->total);
    add_name(out, "\nob=", table->module->name);
}

/* Its own if any instruction comes from there, since callgrind_annotate stumbles over a file that has no costs. */
static const char *file_of_function(const struct cost_entry *first, const struct cost_entry *end)
{
    const char *inlined = "???";
    for (const struct cost_entry *entry = first; entry < end && entry->symbol == first->symbol; entry++) {
        if (entry->line.call.line)
            inlined = entry->line.at.path;
        else if (entry->line.at.line)
            return entry->line.at.path;
    }
    return inlined;
}

void write_callgrind(const struct cost_table *table, hexwave_sink sink)
{
    const struct event *events = table->module->target->guest == GUEST_AMDGPU ? amdgpu_events : hexagon_events;
    struct buffered_sink out = {sink};
    add_header(&out, events, table);
    const char *home = "", *file = "";
    for (size_t i = 0; i < table->count; i++) {
        const struct cost_entry *entry = &table->all[i];
        if (i == 0 || cost_entry_function(entry) != cost_entry_function(entry - 1)) {
            file = home = file_of_function(entry, table->all + table->count);
            add_name(&out, "\nfl=", home);
            add_name(&out, "fn=", cost_entry_function(entry));
        }
        const char *path = entry->line.at.line ? entry->line.at.path : home;
        if (strcmp(path, file) != 0)
            add_name(&out, strcmp(path, home) == 0 ? "fe=" : "fi=", file = path);
        sink_printf(&out, "0x%" PRIx64 " %u", entry->size ? entry->pc - table->module->load_bias : 0,
                    entry->line.at.line);
        add_costs(&out, events, &entry->costs);
    }
    sink_flush(&out);
}
