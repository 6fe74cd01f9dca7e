/* The text of source lines, from the files that DWARF names. */
#pragma once

#include "emu/runtime/debug/lines.h"
#include "emu/support/file.h"

/* The file that was read last. Start from {0}. */
struct source_text {
    const char *path;
    struct file file;
};

/* Without its indentation, and cut short if it is very long. Empty if it cannot be read. It holds until the next call.
 */
struct file source_text_line(struct source_text *source, struct source_place place);
void source_text_close(struct source_text *source);
