#include "emu/tools/fuzz/report.h"

#include "emu/support/error.h"
#include "emu/tools/fuzz/protocol.h"
#include "emu/tools/fuzz/race.h"
#include "isa/text.h"

#include <stdlib.h>
#include <string.h>

enum { REPORT_SIZE = 2 * FUZZ_LISTING_SIZE, MOST_INPUTS = 40, MOST_DWORDS = 8, MOST_OUTPUTS = 16 };

static void print_input(const struct fuzz_case *test, uint32_t location, struct text *text)
{
    const struct fuzz_location *facts = &test->layout->locations[location];
    unsigned shown = 0;
    text_add(text, "  in    %-10s", facts->name);
    for (uint32_t i = 0; i < facts->size / 4; i++) {
        uint32_t dword = fuzz_dword(test, location, i);
        if (facts->size == 4)
            text_add(text, " %08x", dword);
        else if (dword != 0 && shown++ < MOST_DWORDS)
            text_add(text, " [%u] %08x", i, dword);
    }
    if (shown > MOST_DWORDS)
        text_add(text, " and %u more", shown - MOST_DWORDS);
    text_add(text, "\n");
}

static void print_inputs(const struct fuzz_case *test, struct text *text)
{
    unsigned shown = 0;
    for (uint32_t location = 0; location < test->layout->location_count; location++)
        if (test->is_listed[location] && shown++ < MOST_INPUTS)
            print_input(test, location, text);
    if (shown > MOST_INPUTS)
        text_add(text, "  in    and %u more\n", shown - MOST_INPUTS);
}

static void print_outputs(const struct fuzz_comparator *comparator, struct text *text)
{
    unsigned shown = 0;
    for (uint32_t location = 0; location < comparator->layout.location_count; location++) {
        const struct fuzz_location *facts = &comparator->layout.locations[location];
        for (uint32_t i = 0; i < facts->size / 4; i++) {
            if (!fuzz_comparator_sees_difference(comparator, location, i) || shown++ >= MOST_OUTPUTS)
                continue;
            text_add(text, "  out   %-10s", facts->name);
            if (facts->size > 4)
                text_add(text, " [%u]", i);
            text_add(text, " %08x by the reference, %08x by %s\n", fuzz_dword(&comparator->wanted, location, i),
                     fuzz_dword(&comparator->given, location, i), comparator->other_name);
        }
    }
    if (shown > MOST_OUTPUTS)
        text_add(text, "  out   and %u more\n", shown - MOST_OUTPUTS);
}

static void print_statuses(const struct fuzz_comparator *comparator, struct text *text)
{
    text_add(text, "  out   status %d by the reference, %d by %s\n", comparator->wanted.status,
             comparator->given.status, comparator->other_name);
    for (unsigned i = 0; i < comparator->machine_count; i++) {
        const struct fuzz_machine *machine = &comparator->machines[i];
        bool has_stopped =
            i == 0 ? comparator->wanted.status != HEXWAVE_OK
                   : comparator->given.status != HEXWAVE_OK && host_name(machine->host) == comparator->other_name;
        if (has_stopped)
            text_add(text, "  why   %s\n", machine->error.message);
    }
}

static bool print_notes(struct fuzz_comparator *comparator, struct fuzz_finding finding, struct text *text,
                        hexwave_error *error)
{
    const struct fuzz_case *test = &finding.cases[finding.count - 1];
    bool races = false;
    if (!fuzz_find_race(&comparator->machines[0], test, &races, error))
        return false;
    if (races)
        text_add(text, "  note  the answer depends on the order of the waves\n");
    if (fuzz_comparator_limitation(comparator))
        text_add(text, "  note  %s\n", fuzz_comparator_limitation(comparator));
    if (comparator->peer && fuzz_case_is_approximate(test))
        text_add(text, "  note  the opcode is approximate, but this is beyond its bound\n");
    if (!finding.repeats)
        text_add(text, "  note  it does not repeat from a fresh start, so a replay weighs the saved answer\n");
    else if (finding.count > 1)
        text_add(text, "  note  it differs only after earlier cases, of which %zu are saved with it\n",
                 finding.count - 1);
    return true;
}

