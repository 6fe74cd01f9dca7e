#include "emu/runtime/trace/callgrind.h"

#include "emu/runtime/trace/printer.h"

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

static void add_costs(struct printer *printer, const struct event *events, const struct costs *costs)
{
    for (; events->name; events++)
        printer_add(printer, " %" PRIu64, costs->of[events->cost]);
    printer_add(printer, "\n");
}

/* The format has no escapes, so a name ends at its first line break. */
static void add_name(struct printer *printer, const char *key, const char *name)
{
    size_t length = strcspn(name, "\r\n"), most = MAX_PRINTED_AT_ONCE / 2;
    printer_add(printer, "%s%.*s\n", key, (int)(length < most ? length : most), name);
}

static void add_header(struct printer *printer, const struct event *events, const struct cost_table *table)
{
    printer_add(printer, "# callgrind format\nversion: 1\ncreator: hexwave %s\n", hexwave_version());
    add_name(printer, "cmd: ", table->module->name);
    printer_add(printer, "positions: instr line\n");
    for (const struct event *event = events; event->name; event++)
        printer_add(printer, "event: %s : %s\n", event->name, event->meaning);
    printer_add(printer, "events:");
    for (const struct event *event = events; event->name; event++)
        printer_add(printer, " %s", event->name);
    printer_add(printer, "\nsummary:");
    add_costs(printer, events, &table->total);
    add_name(printer, "\nob=", table->module->name);
}

/* Its own if any instruction comes from there, since callgrind_annotate stumbles over a file that has no costs. */
static const char *file_of_function(const struct costed *first, const struct costed *end)
{
    const char *inlined = "???";
    for (const struct costed *costed = first; costed < end && costed->symbol == first->symbol; costed++) {
        if (costed->line.call.line)
            inlined = costed->line.at.path;
        else if (costed->line.at.line)
            return costed->line.at.path;
    }
    return inlined;
}

void write_callgrind(const struct cost_table *table, hexwave_sink sink)
{
    const struct event *events = table->module->target->guest == GUEST_AMDGPU ? amdgpu_events : hexagon_events;
    struct printer printer = {sink};
    add_header(&printer, events, table);
    const char *home = "", *file = "";
    for (size_t i = 0; i < table->count; i++) {
        const struct costed *costed = &table->all[i];
        if (i == 0 || costed_function(costed) != costed_function(costed - 1)) {
            file = home = file_of_function(costed, table->all + table->count);
            add_name(&printer, "\nfl=", home);
            add_name(&printer, "fn=", costed_function(costed));
        }
        const char *path = costed->line.at.line ? costed->line.at.path : home;
        if (strcmp(path, file) != 0)
            add_name(&printer, strcmp(path, home) == 0 ? "fe=" : "fi=", file = path);
        printer_add(&printer, "0x%" PRIx64 " %u", costed->size ? costed->pc - table->module->load_bias : 0,
                    costed->line.at.line);
        add_costs(&printer, events, &costed->costs);
    }
    printer_flush(&printer);
}
