/* A few lines of assembly and what they must leave, on every host. machine.h gives the starting state. */
#pragma once

#include "tests/emu/amdgpu/memory/machine.h"

enum where { END, IN_VGPR, IN_SGPR, IN_GLOBAL, IN_LDS };

struct answer {
    enum where where;
    unsigned index, lane;
    uint32_t value;
};

#define V(reg, lane, value) {IN_VGPR, reg, lane, value}
#define S(reg, value) {IN_SGPR, reg, 0, value}
#define GLOBAL(word, value) {IN_GLOBAL, word, 0, value}
#define LDS(word, value) {IN_LDS, word, 0, value}

struct example {
    const char *why;
    const char *targets; /* as machine_create names them, with spaces between */
    const char *source;
    struct answer answers[6];
    hexwave_status status;
    const char *message;
};

void check_examples(const struct example *examples, size_t count);