static char *saved_case(const struct fuzz_comparator *comparator, struct fuzz_finding finding, const char *opcode)
{
    json_t *saved = fuzz_write_request(&finding.cases[finding.count - 1]);
    json_t *before = finding.count > 1 ? json_array() : NULL;
    bool is_whole = true;
    for (size_t i = 0; i + 1 < finding.count; i++)
        is_whole &= json_array_append_new(before, fuzz_write_request(&finding.cases[i])) == 0;
    json_t *additions = json_pack(
        "{s:s, s:o, s:o, s:o*, s:o*, s:o*}", "opcode", opcode, "reference", fuzz_write_answer(&comparator->wanted),
        "other", fuzz_write_answer(&comparator->given), "before", before, "repeats",
        finding.repeats ? NULL : json_false(), "compiled", comparator->options->compiles ? json_true() : NULL);
    if (json_object_update_new(saved, additions) == 0 && is_whole)
        return fuzz_write_line(saved);
    json_decref(saved);
    return NULL;
}

void fuzz_report_verdict(const struct fuzz_comparator *comparator, enum fuzz_verdict verdict, uint32_t opcode)
{
    const hexwave_fuzz_options *options = comparator->options;
    const struct target *target = comparator->layout.target;
    const char *name = fuzz_describe_opcode(target, opcode).name;
    if (verdict == VERDICT_KNOWN && options->on_known)
        options->on_known(options->context, target->name, name, comparator->known_reason);
    if (verdict == VERDICT_UNIMPLEMENTED && options->on_unimplemented)
        options->on_unimplemented(options->context, target->name, name);
}

static bool report_in(char *report, struct fuzz_comparator *comparator, struct fuzz_finding finding,
                      hexwave_error *error)
{
    const hexwave_fuzz_options *options = comparator->options;
    const struct fuzz_case *test = &finding.cases[finding.count - 1];
    const struct fuzz_layout *layout = &comparator->layout;
    const char *opcode = fuzz_describe_opcode(layout->target, test->opcode).name;
    struct text text = text_in(report, REPORT_SIZE);
    text_add(&text, "%s %s: %s differs from the reference", layout->target->name, opcode, comparator->other_name);
    if (options->compiles)
        text_add(&text, " (compiled)");
    if (layout->wave_size == 64)
        text_add(&text, " (wave64)");
    if (layout->setting != layout->guest->settings[0].value)
        text_add(&text, " (%s %u)", layout->guest->setting_name, layout->setting);
    if (layout->workgroups > 1)
        text_add(&text, " (workgroups %u)", layout->workgroups);
    text_add(&text, "\n  code  ");
    fuzz_case_print_code(test, "\n  code  ", &text);
    text_add(&text, "\n");
    print_inputs(test, &text);
    if (comparator->wanted.status != comparator->given.status)
        print_statuses(comparator, &text);
    else
        print_outputs(comparator, &text);
    if (!print_notes(comparator, finding, &text, error))
        return false;

    char *saved = saved_case(comparator, finding, opcode);
    if (saved && strlen(saved) >= HEXWAVE_MAX_CASE_BYTES && finding.count > 1) { /* a replay would refuse it */
        free(saved);
        return report_in(report, comparator, (struct fuzz_finding){test, 1, .repeats = false}, error);
    }
    if (!saved)
        return fail_no_memory(error);
    if (options->on_difference)
        options->on_difference(options->context,
                               &(hexwave_fuzz_difference){layout->target->name, opcode, report, saved});
    free(saved);
    return true;
}

bool fuzz_report(struct fuzz_comparator *comparator, struct fuzz_finding finding, hexwave_error *error)
{
    char *report = malloc(REPORT_SIZE);
    bool done = report ? report_in(report, comparator, finding, error) : fail_no_memory(error);
    free(report);
    return done;
}
