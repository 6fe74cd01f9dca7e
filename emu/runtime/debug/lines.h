/* Source lines, from a module's DWARF. Any thread may look one up. */
#pragma once

#include <hexwave/hexwave.h>

struct source_place {
    const char *path; /* in full, as far as the file says */
    const char *name; /* the end of `path`: from the folder that the compiler ran in */
    unsigned line;    /* 0 if there is no such place */
};

/* The texts last as long as the module. */
struct source_line {
    struct source_place at;
    /* For code inlined from another file: the innermost call in the file of the function that it ended up in. */
    struct source_place call;
};

/* All zero where there is no line for a guest address, as in a module whose DWARF is absent or corrupt. */
struct source_line module_source_line(const hexwave_module *module, uint64_t pc);

bool source_lines_equal(const struct source_line *a, const struct source_line *b);

enum { MAX_SOURCE_LINE = 1100 };

/* Fills in and returns `buffer`: "saxpy.cl:5", or "tile.h:12, inlined at gemm.hip:40". */
const char *format_source_line(const struct source_line *line, char buffer[MAX_SOURCE_LINE]);
