/* run's --trace and --profile options. */
#pragma once

#include "emu/tools/cli/job.h"

#include <hexwave/inspect.h>
#include <stdio.h>

/* Start from {0}. */
struct inspecting {
    bool traces, profiles;
    const char *workgroup_text, *waves_text, *lanes_text, *callgrind_path;
    uint32_t workgroup[3];
    hexwave_inspection inspection;

    struct output callgrind;
    FILE *callgrind_stream; /* collects the text until it is saved */
    char *callgrind_text;
    size_t callgrind_size;
};

void inspecting_add_options(struct syntax *syntax, struct inspecting *inspecting);
/* Adds to the job's launch whatever the options ask for. */
bool inspecting_open(struct inspecting *inspecting, struct job *job, hexwave_error *error);
/* Stages `callgrind`, if it was asked for. */
bool inspecting_stage(struct inspecting *inspecting, hexwave_error *error);
void inspecting_free(struct inspecting *inspecting);
