/* What guests tell a trace and the watches about a write to memory. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Who runs an instruction. Hexagon's one thread is wave 0 of no workgroup. */
struct wave_id {
    const uint32_t *workgroup; /* x, y and z, or NULL */
    uint32_t wave;
};

enum { WHOLE_WAVE = -1 };

struct store {
    const char *memory; /* "global", "LDS" and so on; a constant */
    uint64_t address, size;
    const uint8_t *bytes; /* as it leaves them */
    int lane;             /* or WHOLE_WAVE */
};
