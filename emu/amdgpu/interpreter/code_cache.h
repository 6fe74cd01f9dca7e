/* One thread's predecoded code. */
#pragma once

#include "emu/amdgpu/interpreter/hooks.h"
#include "emu/amdgpu/interpreter/host_interpreter.h"
#include "emu/amdgpu/interpreter/segment.h"
#include "emu/runtime/code_chunks.h"

struct block_exit {
    enum exit_kind kind;
    int32_t row; /* a row_offset */
    bool on_nonzero;
    uint64_t pc; /* a branch's target */
};

/* What the guard of a vector access has seen is a hint to the compiled tier. */
struct guarded_access {
    uint64_t pc;
    const struct address_guard *guard;
    const struct guarded_access *earlier;
};

/* So are the VGPRs of a wave with all its lanes, as a block starts. */
struct register_sample {
    uint32_t count;
    vreg vgprs[];
};

/* Straight-line code, which is predecoded for one MODE and one dispatch_code_key. */
struct block {
    const struct uop *uops; /* NULL until it is first run */
    uint64_t pc;
    /* Compiled code that starts at the same place. That block has a segment for micro-ops, and lies in no bucket. */
    struct block *compiled;
    struct segment_state *segment;
    struct block *taken, *fallen;
    uint32_t instruction_count, poll_count;
    uint32_t dirty_sgprs;  /* the least that it leaves the gang with */
    uint64_t runs;         /* by single waves */
    uint64_t partial_runs; /* about how many of those started with lanes off */
    struct block_exit exit;
    struct vgpr_filter written;

    uint64_t counted_runs, reviewed_runs;  /* those that the opcode counts and the compiled tier know of */
    struct function *function;             /* the compiled tier's */
    const struct guarded_access *accesses; /* the last */
    const struct uop *withheld_uops;       /* while `uops` is NULL only so that a sample is taken */
    struct register_sample *sample;

    uint32_t mode, key;
    const uint16_t *opcodes;
    uint32_t opcode_count;
    bool follows_cut; /* it starts only where the block before it grew too long */
    struct block *next_in_bucket, *older;
};

/* The least `dirty_sgprs` once the value has been written. */
static inline uint32_t sgprs_dirtied_by(struct ir_value value)
{
    const uint32_t end = value.index + value.count;
    const bool is_vcc = value.index >= SGPR_VCC_LO && end <= SGPR_TTMP0;
    return value.file == IR_SCALAR && value.index < SGPR_NULL && !is_vcc ? end : 0;
}

enum {
    CODE_BUCKETS = 1 << 18,  /* small code touches few of their pages */
    MAX_TRANSLATED = 128,    /* instructions in a block, not counting those that need no operation */
    MAX_MULTIPLY_ADDS = 384, /* besides those, since a cut among them would break up their chains and tiles */
    MAX_BLOCK_OPS = 2048,
};

/* An arena holds micro-ops from the bottom up, and all else from the top down. The first follows this structure, and
 * each later one is a chunk. */
struct code_cache {
    const struct host_interpreter *host;
    struct interpreter_hooks hooks; /* whoever changes them clears the cache */
    uint8_t *bottom, *top;
    struct code_chunks chunks;
    uint64_t epoch; /* counts the times it was emptied */
    struct block *newest;
    uint64_t *opcode_counts;
    struct constant_pool constants;
    uint64_t stint;   /* a new one starts with each turn, and whenever a settled VGPR may have changed */
    void *workspace;  /* for segments */
    bool samples_all; /* each block as it is predecoded */

    /* Of the block being predecoded. */
    struct amdgpu_instruction instructions[MAX_TRANSLATED + MAX_MULTIPLY_ADDS];
    struct ir_op ops[MAX_BLOCK_OPS];

    struct block *buckets[CODE_BUCKETS];
};

/* NULL if there is no memory. */
struct code_cache *code_cache_create(enum host host);
void code_cache_destroy(struct code_cache *cache);
void code_cache_clear(struct code_cache *cache);

/* Adds what has run to the counts that were given last, and takes these for what runs next. NULL counts nothing. */
void code_cache_count_into(struct code_cache *cache, uint64_t *opcode_counts);

/* Has the block predecoded afresh when it next runs. */
void code_cache_retire(struct code_cache *cache, struct block *block);

/* If the cache cannot grow to have this much room, it is emptied, which ends every block's life. */
void code_cache_make_room(struct code_cache *cache, size_t size);
/* These four need room to have been made. Memory is zeroed, and data is aligned to a cache line. */
void *code_cache_allocate(struct code_cache *cache, size_t size);
struct block *code_cache_add(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key);
/* The same, for one that no search finds. */
struct block *code_cache_add_hidden(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key);
static inline struct uop *code_cache_emit(struct code_cache *cache, uop_handler *handler)
{
    struct uop *uop = (struct uop *)cache->bottom;
    cache->bottom += sizeof *uop;
    *uop = (struct uop){.run = handler};
    return uop;
}

/* Straight-line code is cut into blocks of one size, which would keep falling in the same few buckets. */
static inline size_t code_bucket(uint64_t pc)
{
    const uint64_t word = pc / sizeof(uint32_t);
    return (word + word / CODE_BUCKETS) % CODE_BUCKETS;
}

static inline struct block *code_cache_find(const struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key)
{
    struct block *block = cache->buckets[code_bucket(pc)];
    while (block && (block->pc != pc || block->mode != mode || block->key != key))
        block = block->next_in_bucket;
    return block;
}

/* Brings the gang's constant rows up to date. */
void code_cache_share_constants(const struct code_cache *cache, struct gang *gang);
