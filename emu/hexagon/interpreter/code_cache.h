/* A thread's predecoded code. It is flushed as a whole: when it is full, or when anything that it assumes changes. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"
#include "emu/hexagon/state/hooks.h"

enum {
    MAX_UOPS = 1 << 18,
    MAX_CACHED_BLOCKS = 1 << 15,
    BLOCK_BUCKETS = 1 << 13,
    MAX_CODE_REGIONS = 8,
    PROBE_WORDS = 1 << 22,
};

/* A superblock, as micro-ops. */
struct cached_block {
    uint32_t address;
    struct cached_block *next; /* in its bucket */
    struct uop *first;
};

/* Where a micro-op that may fault came from. */
struct origin {
    uint32_t address;
    uint16_t executed; /* the instructions of its superblock before its packet */
    bool undoes_store; /* `t->undo` is from its packet */
};

struct code_span {
    uint64_t start, end;
};

/* It is large, but only what is used takes up memory. */
struct code_cache {
    bool is_stale;
    bool keeps_hidden_bits; /* otherwise they are all zero, and the code leaves them so */
    const struct space *space;
    uint64_t revision;
    struct region regions[MAX_CODE_REGIONS]; /* those that it came from */
    unsigned region_count;

    struct predecoder *predecoder;
    struct uop *unlinked_exit; /* the one just taken, if it has no target yet */
    unsigned uop_count, block_count, tlb_entry_count, span_count, probe_word_count;

    struct cached_block *buckets[BLOCK_BUCKETS];
    struct cached_block blocks[MAX_CACHED_BLOCKS];
    struct code_span writable_spans[MAX_CACHED_BLOCKS];
    struct uop uops[MAX_UOPS];
    struct origin origins[MAX_UOPS];
    struct tlb_entry *tlb_entries[MAX_UOPS]; /* those that are filled */
    uint64_t probe_words[PROBE_WORDS];
};

static inline struct cached_block **cache_bucket(struct code_cache *cache, uint32_t address)
{
    return &cache->buckets[address / sizeof(uint32_t) % BLOCK_BUCKETS];
}

/* The first micro-op of the superblock that starts at `address`, or NULL. */
static inline struct uop *cache_find(struct code_cache *cache, uint32_t address)
{
    for (const struct cached_block *block = *cache_bucket(cache, address); block; block = block->next)
        if (block->address == address)
            return block->first;
    return NULL;
}

static inline struct origin *cache_origin(struct code_cache *cache, const struct uop *u)
{
    return &cache->origins[u - cache->uops];
}

/* Its code lies in one region. If that is writable, it is the `size` bytes at `address`. */
void cache_add_block(struct thread *t, uint32_t address, uint32_t size, struct uop *first);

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
