/* What guests tell a trace and the watches about a write to memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Who runs an instruction. A Hexagon thread has no workgroup. */
struct actor {
    const uint32_t *workgroup; /* x, y and z, or NULL */
    uint32_t wave;
};

enum { WHOLE_ACTOR = -1 };

struct store {
    const char *memory; /* "global", "LDS" and so on; a constant */
    uint64_t address, size;
    const uint8_t *bytes; /* as it leaves them */
    int lane;             /* or WHOLE_ACTOR */
};
