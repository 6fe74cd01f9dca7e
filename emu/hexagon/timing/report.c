#include "emu/hexagon/timing/report.h"

#include "emu/hexagon/timing/loops.h"
#include "isa/hexagon/print.h"
#include "isa/hexagon/resources.h"

#include <inttypes.h>

enum {
    MOST_LOOPS = 10,
    HOT_PERCENT = 1,     /* of all cycles */
    STALLED_PERCENT = 5, /* of a loop's cycles */
    FULL_PERCENT = 95,
    PARAGRAPH_BYTES = 2048,
    STANDARD_ERROR = 2,
};

struct report {
    const struct profile *profile;
    const hexwave_module *module;
    unsigned core;
    struct totals total;
    struct text text;
    hexwave_sink sink;
};

static double percent(double part, uint64_t whole) { return 100 * part / (double)whole; }

static void end_paragraph(struct report *report)
{
    report->sink.write(report->sink.context, STANDARD_ERROR, report->text.start, report->text.length);
    report->text = text_in(report->text.start, report->text.capacity);
}

static void add_address(struct report *report, uint32_t address)
{
    text_add(&report->text, "0x%" PRIx64, address - report->module->load_bias);
}

/* A set of enum hex_resource. */
static unsigned resources_of(const struct hex_packet *packet, unsigned core)
{
    uint16_t taken = 0;
    hex_assign_resources(packet, core, &taken, NULL);
    taken &= ~((1u << HEX_SLOTS) - 1);
    for (int i = 0; i < packet->count; i++)
        taken |= 1u << packet->instructions[i].slot;
    return taken;
}

static void write_totals(struct report *report)
{
    uint64_t cycles = cycles_of(report->total), uses[HEX_RESOURCE_COUNT] = {0};
    text_add(&report->text, "%s: %" PRIu64 " packets, %" PRIu64 " cycles, %" PRIu64 " stall cycles (%.1f%%)\n",
             report->module->target->name, report->total.packets, cycles, report->total.stall_cycles,
             percent(report->total.stall_cycles, cycles));
    for (size_t i = 0; i < report->profile->count; i++) {
        const struct timed_packet *timed = &report->profile->packets[i];
        for (unsigned rest = resources_of(&timed->packet, report->core); rest; rest &= rest - 1)
            uses[__builtin_ctz(rest)] += timed->runs;
    }
    for (enum hex_resource resource = 0; resource < HEX_UNIT_Z; resource++)
        text_add(&report->text, "  %-9s %12" PRIu64 " %5.1f%%\n", hex_resource_name(resource), uses[resource],
                 percent(uses[resource], cycles));
    end_paragraph(report);
}

static void add_instruction(struct report *report, const char *role, const struct timed_packet *timed, unsigned index)
{
    text_add(&report->text, "\n    %s ", role);
    add_address(report, timed->packet.address);
    if (index < timed->packet.count) { /* else the code has been overwritten */
        text_add(&report->text, ": ");
        hex_print_instruction(&timed->packet.instructions[index], &report->text);
    }
}

static void add_dependency(struct report *report, const struct loop *loop)
{
    const struct timed_packet *worst = loop->head;
    for (const struct timed_packet *timed = loop->head; timed <= loop->tail; timed++)
        if (timed->stall_cycles > worst->stall_cycles)
            worst = timed;
    const struct dependency *cause = &worst->cause;
    text_add(&report->text, "the dependency through ");
    hex_print_register(hex_class_of_file(cause->file), cause->number, &report->text);
    text_add(&report->text, ", of latency %u", cause->latency);
    add_instruction(report, "from", profile_find(report->profile, cause->producer_address), cause->producer);
    add_instruction(report, "to  ", worst, cause->consumer);
}

static void add_bound(struct report *report, const struct loop *loop)
{
    struct text *text = &report->text;
    uint64_t cycles = cycles_of(loop->totals);
    struct pressure pressure = highest_pressure(loop, report->core);
    if (percent(loop->totals.stall_cycles, cycles) >= STALLED_PERCENT) {
        add_dependency(report, loop);
    } else if (percent(pressure.cycles, cycles) >= FULL_PERCENT) {
        hex_print_resources(pressure.resources, text);
    } else {
        text_add(text, "its number of packets; ");
        hex_print_resources(pressure.resources, text);
        text_add(text, " would allow %.2f cycles", pressure.cycles / (double)loop->iterations);
    }
}

static void write_loop(struct report *report, const struct loop *loop)
{
    struct text *text = &report->text;
    uint32_t address = loop->head->packet.address;
    uint64_t cycles = cycles_of(loop->totals);
    double iterations = (double)loop->iterations;
    text_add(text, "loop at ");
    add_address(report, address);
    const struct symbol *symbol = symbols_at(&report->module->symbols, address);
    if (symbol)
        text_add(text, " (%.200s+0x%" PRIx64 ")", symbol->name, address - symbol->address);
    text_add(text, ": %" PRIu64 " iterations, %.1f%% of all cycles\n", loop->iterations,
             percent(cycles, cycles_of(report->total)));
    text_add(text, "  %.2f cycles per iteration: %.2f packets, %.2f stalls", (double)cycles / iterations,
             (double)loop->totals.packets / iterations, (double)loop->totals.stall_cycles / iterations);
    if (loop->inner_cycles)
        text_add(text, "; %.2f in inner loops", (double)loop->inner_cycles / iterations);
    text_add(text, "\n  bound by ");
    add_bound(report, loop);
    text_add(text, "\n");
    end_paragraph(report);
}

void write_timing_report(const struct profile *profile, const hexwave_module *module, hexwave_sink sink)
{
    char buffer[PARAGRAPH_BYTES];
    struct report report = {
        .profile = profile,
        .module = module,
        .core = hex_core_of(module->target),
        .total = add_up(profile->packets, profile->packets + profile->count - 1),
        .text = text_in(buffer, sizeof buffer),
        .sink = sink,
    };
    write_totals(&report);

    struct loop loops[MOST_LOOPS];
    size_t count = find_hot_loops(profile, loops, MOST_LOOPS);
    for (const struct loop *loop = loops; loop < loops + count; loop++)
        if (percent(cycles_of(loop->totals) - loop->inner_cycles, cycles_of(report.total)) >= HOT_PERCENT)
            write_loop(&report, loop);
}
