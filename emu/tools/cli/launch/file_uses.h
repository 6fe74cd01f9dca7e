/* The files that a run reads and writes, so that it cannot replace one that it needs. */
#pragma once

#include "emu/tools/cli/output.h"

#include <sys/types.h>

struct file_use {
    const char *label;           /* what messages call it */
    const char *input;           /* the path that is read, or NULL */
    const struct output *output; /* or NULL. One use may have both: that is how a user asks to replace an input */
    bool is_buffer;

    dev_t device; /* these two are filled in, for an input that is a regular file */
    ino_t inode;
};

/* Start from {0}. */
struct file_uses {
    struct file_use *all;
    size_t count, capacity;
    bool out_of_memory;
};

/* The texts and the output must last until the check. */
void file_uses_add(struct file_uses *uses, struct file_use use);
/* Fails if two write one file, or one writes what another reads. Frees the list. */
bool file_uses_check(struct file_uses *uses, hexwave_error *error);
