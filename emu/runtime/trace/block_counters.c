#include "emu/runtime/trace/block_counters.h"

#include <search.h>
#include <stdlib.h>

struct block_counter *block_counters_add(struct block_counters *counters, uint64_t start, uint64_t end)
{
    struct block_counter *counter = malloc(sizeof *counter);
    counters->is_incomplete |= !counter;
    if (!counter)
        return &counters->spare;
    *counter = (struct block_counter){start, end, .older = counters->newest};
    return counters->newest = counter;
}

static int by_start(const void *left, const void *right)
{
    const struct block_counter *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

struct block_counter *block_counters_single(struct block_counters *counters, uint64_t pc)
{
    struct block_counter **found =
        (struct block_counter **)tfind(&(struct block_counter){.start = pc}, &counters->index, by_start);
    if (found)
        return *found;
    struct block_counter *counter = block_counters_add(counters, pc, pc + 1);
    counters->is_incomplete |= !tsearch(counter, &counters->index, by_start);
    return counter;
}

static void keep(void *counter) { (void)counter; }

void block_counters_free(struct block_counters *counters)
{
    tdestroy(counters->index, keep);
    while (counters->newest) {
        struct block_counter *counter = counters->newest;
        counters->newest = counter->older;
        free(counter);
    }
}
