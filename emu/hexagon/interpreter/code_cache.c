#include "emu/hexagon/interpreter/code_cache.h"

#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "emu/hexagon/state/control_registers.h"

static void flush_tlb(struct code_cache *cache)
{
    while (cache->tlb_entry_count > 0)
        *cache->tlb_entries[--cache->tlb_entry_count] = (struct tlb_entry){0};
}

void cache_flush(struct thread *t)
{
    struct code_cache *cache = t->code;
    CALL_HOOKS(t, before_flush);
    while (cache->block_count > 0)
        *cache_bucket(cache, cache->blocks[--cache->block_count].address) = NULL;
    cache->uop_count = cache->tlb_entry_count = cache->span_count = cache->region_count = 0;
    cache->probe_word_count = t->constant_count = 0;
    cache->unlinked_exit = NULL;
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

void cache_add_block(struct thread *t, uint32_t address, uint32_t size, struct uop *first)
{
    struct code_cache *cache = t->code;
    struct cached_block *block = &cache->blocks[cache->block_count++], **bucket = cache_bucket(cache, address);
    *block = (struct cached_block){.address = address, .next = *bucket, .first = first};
    *bucket = block;

    const struct region *region = space_find(cache->space, address);
    if (!region)
        return;
    note_region(cache, region);
    if (region->allowed & ACCESS_WRITE) {
        cache->writable_spans[cache->span_count++] = (struct code_span){address, (uint64_t)address + size};
        flush_tlb(cache);
    }
}

/* The superblock in progress runs on to its next exit, as a pipeline would without an isync. */
void cache_note_write(struct thread *t, uint32_t address, uint32_t size)
{
    struct code_cache *cache = t->code;
    for (unsigned i = 0; i < cache->span_count && !cache->is_stale; i++)
        if (address < cache->writable_spans[i].end && cache->writable_spans[i].start < (uint64_t)address + size) {
            cache->is_stale = true;
            grant_instructions(t, 0);
        }
}
