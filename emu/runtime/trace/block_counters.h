/* How often each basic block has run. A fast interpreter holds on to a counter and adds to it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct block_counter {
    uint64_t start, end; /* guest addresses */
    uint64_t runs;
    uint64_t lanes; /* AMDGPU: those that EXEC had on, summed over the runs */
    struct block_counter *older;
};

/* One thread's. Start from {0}. */
struct block_counters {
    void *index;
    struct block_counter *newest;
    unsigned wave_size; /* AMDGPU */
    bool is_incomplete; /* memory ran out, and `spare` took the counts */
    struct block_counter spare;
};

/* A new counter, whose end may still move. Neither of these gives NULL, and a counter lasts until block_counters_free.
 */
struct block_counter *block_counters_add(struct block_counters *counters, uint64_t start, uint64_t end);
/* The counter of the one instruction at `pc`. */
struct block_counter *block_counters_single(struct block_counters *counters, uint64_t pc);
void block_counters_free(struct block_counters *counters);
