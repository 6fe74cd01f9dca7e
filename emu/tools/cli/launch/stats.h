#pragma once

#include "emu/tools/cli/output.h"

#include <hexwave/compile.h>

struct stats {
    const char *target, *host;
    bool has_cycles;
    hexwave_result result;
    hexwave_compile_stats compiled;
};

/* Stages the JSON object of --stats. */
bool stats_stage(struct output *output, const struct stats *stats, hexwave_error *error);
