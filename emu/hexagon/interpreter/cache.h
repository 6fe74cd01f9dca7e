/* A thread's predecoded code. It is dropped as a whole: when it is full, or when anything that it assumes changes. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/reference/fetch.h"

enum {
    MAX_UOPS = 1 << 18,
    MAX_TRACES = 1 << 15,
    MAX_PACKETS = 1 << 16,
    MAX_CODE_REGIONS = 8,
    TRACE_BUCKETS = 1 << 13,
    CONSTANT_BUCKETS = 1 << 11,
    REGION_BUCKETS = 1 << 8,
};

/* Packets that may run one after another, with one entry and an exit at each jump that is not followed. */
struct trace {
    uint32_t address;
    struct trace *next; /* in its bucket */
    struct uop *first;
};

/* Where a micro-op came from. Only a fault looks at this. */
struct origin {
    uint32_t address;
    uint16_t executed; /* the instructions of its trace before its packet */
    bool undoes_store; /* `t->undo` is from its packet */
};

/* Opcodes that run together, and how often they have. */
struct tally {
    uint64_t runs;
    uint32_t first, count;
};

struct code_span {
    uint64_t start, end;
};

/* It is large, but only what is used takes up memory. */
struct code_cache {
    bool is_stale;
    bool counts_opcodes, is_observed, keeps_hidden_bits; /* what the code was built for */
    const struct space *space;
    uint64_t revision;
    struct region regions[MAX_CODE_REGIONS]; /* those that it came from */
    unsigned region_count;

    struct trace_builder *builder;
    struct uop *unlinked_exit; /* the one just taken, if it has no target yet */
    struct uop *faulted;
    unsigned uop_count, trace_count, window_count, span_count, packet_count, tally_count, opcode_count;

    uint16_t constant_indexes[CONSTANT_BUCKETS], region_indexes[REGION_BUCKETS]; /* hints only */
    struct fetched fetched[FETCHED_PACKETS];
    struct trace *buckets[TRACE_BUCKETS];
    struct trace traces[MAX_TRACES];
    struct code_span writable_spans[MAX_TRACES];
    struct uop uops[MAX_UOPS];
    struct origin origins[MAX_UOPS];
    struct window *open_windows[MAX_UOPS];
    struct hex_packet observed[MAX_PACKETS];
    struct tally tallies[MAX_PACKETS];
    uint16_t opcodes[MAX_PACKETS * HEX_MAX_INSTRUCTIONS];
};

static inline struct trace **cache_bucket(struct code_cache *cache, uint32_t address)
{
    return &cache->buckets[address / sizeof(uint32_t) % TRACE_BUCKETS];
}

/* The first micro-op of the trace that starts at `address`, or NULL. */
static inline struct uop *cache_find(struct code_cache *cache, uint32_t address)
{
    for (const struct trace *trace = *cache_bucket(cache, address); trace; trace = trace->next)
        if (trace->address == address)
            return trace->first;
    return NULL;
}

/* False for a micro-op of the reference's. */
static inline bool cache_holds(const struct code_cache *cache, const struct uop *u)
{
    return (uintptr_t)u - (uintptr_t)cache->uops < sizeof cache->uops;
}

/* As space_find, but quick for a region that was found lately. */
static inline const struct region *cache_find_region(const struct thread *t, uint64_t address)
{
    const struct space *space = t->machine.space;
    uint16_t *hint = &t->code->region_indexes[(address >> 16 ^ address >> 24) % REGION_BUCKETS];
    if (*hint < space->count && region_holds(&space->regions[*hint], address, 1))
        return &space->regions[*hint];
    const struct region *region = space_find(space, address);
    if (region)
        *hint = (uint16_t)(region - space->regions);
    return region;
}

/* The trace's code lies in one region. If that is writable, it is the `size` bytes at `address`. */
void cache_add_trace(struct thread *t, uint32_t address, uint32_t size, struct uop *first);
void cache_clear(struct thread *t);

void cache_begin_run(struct thread *t);
/* Drops whatever no longer holds. No micro-op may be running. */
void cache_refresh(struct thread *t);
/* Adds the tallies to `t->opcode_counts`. */
void cache_collect_counts(struct thread *t);

void cache_note_write(struct thread *t, uint32_t address, uint32_t size);
/* Narrows `free` to leave out predecoded code, so that a store to that takes the slow way and is noticed. */
struct code_span cache_avoid_code(const struct code_cache *cache, struct code_span free, uint32_t address,
                                  uint32_t size);

/* Opens a window around an access that `region` allows. It counts units of 2^`unit_log2` bytes, at each of which `size`
 * bytes can start. */
ALWAYS_INLINE void cache_open_window(struct thread *t, struct window *window, const struct region *region,
                                     uint32_t address, uint32_t size, unsigned unit_log2, enum access access)
{
    struct code_cache *cache = t->code;
    struct code_span span = {region->base, region->base + region->size};
    if (UNLIKELY(access & ACCESS_WRITE && region->allowed & ACCESS_EXECUTE)) {
        cache_note_write(t, address, size);
        span = cache_avoid_code(cache, span, address, size);
    }
    span.start += (address - span.start) % (1u << unit_log2); /* so that a unit starts at the address */

    if (window->count == 0)
        cache->open_windows[cache->window_count++] = window;
    *window = (struct window){
        .base = (uint32_t)span.start,
        .count = (uint32_t)((span.end - size - span.start) >> unit_log2) + 1,
        .host = region->data + (span.start - region->base),
    };
}
