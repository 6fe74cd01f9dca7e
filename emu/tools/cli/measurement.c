#include "emu/tools/cli/measurement.h"

#include "emu/support/array.h"
#include "emu/support/error.h"
#include "emu/support/file.h"
#include "isa/text.h"

#include <jansson.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT_VERSION = 1, REGRESSIONS_SHOWN = 30 };

static int compare_reals(double a, double b) { return (a > b) - (a < b); }
static int ascending(const void *a, const void *b) { return compare_reals(*(const double *)a, *(const double *)b); }

struct timing timing_of(double *samples, size_t count)
{
    qsort(samples, count, sizeof *samples, ascending);
    return (struct timing){(samples[(count - 1) / 2] + samples[count / 2]) / 2, samples[0], samples[count - 1]};
}

bool measurements_add(struct measurements *list, struct measurement measurement, hexwave_error *error)
{
    return ARRAY_APPEND(list->all, list->count, list->capacity, measurement) || fail_no_memory(error);
}

static double speedup(const struct measurement *opcode) { return opcode->reference_seconds / opcode->seconds.median; }
static double spread_percent(struct timing timing) { return 100 * (timing.slowest - timing.fastest) / timing.median; }

static int in_report_order(const void *left, const void *right)
{
    const struct measurement *a = left, *b = right;
    if (a->is_opcode != b->is_opcode)
        return a->is_opcode ? -1 : 1;
    return a->is_opcode ? compare_reals(speedup(a), speedup(b)) : strcmp(a->name, b->name);
}

static void print_opcodes(const struct measurement *opcodes, size_t count)
{
    printf("%-40s%-13s%-8s%10s%8s%14s%10s\n", "opcode", "target", "host", "ns", "spread", "reference ns", "speed-up");
    double logarithms = 0;
    for (const struct measurement *m = opcodes; m < opcodes + count; m++) {
        printf("%-40s%-13s%-8s%10.2f%7.0f%%%14.1f%10.1f\n", m->name, m->target, m->host, m->seconds.median * 1e9,
               spread_percent(m->seconds), m->reference_seconds * 1e9, speedup(m));
        logarithms += log(speedup(m));
    }
    printf("geometric mean of %zu speed-ups: %.1f\n", count, exp(logarithms / (double)count));
}

static void print_kernels(const struct measurement *kernels, size_t count)
{
    printf("%-24s%-13s%-8s%10s%8s%12s%14s%10s\n", "kernel", "target", "host", "ms", "spread", "M instr/s",
           "G lane-ops/s", "G MAC/s");
    for (const struct measurement *m = kernels; m < kernels + count; m++) {
        double seconds = m->seconds.median;
        printf("%-23s %-13s%-8s%10.3f%7.0f%%%12.0f%14.1f", m->name, m->target, m->host, seconds * 1e3,
               spread_percent(m->seconds), (double)m->instructions / seconds / 1e6,
               (double)m->lane_operations / seconds / 1e9);
        if (m->macs)
            printf("%10.1f", (double)m->macs / seconds / 1e9);
        putchar('\n');
    }
}

void measurements_print_table(struct measurements *list)
{
    qsort(list->all, list->count, sizeof *list->all, in_report_order);
    size_t opcodes = 0;
    while (opcodes < list->count && list->all[opcodes].is_opcode)
        opcodes++;
    if (opcodes > 0)
        print_opcodes(list->all, opcodes);
    if (opcodes > 0 && opcodes < list->count)
        putchar('\n');
    if (opcodes < list->count)
        print_kernels(list->all + opcodes, list->count - opcodes);
}

/* JSON holds only Unicode, so in a file's name that is not UTF-8 each byte past ASCII is spelled \xNN. */
static json_t *json_of_name(const char *name)
{
    json_t *string = json_string(name);
    if (string)
        return string;
    char spelled[4 * NAME_MAX + 1];
    struct text text = text_in(spelled, sizeof spelled);
    for (const unsigned char *byte = (const unsigned char *)name; *byte; byte++)
        text_add(&text, *byte > SCHAR_MAX ? "\\x%02x" : "%c", *byte);
    return json_string(spelled);
}

/* What makes two measurements comparable. */
static json_t *identity_of(const struct measurement *m)
{
    return json_pack("{s:s, s:o, s:s, s:s, s:I}", "kind", m->is_opcode ? "opcode" : "kernel", "name",
                     json_of_name(m->name), "target", m->target, "host", m->host, "threads",
                     (json_int_t)(m->is_opcode ? 1 : m->threads));
}

