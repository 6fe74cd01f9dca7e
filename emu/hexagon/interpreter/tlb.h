/* Each load and store has an inline TLB entry, for the region that it last reached. These deal with a miss. */
#pragma once

#include "emu/hexagon/interpreter/code_cache.h"

/* Such an offset is taken from the entry's base, so that the access need not add it each time. */
static inline bool has_constant_offset(const struct uop *u)
{
    return u->in[IN_INDEX] >= offsetof(struct thread, constants);
}

/* Narrows `free`, round an access, to leave out predecoded code, so that a store to that misses and is noticed. */
struct code_span hexagon_avoid_code(const struct code_cache *cache, struct code_span free, uint32_t address,
                                    uint32_t size);

/* Fills a scalar load's entry and gives `u` to be run again, or else carries the load out and gives the next micro-op.
 * NULL on a fault. */
struct uop *hexagon_refill_for_load(struct thread *t, struct uop *u);
/* The same as handlers, which go on from there. */
uop_handler hexagon_retry_load, hexagon_retry_store;

/* Carries out a vector access, which may span regions, and fills its entry. False on a fault. */
bool hexagon_access_vector_slowly(struct thread *t, struct uop *u, enum access access);
