#pragma once

#include "emu/tools/cli/measurement.h"
#include "emu/tools/cli/source.h"

/* Times each matching vector opcode on the reference, and on the options' host or else every vector host. */
bool bench_opcodes(const struct source_options *options, const char *only, size_t samples, struct measurements *list,
                   hexwave_error *error);
