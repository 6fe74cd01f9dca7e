/* Source files, through clang. */
#pragma once

#include "emu/support/file.h"
#include "emu/support/string_list.h"

struct compilation {
    struct file object;             /* a code object or a Hexagon object */
    struct string_list inputs;      /* the paths of the files that were read: the source, and all that it includes */
    hexwave_module_options options; /* for the loader: the caller's, with what the source and the flags state */
};

/* A failure gives what clang said, and leaves nothing to free. */
bool compile(const char *path, const hexwave_module_options *options, struct compilation *compilation,
             hexwave_error *error);
bool compile_text(const char *text, const char *language, const hexwave_module_options *options,
                  struct compilation *compilation, hexwave_error *error);
void compilation_free(struct compilation *compilation);
