/* From a graph to the text of a unit. */
#pragma once

#include "emu/hexagon/compile/graph.h"

/* What a unit's text depends on, besides the guest code that it states. It has no padding, since keys hold it. */
struct unit_settings {
    uint32_t version, host, vector_bytes;
    uint16_t allows_misaligned, counts_opcodes;
};

/* The graph's registers have been placed. NULL if there is no memory. */
char *hexagon_emit_unit(const struct graph *graph, struct unit_settings settings);
