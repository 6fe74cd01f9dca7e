/* The options that say what to load and on which host, for every command that takes a FILE. */
#pragma once

#include "emu/tools/cli/options.h"

/* Start from {0}. */
struct load_options {
    const char *host, *target, *kernel, *compile;
    uint64_t threads, hvx_length, forced_hvx_length, wave_size;
    struct string_list compiler_flags;
};

struct loaded {
    hexwave_device *device;
    hexwave_module *module;
};

void load_add_options(struct syntax *syntax, struct load_options *options);
/* The options that apply to any launch, whoever makes it. */
void limits_add_options(struct syntax *syntax, struct load_options *options, hexwave_launch *launch);

/* Without a path there is only a device. Close it whether or not this succeeds. */
bool loaded_open(struct loaded *loaded, const struct load_options *options, const char *path, hexwave_error *error);
/* For one that has a device but no module. */
bool loaded_open_module(struct loaded *loaded, const struct load_options *options, const char *path,
                        hexwave_error *error);
/* hexwave_run, which Ctrl-C and SIGTERM stop. */
bool loaded_run(const struct loaded *loaded, const hexwave_launch *launch, hexwave_result *result,
                hexwave_error *error);
void loaded_close(struct loaded *loaded);
