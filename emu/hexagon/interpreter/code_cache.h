/* A thread's predecoded code. It is flushed whole: when it cannot grow, or when anything that it assumes changes. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/state/hooks.h"
#include "emu/runtime/code_chunks.h"

enum {
    FIRST_UOPS = 1 << 16,
    FIRST_PROBE_BYTES = 4 << 20,
    BLOCK_BUCKETS = 1 << 18, /* small code touches few of their pages */
    MAX_CODE_REGIONS = 8,
    REACH_BUCKETS = 1 << 15,
    SEVERAL_REGIONS = UINT8_MAX,
};

/* A superblock. It takes the place of one micro-op, and its own follow. */
struct cached_block {
    uint32_t address;
    bool has_gate;             /* as its first micro-op */
    struct cached_block *next; /* in its bucket */
    struct cached_block *older;
    struct uop *body, *end; /* the former is past a gate, and any micro-op that loads its constants */
};

_Static_assert(sizeof(struct cached_block) <= sizeof(struct uop), "a block must fit in the place of a micro-op");

static inline struct uop *block_entry(struct cached_block *block) { return (struct uop *)block + 1; }

/* Where a micro-op that may fault came from. */
struct origin {
    uint32_t address;
    uint16_t executed; /* the instructions of its superblock before its packet */
    bool undoes_store; /* `t->undo` is from its packet */
};

struct code_span {
    uint64_t start, end;
};

static inline bool span_overlaps(struct code_span span, uint32_t address, uint32_t size)
{
    return address < span.end && span.start < (uint64_t)address + size;
}

enum { CHUNK_UOPS = CODE_CHUNK_BYTES / (sizeof(struct uop) + sizeof(struct origin)) };

struct uop_chunk {
    struct uop uops[CHUNK_UOPS];
    struct origin origins[CHUNK_UOPS];
};

/* How another back end takes over. Superblocks stop short of its entries, and one that starts at an entry has a gate:
 * a micro-op that runs before its own, and in their place if it can. */
struct gates {
    bool (*is_entry)(struct thread *t, uint32_t address);
    uop_handler *run;
};

/* It is large, but only what is used takes up memory. */
struct code_cache {
    bool is_stale;
    bool keeps_hidden_bits; /* otherwise they are all zero, and the code leaves them so */
    const struct space *space;
    uint64_t revision;
    struct region regions[MAX_CODE_REGIONS]; /* those that it came from */
    unsigned region_count;

    struct gates *gates;        /* NULL if there are none; a flush takes them away */
    struct tier *tier;          /* the compiled one, which the interpreter leaves alone */
    bool has_jumped_indirectly; /* set where a chain ends with such a jump */

    struct predecoder *predecoder;
    struct uop *unlinked_exit; /* the one just taken, if it has no target yet */
    struct cached_block *newest;
    unsigned shared_constants; /* the first of the thread's, which stay in place */
    bool has_closed_constants; /* no more can be shared, since superblocks load their own after them */

    /* What is free: of the arrays below at first, and then of chunks. */
    struct uop *next_uop, *uops_end;
    uint8_t *next_probe_byte, *probe_bytes_end;
    struct code_chunks chunks;

    struct tlb_entry **tlb_entries; /* those that are filled; there is room for one for each micro-op */
    size_t uop_count, tlb_entry_count, tlb_entry_capacity;
    struct code_span *writable_spans, writable_hull;
    size_t span_count, span_capacity;

    /* The region that a packet's loads, or stores, have reached. It is a hint, and outlasts a flush. */
    uint8_t reached[REACH_BUCKETS];

    struct cached_block *buckets[BLOCK_BUCKETS];
    struct uop uops[FIRST_UOPS];
    struct origin origins[FIRST_UOPS];
    _Alignas(uint64_t) uint8_t probe_bytes[FIRST_PROBE_BYTES];
};

/* Makes an empty one of zeroed memory, for superblocks of up to `uops`. False if there is no memory. */
bool cache_init(struct code_cache *cache, size_t uops);
void cache_free(struct code_cache *cache);

/* Functions are aligned, so in large code the low bits alone would leave most buckets empty. */
static inline struct cached_block **cache_bucket(struct code_cache *cache, uint32_t address)
{
    const uint32_t word = address / sizeof(uint32_t);
    return &cache->buckets[(word + word / BLOCK_BUCKETS) % BLOCK_BUCKETS];
}

/* The superblock that starts at `address`, or NULL. */
static inline struct cached_block *cache_find(struct code_cache *cache, uint32_t address)
{
    struct cached_block *block = *cache_bucket(cache, address);
    while (block && block->address != address)
        block = block->next;
    return block;
}

static inline uint8_t *cache_reached(struct code_cache *cache, uint32_t packet, bool stores)
{
    return &cache->reached[(packet / sizeof(uint32_t) * 2 + stores) % REACH_BUCKETS];
}

/* Otherwise no superblock may be entered before cache_refresh. */
static inline bool cache_is_current(const struct code_cache *cache)
{
    return !cache->is_stale && cache->revision == cache->space->revision;
}

static inline struct origin *cache_origin(struct code_cache *cache, const struct uop *u)
{
    if ((uintptr_t)u - (uintptr_t)cache->uops < sizeof cache->uops)
        return &cache->origins[u - cache->uops];
    struct uop_chunk *chunk = code_chunk_holding(u);
    return &chunk->origins[u - chunk->uops];
}

/* For one more superblock. If the cache cannot grow to have that room, it is flushed. */
void cache_make_room(struct thread *t, size_t uops, size_t probe_bytes);
/* Keeps the superblock that starts at `next_uop`. Its code lies in one region. If that is
 * writable, it is the `size` bytes at its address. */
void cache_add_block(struct thread *t, uint32_t size);

/* For another back end, before any superblock is added: room for its TLB entries and for its calls of the next. */
bool cache_reserve(struct code_cache *cache, size_t tlb_entries, size_t spans);
/* Has the cache flushed if these bytes of one region are overwritten or unmapped. */
void cache_watch_code(struct code_cache *cache, uint32_t address, uint32_t size);
bool cache_watches_writes(const struct code_cache *cache, uint32_t address, uint32_t size);

/* No micro-op may be running during any of these. Code that has one set of tools' probes is of no use to another. */
void cache_flush(struct thread *t);
void cache_begin_run(struct thread *t);
void cache_refresh(struct thread *t); /* flushes whatever no longer holds */
void hexagon_attach_hooks(struct thread *t, struct hooks *hooks);
void hexagon_detach_hooks(struct thread *t, struct hooks *hooks);

/* Changes to the address space, and writes through state/memory.h, are noticed. Call this after changing code in any
 * other way. */
void hexagon_forget_code(struct thread *t);

/* The thread's before_code_write. */
void cache_note_write(struct thread *t, uint32_t address, uint32_t size);
