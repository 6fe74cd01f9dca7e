/* Output files that appear whole or not at all. */
#pragma once

#include "emu/support/file.h"

/* Start from {0}. */
struct output {
    const char *path; /* as the user gave it */
    char *resolved;   /* absolute and free of links; NULL for a device, pipe or stream, which is written in place */
    int descriptor;   /* of a stream that the process already has, such as /dev/stderr; else negative */
    char *temporary;
};

/* Checks that the file could be written, and touches nothing. */
bool output_prepare(struct output *output, const char *path, hexwave_error *error);
bool output_is_same_file(const struct output *a, const struct output *b);
/* Writes the two parts beside the file. */
bool output_stage(struct output *output, struct file header, struct file body, hexwave_error *error);
/* Puts what was staged in the file's place. */
bool output_commit(struct output *output, hexwave_error *error);
/* Also removes what was staged but not committed. */
void output_free(struct output *output);

/* All of the above, for a single file. */
bool write_whole_file(const char *path, const void *bytes, size_t size, hexwave_error *error);