static json_t *json_of(const struct measurement *m)
{
    double seconds = m->seconds.median;
    json_t *object = identity_of(m);
    json_object_update_new(object, json_pack("{s:f, s:f, s:f}", "seconds", seconds, "fastest", m->seconds.fastest,
                                             "slowest", m->seconds.slowest));
    if (m->is_opcode)
        json_object_update_new(
            object, json_pack("{s:f, s:f}", "reference_seconds", m->reference_seconds, "speedup", speedup(m)));
    else
        json_object_update_new(object, json_pack("{s:I, s:f, s:f, s:o}", "instructions", (json_int_t)m->instructions,
                                                 "instructions_per_second", (double)m->instructions / seconds,
                                                 "lane_operations_per_second", (double)m->lane_operations / seconds,
                                                 "macs_per_second",
                                                 m->macs ? json_real((double)m->macs / seconds) : json_null()));
    return object;
}

void measurements_print_json(struct measurements *list)
{
    qsort(list->all, list->count, sizeof *list->all, in_report_order);
    json_t *results = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(results, json_of(&list->all[i]));
    json_t *root =
        json_pack("{s:i, s:s, s:o}", "version", FORMAT_VERSION, "hexwave", hexwave_version(), "results", results);
    json_dumpf(root, stdout, JSON_INDENT(1) | JSON_REAL_PRECISION(6));
    putchar('\n');
    json_decref(root);
}

static bool unpack_timing(json_t *result, struct timing *timing)
{
    return json_unpack(result, "{s:F, s:F, s:F}", "seconds", &timing->median, "fastest", &timing->fastest, "slowest",
                       &timing->slowest) == 0 &&
           timing->median > 0;
}

static bool check_baseline(json_t *root, hexwave_error *error)
{
    json_t *version = json_object_get(root, "version"), *results = json_object_get(root, "results");
    if (json_is_integer(version) && json_integer_value(version) > FORMAT_VERSION)
        return fail(error, HEXWAVE_BAD_INPUT, "its format, version %lld, needs a newer hexwave",
                    json_integer_value(version));
    if (json_integer_value(version) != FORMAT_VERSION || !json_is_array(results))
        return fail(error, HEXWAVE_BAD_INPUT, "not the output of hexwave bench --json");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!unpack_timing(json_array_get(results, i), &(struct timing){0}))
            return fail(error, HEXWAVE_BAD_INPUT, "result %zu lacks its seconds, fastest or slowest", i + 1);
    return true;
}

json_t *baseline_open(const char *path, hexwave_error *error)
{
    struct file file;
    if (!file_open(path, &file, error))
        return NULL;
    json_error_t problem;
    struct file text = file_as_text(file);
    json_t *root = json_loadb((const char *)text.bytes, text.size, 0, &problem);
    file_close(&file);
    if (root ? check_baseline(root, error)
             : fail(error, HEXWAVE_BAD_INPUT, "not JSON in UTF-8: line %d: %s", problem.line, problem.text))
        return root;
    json_decref(root);
    fail_within(error, path);
    return NULL;
}

static json_t *earlier_result(json_t *results, const struct measurement *m)
{
    json_t *identity = identity_of(m), *found = NULL;
    for (size_t i = 0; !found && i < json_array_size(results); i++) {
        found = json_array_get(results, i);
        for (void *at = json_object_iter(identity); found && at; at = json_object_iter_next(identity, at))
            if (!json_equal(json_object_iter_value(at), json_object_get(found, json_object_iter_key(at))))
                found = NULL;
    }
    json_decref(identity);
    return found;
}

bool baseline_compare(json_t *baseline, const struct measurements *list, double percent, hexwave_error *error)
{
    size_t compared = 0, regressions = 0;
    fail(error, HEXWAVE_FINDING, "slower than the baseline:");
    for (const struct measurement *m = list->all; m < list->all + list->count; m++) {
        struct timing before;
        if (!unpack_timing(earlier_result(json_object_get(baseline, "results"), m), &before))
            continue;
        compared++;
        double slower = 100 * (m->seconds.median / before.median - 1);
        if (slower > percent && m->seconds.fastest > before.slowest && regressions++ < REGRESSIONS_SHOWN)
            error_add(error, "\n  %s (%s, %s) by %.0f%%: %.3g s, was %.3g s", m->name, m->target, m->host, slower,
                      m->seconds.median, before.median);
    }
    if (compared == 0)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "the baseline has none of these measurements: names, targets, hosts and threads must match");
    error_add(error, "\n  %zu of the %zu measurements that it also has", regressions, compared);
    return regressions == 0;
}
