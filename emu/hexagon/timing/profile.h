/* What the timing model has counted for each packet. */
#pragma once

#include "emu/hexagon/timing/pipeline.h"

#include <stddef.h>

enum { MAX_LOOPS_ENDED = 2 }; /* by :endloop01, or by two branches */

struct back_edge {
    uint32_t head;
    uint64_t taken;
};

/* The packet that was first run at one address. */
struct timed_packet {
    struct hex_packet packet;
    uint64_t runs, stall_cycles;
    struct dependency cause; /* a majority vote among its stalls */
    uint64_t cause_lead;
    struct back_edge back_edges[MAX_LOOPS_ENDED];
};

/* Start from {0}. */
struct profile {
    struct timed_packet *packets; /* a hash table, in which `runs` is 0 for a free entry */
    size_t count, capacity;
};

/* Counts one run of the packet. NULL if memory has run out. One moves when another is added. */
struct timed_packet *profile_count(struct profile *profile, const struct hex_packet *packet);

void timed_add_stall(struct timed_packet *timed, unsigned cycles, struct dependency cause);
void timed_add_back_edge(struct timed_packet *timed, uint32_t head);

/* Ends the counting: moves the packets to the front, in the order of their addresses. */
void profile_sort(struct profile *profile);
/* After sorting. NULL if no packet ran there. */
const struct timed_packet *profile_find(const struct profile *profile, uint32_t address);
