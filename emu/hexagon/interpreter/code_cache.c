#include "emu/hexagon/interpreter/code_cache.h"

#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "emu/hexagon/state/control_registers.h"
#include "emu/support/array.h"

#include <stdlib.h>
#include <sys/param.h>

static void use_first_arrays(struct code_cache *cache)
{
    cache->next_uop = cache->uops;
    cache->uops_end = cache->uops + FIRST_UOPS;
    cache->next_probe_byte = cache->probe_bytes;
    cache->probe_bytes_end = cache->probe_bytes + FIRST_PROBE_BYTES;
}

static bool reserve_lists(struct code_cache *cache, size_t uops)
{
    return ARRAY_RESERVE(cache->tlb_entries, cache->tlb_entry_capacity, cache->uop_count + uops) &&
           ARRAY_RESERVE(cache->writable_spans, cache->span_capacity, cache->span_count + 1);
}

bool cache_reserve(struct code_cache *cache, size_t tlb_entries, size_t spans)
{
    cache->uop_count += tlb_entries;
    return reserve_lists(cache, 0) &&
           ARRAY_RESERVE(cache->writable_spans, cache->span_capacity, cache->span_count + spans);
}

bool cache_init(struct code_cache *cache, size_t uops)
{
    use_first_arrays(cache);
    return reserve_lists(cache, uops);
}

void cache_free(struct code_cache *cache)
{
    code_chunks_free(&cache->chunks);
    free((void *)cache->tlb_entries);
    free(cache->writable_spans);
}

static void flush_tlb(struct code_cache *cache)
{
    while (cache->tlb_entry_count > 0)
        *cache->tlb_entries[--cache->tlb_entry_count] = (struct tlb_entry){0};
}

void cache_flush(struct thread *t)
{
    struct code_cache *cache = t->code;
    CALL_HOOKS(t, before_flush);
    for (; cache->newest; cache->newest = cache->newest->older)
        *cache_bucket(cache, cache->newest->address) = NULL;
    code_chunks_free(&cache->chunks);
    use_first_arrays(cache);
    cache->uop_count = cache->tlb_entry_count = cache->span_count = cache->region_count = 0;
    cache->shared_constants = t->constant_count = 0;
    cache->has_closed_constants = false;
    cache->writable_hull = (struct code_span){0};
    cache->unlinked_exit = NULL;
    cache->gates = NULL;
    cache->is_stale = false;
}

void hexagon_forget_code(struct thread *t) { t->code->is_stale = true; }

void hexagon_attach_hooks(struct thread *t, struct hooks *hooks)
{
    cache_flush(t);
    hooks->next = t->hooks;
    t->hooks = hooks;
}

void hexagon_detach_hooks(struct thread *t, struct hooks *hooks)
{
    cache_flush(t);
    struct hooks **link = &t->hooks;
    while (*link != hooks)
        link = &(*link)->next;
    *link = hooks->next;
}

static bool has_hidden_bits(const struct thread *t)
{
    static const struct hidden_bits none[VECTOR_REGISTERS];
    return has_extended_qfloat(&t->machine) && memcmp(t->hidden, none, sizeof none) != 0;
}

void cache_begin_run(struct thread *t)
{
    struct code_cache *cache = t->code;
    bool keeps_hidden_bits = (cache->keeps_hidden_bits && !cache->is_stale) || has_hidden_bits(t);
    cache->is_stale |= keeps_hidden_bits != cache->keeps_hidden_bits || t->machine.space != cache->space;
    if (cache->keeps_hidden_bits && !keeps_hidden_bits)
        memset(t->hidden, 0, sizeof t->hidden); /* the temporaries still have theirs */
    cache->keeps_hidden_bits = keeps_hidden_bits;
    cache->space = t->machine.space;
    cache->unlinked_exit = NULL;
}

static bool is_same_region(const struct region *a, const struct region *b)
{
    return a && a->base == b->base && a->size == b->size && a->data == b->data && a->allowed == b->allowed;
}

static bool code_is_still_mapped(const struct code_cache *cache)
{
    for (unsigned i = 0; i < cache->region_count; i++)
        if (!is_same_region(space_find(cache->space, cache->regions[i].base), &cache->regions[i]))
            return false;
    return cache->region_count < MAX_CODE_REGIONS; /* or there may be more that went unrecorded */
}

void cache_refresh(struct thread *t)
{
    struct code_cache *cache = t->code;
    if (cache->revision != cache->space->revision) {
        cache->revision = cache->space->revision;
        cache->is_stale |= !code_is_still_mapped(cache);
        flush_tlb(cache);
    }
    if (cache->is_stale)
        cache_flush(t);
}

static void note_region(struct code_cache *cache, const struct region *region)
{
    for (unsigned i = 0; i < cache->region_count; i++)
        if (is_same_region(region, &cache->regions[i]))
            return;
    if (cache->region_count < MAX_CODE_REGIONS)
        cache->regions[cache->region_count++] = *region;
}

static bool grow(struct code_cache *cache, size_t uops, size_t probe_bytes)
{
    if ((size_t)(cache->uops_end - cache->next_uop) < uops) {
        struct uop_chunk *chunk = code_chunks_add(&cache->chunks);
        if (!chunk)
            return false;
        cache->next_uop = chunk->uops;
        cache->uops_end = chunk->uops + CHUNK_UOPS;
    }
    if ((size_t)(cache->probe_bytes_end - cache->next_probe_byte) < probe_bytes) {
        uint8_t *chunk = code_chunks_add(&cache->chunks);
        if (!chunk)
            return false;
        cache->next_probe_byte = chunk;
        cache->probe_bytes_end = chunk + CODE_CHUNK_BYTES;
    }
    return reserve_lists(cache, uops);
}

void cache_make_room(struct thread *t, size_t uops, size_t probe_bytes)
{
    if (!grow(t->code, uops, probe_bytes))
        cache_flush(t);
}

static void note_writable(struct code_cache *cache, struct code_span span)
{
    struct code_span *hull = &cache->writable_hull;
    *hull = cache->span_count ? (struct code_span){MIN(hull->start, span.start), MAX(hull->end, span.end)} : span;
    cache->writable_spans[cache->span_count++] = span;
    flush_tlb(cache);
}

void cache_watch_code(struct code_cache *cache, uint32_t address, uint32_t size)
{
    const struct region *region = space_find(cache->space, address);
    if (!region)
        return;
    note_region(cache, region);
    if (region->allowed & ACCESS_WRITE)
        note_writable(cache, (struct code_span){address, (uint64_t)address + size});
}

void cache_add_block(struct thread *t, uint32_t size)
{
    struct code_cache *cache = t->code;
    struct cached_block *block = (struct cached_block *)cache->next_uop, **bucket = cache_bucket(cache, block->address);
    block->next = *bucket;
    block->older = cache->newest;
    *bucket = cache->newest = block;
    cache->uop_count += (size_t)(block->end - cache->next_uop);
    cache->next_uop = block->end;
    cache_watch_code(cache, block->address, size);
}

bool cache_watches_writes(const struct code_cache *cache, uint32_t address, uint32_t size)
{
    if (!span_overlaps(cache->writable_hull, address, size))
        return false;
    for (size_t i = 0; i < cache->span_count; i++)
        if (span_overlaps(cache->writable_spans[i], address, size))
            return true;
    return false;
}

/* The superblock in progress runs on to its next exit, as a pipeline would without an isync. */
void cache_note_write(struct thread *t, uint32_t address, uint32_t size)
{
    if (!t->code->is_stale && cache_watches_writes(t->code, address, size)) {
        t->code->is_stale = true;
        grant_instructions(t, 0);
    }
}
