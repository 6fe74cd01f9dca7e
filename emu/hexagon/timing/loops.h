/* Finding the hot loops of a sorted profile, and the resources that they press on. */
#pragma once

#include "emu/hexagon/timing/profile.h"

/* Sums over some packets. */
struct totals {
    uint64_t packets, stall_cycles;
};

/* The packets from the target of a backward branch to the branch. What they call is not counted. */
struct loop {
    const struct timed_packet *head, *tail;
    uint64_t iterations;
    struct totals totals;
    uint64_t inner_cycles; /* those spent in loops inside it */
};

struct pressure {
    unsigned resources; /* a set of enum hex_resource whose members can stand in for each other */
    double cycles;      /* the fewest that they allow */
};

static inline uint64_t cycles_of(struct totals totals) { return totals.packets + totals.stall_cycles; }

struct totals add_up(const struct timed_packet *first, const struct timed_packet *last);

/* Fills `loops` with those that take the most cycles outside their inner loops, hottest first, and gives their count.
 */
size_t find_hot_loops(const struct profile *profile, struct loop *loops, size_t capacity);

/* Over all the loop's iterations. */
struct pressure highest_pressure(const struct loop *loop, unsigned core);
