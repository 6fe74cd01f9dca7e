/* One thread's predecoded code. */
#pragma once

#include "emu/amdgpu/interpreter/hooks.h"
#include "emu/amdgpu/interpreter/host_interpreter.h"
#include "emu/runtime/code_chunks.h"

/* What follows a block's micro-ops. */
enum exit_kind {
    EXIT_FALL,      /* to `fallen` */
    EXIT_BRANCH,    /* to `taken` or `fallen`, by the condition */
    EXIT_JUMP,      /* to the address in the pair of rows at `row` */
    EXIT_BARRIER,   /* wait at the workgroup's barrier, then go to `fallen` */
    EXIT_END,       /* the waves end */
    EXIT_REFERENCE, /* the reference runs the instruction at `pc`, and the scheduler takes over */
};

struct block_exit {
    enum exit_kind kind;
    int32_t row; /* a row_offset */
    bool on_nonzero;
    uint64_t pc; /* a branch's target */
};

/* Straight-line code, which is predecoded for one MODE and one dispatch_code_key. */
struct block {
    const struct uop *uops; /* NULL until it is first run */
    uint64_t pc;
    struct block *taken, *fallen;
    uint32_t instruction_count, poll_count;
    uint32_t dirty_sgprs; /* the least that it leaves the gang with */
    uint64_t runs;        /* by single waves, since its opcodes were last counted */
    struct block_exit exit;

    uint32_t mode, key;
    const uint16_t *opcodes;
    uint32_t opcode_count;
    bool follows_cut; /* it starts only where the block before it grew too long */
    struct block *next_in_bucket, *older;
};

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

/* If the cache cannot grow to have this much room, it is emptied, which ends every block's life. */
void code_cache_make_room(struct code_cache *cache, size_t size);
/* These three need room to have been made. Memory is zeroed, and data is aligned to a cache line. */
void *code_cache_allocate(struct code_cache *cache, size_t size);
struct block *code_cache_add(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key);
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
