/* Where the interpreter spends its time, from samples of the superblocks that it runs. */
#pragma once

#include "emu/hexagon/compile/unit.h"

struct sample {
    uint32_t address;
    uint16_t extent;       /* the most instructions that it has been seen to run */
    uint8_t loops_started; /* as in struct node */
    bool is_jumped_to;     /* indirectly */
    uint32_t runs;
    uint64_t heat;  /* instructions */
    uint32_t burst; /* the last that it was seen in */
    bool is_back;   /* it had been seen not long before that */
};

enum { PROFILE_SLOTS = 1 << 13 };

/* Start from {0}. */
struct profile {
    struct sample *slots; /* NULL until there is a sample */
    uint64_t all_heat;    /* with that which has been forgotten */
    uint32_t burst;
    double recent_heat, returning_heat; /* of the last bursts: in all, and of the samples that were back */
};

void profile_add(struct profile *profile, struct sample sample);
void profile_end_burst(struct profile *profile);
/* Whether most of what is interpreted now is spread evenly over thousands of superblocks. */
bool profile_is_flat(const struct profile *profile);
/* A copy of those that have run more than once, to be freed. The most heat for each instruction comes first. */
struct sample *profile_rank(const struct profile *profile, size_t *count);
void profile_forget(struct profile *profile, struct unit_span span);
void profile_free(struct profile *profile);
