/* From instructions, through the IR, to a segment's graph. */
#pragma once

#include "emu/amdgpu/compile/graph.h"

/* Fills the graph with as many instructions from `first` on as one segment can have, from none to `limit`. Where
 * they are a loop, it has up to `trips` of that. */
void lower_segment(struct graph *graph, const struct flow_step *first, unsigned limit, unsigned trips);
