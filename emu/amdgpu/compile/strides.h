/* Addresses that are known from the first lane of each part. */
#pragma once

#include "emu/amdgpu/compile/graph.h"

/* Tries to show that in every part, `count` values each exceed their first lane by fixed differences: those of
 * `pattern` for the first value, and none for the others. Only the lanes of `mask` matter. If so it replaces each by a
 * row of first lanes, and adds the assumptions that this rests on. It sets `varies` unless all a wave's parts are
 * alike. */
bool find_first_lanes(struct graph *graph, node_id *values, unsigned count, node_id mask,
                      const struct lane_pattern *pattern, bool *varies);
