/* A launch as the command line describes it, for every command that runs a user's code. */
#pragma once

#include "emu/tools/cli/launch/arg.h"
#include "emu/tools/cli/launch/load.h"

/* Start from {0}. */
struct launch_options {
    struct load_options load;
    struct string_list arguments, globals;
    uint64_t lds_bytes;
    hexwave_launch config; /* the members that an option sets directly */
};

void launch_add_options(struct syntax *syntax, struct launch_options *options);
void launch_options_free(struct launch_options *options);

struct cli_launch {
    struct loaded loaded;
    struct arg *args; /* the arguments, then the globals */
    size_t arg_count;
    hexwave_argument *arguments;
    hexwave_global *globals;
    hexwave_launch config;
};

/* `operands` is FILE, a program's own arguments, then NULL. The launch is to be closed whether or not this succeeds. */
bool launch_open(struct cli_launch *launch, const struct launch_options *options, char **operands,
                 hexwave_error *error);
void launch_close(struct cli_launch *launch);
