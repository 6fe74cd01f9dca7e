#include "emu/amdgpu/interpreter/code_cache.h"

#include "emu/support/pages.h"
#include "semantics/host/built.h"

enum { FIRST_ARENA_BYTES = 4 << 20, CACHE_LINE = 64 };

struct allocation {
    struct code_cache cache;
    _Alignas(CACHE_LINE) uint8_t first_arena[FIRST_ARENA_BYTES];
    uint8_t workspace[SEGMENT_WORKSPACE_BYTES];
};

#define DECLARE_INTERPRETER(host) extern const struct host_interpreter amdgpu_interpreter_##host;
BUILT_HOSTS(DECLARE_INTERPRETER)

#define LIST_INTERPRETER(host) [HOST_##host] = &amdgpu_interpreter_##host,
static const struct host_interpreter *const interpreters[HOST_COUNT] = {[HOST_scalar] = NULL,
                                                                        BUILT_HOSTS(LIST_INTERPRETER)};

struct code_cache *code_cache_create(enum host host)
{
    struct code_cache *cache = pages_allocate(sizeof(struct allocation));
    if (cache) {
        cache->host = interpreters[host];
        cache->workspace = ((struct allocation *)cache)->workspace;
        code_cache_clear(cache);
    }
    return cache;
}

void code_cache_destroy(struct code_cache *cache)
{
    if (cache)
        code_chunks_free(&cache->chunks);
    pages_free(cache, sizeof(struct allocation));
}

static void count_opcodes(const struct code_cache *cache, struct block *block)
{
    for (uint32_t i = 0; cache->opcode_counts && i < block->opcode_count; i++)
        cache->opcode_counts[block->opcodes[i]] += block->runs - block->counted_runs;
    block->counted_runs = block->runs;
}

void code_cache_count_into(struct code_cache *cache, uint64_t *opcode_counts)
{
    if (!cache->opcode_counts && !opcode_counts)
        return;
    for (struct block *block = cache->newest; block; block = block->older)
        count_opcodes(cache, block);
    cache->opcode_counts = opcode_counts;
}

void code_cache_retire(struct code_cache *cache, struct block *block)
{
    count_opcodes(cache, block);
    block->uops = block->withheld_uops = NULL;
    block->accesses = NULL;
    block->runs = block->partial_runs = block->counted_runs = block->reviewed_runs = 0;
    block->instruction_count = block->poll_count = block->opcode_count = 0;
}

static void use_arena(struct code_cache *cache, uint8_t *arena, size_t size)
{
    cache->bottom = arena;
    cache->top = arena + size;
}

void code_cache_clear(struct code_cache *cache)
{
    code_cache_count_into(cache, cache->opcode_counts);
    for (; cache->newest; cache->newest = cache->newest->older)
        cache->buckets[code_bucket(cache->newest->pc)] = NULL;
    code_chunks_free(&cache->chunks);
    use_arena(cache, ((struct allocation *)cache)->first_arena, FIRST_ARENA_BYTES);
    cache->constants.count = 0;
    cache->epoch++;
}

void code_cache_make_room(struct code_cache *cache, size_t size)
{
    if ((size_t)(cache->top - cache->bottom) >= size)
        return;
    uint8_t *chunk = code_chunks_add(&cache->chunks);
    if (chunk)
        use_arena(cache, chunk, CODE_CHUNK_BYTES);
    else
        code_cache_clear(cache);
}

void *code_cache_allocate(struct code_cache *cache, size_t size)
{
    cache->top -= align_up(size, CACHE_LINE);
    return memset(cache->top, 0, size);
}

struct block *code_cache_add_hidden(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key)
{
    struct block *block = code_cache_allocate(cache, sizeof *block);
    block->pc = pc;
    block->mode = mode;
    block->key = key;
    block->older = cache->newest;
    return cache->newest = block;
}

struct block *code_cache_add(struct code_cache *cache, uint64_t pc, uint32_t mode, uint32_t key)
{
    struct block *block = code_cache_find(cache, pc, mode, key), **bucket = &cache->buckets[code_bucket(pc)];
    if (block)
        return block;
    block = code_cache_add_hidden(cache, pc, mode, key);
    block->next_in_bucket = *bucket;
    return *bucket = block;
}

void code_cache_share_constants(const struct code_cache *cache, struct gang *gang)
{
    if (gang->constant_epoch != cache->epoch) {
        gang->constant_epoch = cache->epoch;
        gang->constant_count = 0;
    }
    for (; gang->constant_count < cache->constants.count; gang->constant_count++)
        gang_fill_row(gang, ROW_FIRST_CONSTANT + gang->constant_count, cache->constants.words[gang->constant_count]);
}
