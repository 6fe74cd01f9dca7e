#include "emu/tools/cli/launch/stats.h"

#include "emu/support/error.h"

#include <jansson.h>
#include <stdlib.h>

static json_t *count(uint64_t value) { return json_integer((json_int_t)value); }

bool stats_stage(struct output *output, const struct stats *stats, hexwave_error *error)
{
    const hexwave_result *result = &stats->result;
    json_t *root = json_pack("{s:s, s:s, s:o, s:f}", "target", stats->target, "host", stats->host, "instructions",
                             count(result->instructions), "seconds", result->seconds);
    const hexwave_compile_stats *compiled = &stats->compiled;
    const double share = result->instructions ? (double)compiled->instructions / (double)result->instructions : 0;
    json_object_update_new(root, json_pack("{s:o, s:f, s:f}", "compiled_instructions", count(compiled->instructions),
                                           "compiled_share", share, "compile_seconds", compiled->seconds));
    if (compiled->problem)
        json_object_set_new(root, "compile_problem", json_string(compiled->problem) ?: json_string("unprintable"));
    if (stats->has_cycles)
        json_object_update_new(root, json_pack("{s:o, s:o, s:o}", "packets", count(result->packets), "cycles",
                                               count(result->cycles), "stall_cycles", count(result->stall_cycles)));
    json_t *opcodes = json_object();
    for (size_t i = 0; i < result->opcode_count; i++)
        json_object_set_new(opcodes, result->opcodes[i].opcode, count(result->opcodes[i].count));
    json_object_set_new(root, "opcodes", opcodes);

    char *text = json_dumps(root, JSON_INDENT(2) | JSON_REAL_PRECISION(9));
    json_decref(root);
    if (!text)
        return fail_no_memory(error);
    bool staged = output_stage(output, file_of_string(text), file_of_string("\n"), error);
    free(text);
    return staged;
}
