/* One --arg or --global, from its text to a buffer and back to a file. */
#pragma once

#include "emu/tools/cli/launch/arg_spec.h"
#include "emu/tools/cli/output.h"

/* Start from {0}. */
struct arg {
    char *label; /* "argument 2 (out:y.npy:f32:64)" */
    struct arg_spec spec;
    struct ndarray input;
    struct output output;
    hexwave_buffer *buffer;
    hexwave_argument argument;
};

/* `role` starts the label. An alias may name one of the `earlier` arguments. */
bool arg_open(struct arg *arg, hexwave_device *device, const char *role, const char *text, const struct arg *earlier,
              size_t earlier_count, hexwave_error *error);
void arg_close(struct arg *arg);

const struct ndarray_layout *arg_layout(const struct arg *arg);
/* Stages the buffer in its output file, if it has one. */
bool arg_stage(struct arg *arg, hexwave_error *error);
