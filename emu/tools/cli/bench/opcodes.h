#pragma once

#include "emu/tools/cli/bench/measurement.h"
#include "emu/tools/cli/launch/load.h"

/* Times each matching vector opcode on the reference, and on the options' host or else every vector host. */
bool bench_opcodes(const struct load_options *options, const char *only, size_t samples, struct measurements *list,
                   hexwave_error *error);
