#include "emu/tools/cli/bench/baseline.h"

#include "emu/support/error.h"
#include "emu/support/file.h"

#include <limits.h>
#include <stdio.h>

enum { FORMAT_VERSION = 1, REGRESSIONS_SHOWN = 30 };

/* JSON holds only Unicode, so in a file's name that is not UTF-8 each byte past ASCII is spelled \xNN. */
static json_t *json_of_name(const char *name)
{
    json_t *string = json_string(name);
    if (string)
        return string;
    const unsigned char *bytes = (const unsigned char *)name;
    char spelled[4 * NAME_MAX + 1] = "", *end = spelled;
    for (size_t i = 0; bytes[i] && i < NAME_MAX; i++)
        end += sprintf(end, bytes[i] > SCHAR_MAX ? "\\x%02x" : "%c", bytes[i]);
    return json_string(spelled);
}

/* What makes two measurements comparable. */
static json_t *identity_of(const struct measurement *m)
{
    return json_pack("{s:s, s:o, s:s, s:s, s:I, s:o*}", "kind", m->is_opcode ? "opcode" : "kernel", "name",
                     json_of_name(m->name), "target", m->target, "host", m->host, "threads",
                     (json_int_t)(m->is_opcode ? 1 : m->threads), "wave_size", m->is_wave64 ? json_integer(64) : NULL);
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
    if (!m->is_opcode)
        json_object_set_new(object, "compiled_instructions", json_integer((json_int_t)m->compiled_instructions));
    return object;
}

void baseline_print(const struct measurements *list)
{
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
        if (!m->is_wave64 && json_object_get(found, "wave_size"))
            found = NULL;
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
        return fail(
            error, HEXWAVE_BAD_INPUT,
            "the baseline has none of these measurements: names, targets, wave sizes, hosts and threads must match");
    error_add(error, "\n  %zu of the %zu measurements that it also has", regressions, compared);
    return regressions == 0;
}
