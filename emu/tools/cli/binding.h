/* One --arg or --global, from its text to a buffer and back to a file. */
#pragma once

#include "emu/tools/cli/output.h"
#include "emu/tools/cli/spec.h"

/* Start from {0}. */
struct binding {
    char *label; /* "argument 2 (out:y.npy:f32:64)" */
    struct spec spec;
    struct array input;
    struct output output;
    hexwave_buffer *buffer;
    hexwave_argument argument;
};

/* `role` starts the label. An alias may name one of the `earlier` arguments. */
bool binding_open(struct binding *binding, hexwave_device *device, const char *role, const char *text,
                  const struct binding *earlier, size_t earlier_count, hexwave_error *error);
void binding_close(struct binding *binding);

const struct layout *binding_layout(const struct binding *binding);
/* Stages the buffer in its output file, if it has one. */
bool binding_stage(struct binding *binding, hexwave_error *error);
