/* run's --trace and --profile options. */
#pragma once

#include "emu/tools/cli/launch/launch.h"

#include <hexwave/inspect.h>
#include <stdio.h>

/* Start from {0}. */
struct inspection_options {
    bool traces, profiles;
    const char *workgroup_text, *waves_text, *lanes_text, *callgrind_path;
    uint32_t workgroup[3];
    hexwave_inspection inspection;

    struct output callgrind;
    FILE *callgrind_stream; /* collects the text until it is saved */
    char *callgrind_text;
    size_t callgrind_size;
};

void inspection_add_options(struct syntax *syntax, struct inspection_options *options);
/* Adds to the launch whatever the options ask for. */
bool inspection_options_open(struct inspection_options *options, struct cli_launch *launch, hexwave_error *error);
/* Stages `callgrind`, if it was asked for. */
bool inspection_options_stage(struct inspection_options *options, hexwave_error *error);
void inspection_options_free(struct inspection_options *options);
