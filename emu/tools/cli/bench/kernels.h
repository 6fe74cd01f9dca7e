/* Timing whole kernels: the user's own, and the built-in workloads. */
#pragma once

#include "emu/tools/cli/bench/measurement.h"
#include "emu/tools/cli/launch/launch.h"

/* Every run starts from the same buffers, and no file is written. `macs` may be 0. */
bool bench_launch(struct cli_launch *launch, const char *name, uint64_t macs, size_t samples, struct measurements *list,
                  hexwave_error *error);

/* Those workloads that suit the options' target, if there is one, and whose names match. */
bool bench_workloads(const struct load_options *options, const char *only, size_t samples, struct measurements *list,
                     hexwave_error *error);
