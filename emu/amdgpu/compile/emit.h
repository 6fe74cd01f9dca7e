/* Segments as C. */
#pragma once

#include "emu/amdgpu/compile/schedule.h"

#include <stdio.h>

/* Defines LOCAL(segmentN). Nothing but numbers comes from the guest's code. */
void emit_segment(FILE *out, const struct graph *graph, const struct schedule *schedule, unsigned number);
/* For the segments from 0 to below `count`. */
void emit_exports(FILE *out, unsigned count);
