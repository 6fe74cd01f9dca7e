/* The JSON of `hexwave bench`, and comparison with an earlier one. */
#pragma once

#include "emu/tools/cli/bench/measurement.h"

#include <jansson.h>

void baseline_print(const struct measurements *list);
/* The results of an earlier --json, to be released with json_decref. */
json_t *baseline_open(const char *path, hexwave_error *error);
/* Fails with HEXWAVE_FINDING and the regressions: medians more than `percent` slower, whose samples do not overlap. */
bool baseline_compare(json_t *baseline, const struct measurements *list, double percent, hexwave_error *error);
