/* The options that say what to load and on which host, for every command that takes a FILE. */
#pragma once

#include "emu/tools/cli/options.h"

/* Start from {0}. */
struct source_options {
    const char *host, *target, *kernel;
    uint64_t threads, hvx_length, forced_hvx_length;
    struct text_list compiler_flags;
};

struct source {
    hexwave_device *device;
    hexwave_module *module;
};

void source_add_options(struct syntax *syntax, struct source_options *options);
/* The options that apply to any launch, whoever makes it. */
void add_launch_options(struct syntax *syntax, struct source_options *options, hexwave_launch *launch);

/* Without a path there is only a device. The source is to be closed whether or not this succeeds. */
bool source_open(struct source *source, const struct source_options *options, const char *path, hexwave_error *error);
/* For a source that has a device but no module. */
bool source_load(struct source *source, const struct source_options *options, const char *path, hexwave_error *error);
/* hexwave_run, which Ctrl-C and SIGTERM stop. */
bool source_run(const struct source *source, const hexwave_launch *launch, hexwave_result *result,
                hexwave_error *error);
void source_close(struct source *source);

/* Writes to the process's standard output and error. */
extern const hexwave_sink standard_streams;
