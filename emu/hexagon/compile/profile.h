/* Where the interpreter spends its time, from samples of the superblocks that it runs. */
#pragma once

#include "emu/hexagon/compile/unit.h"

struct sample {
    uint32_t address;
    uint16_t extent;       /* the most instructions that it has been seen to run */
    uint8_t loops_started; /* as in struct node */
    bool is_jumped_to;     /* indirectly */
    uint32_t runs;
    uint64_t heat; /* instructions */
};

enum { PROFILE_SLOTS = 1 << 13 };

/* Start from {0}. */
struct profile {
    struct sample *slots; /* NULL until there is a sample */
    uint64_t all_heat;    /* with that which has been forgotten */
};

void profile_add(struct profile *profile, struct sample sample);
/* A copy of those that have run more than once, to be freed. The most heat for each instruction comes first. */
struct sample *profile_rank(const struct profile *profile, size_t *count);
void profile_forget(struct profile *profile, struct unit_span span);
void profile_free(struct profile *profile);
