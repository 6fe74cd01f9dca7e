/* The length of a module's HVX vectors. No field of an ELF file records it, so it is worked out from clues. */
#pragma once

#include <hexwave/hexwave.h>

struct hexagon_file;
struct hexagon_module;

struct hvx_clues {
    unsigned given; /* by the options, or 0 */
    unsigned version;
    bool is_used, has_masked_store;
    unsigned proven, suggested; /* the lengths, each of which is a bit */
    const char *proof;
};

/* Once the module's code has been listed. */
void hexagon_find_hvx_clues(struct hexagon_module *module, const struct hexagon_file *file);
/* Sets `vector_bytes`. Only a run needs it, so a file that leaves it in doubt can still be listed. */
bool hexagon_settle_hvx_length(struct hexagon_module *module, hexwave_error *error);
