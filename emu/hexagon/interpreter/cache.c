#include "emu/hexagon/interpreter/cache.h"

#include "emu/hexagon/state/control_registers.h"

enum { FIRST_VERSION_WITH_HIDDEN_BITS = 79 };

static void close_windows(struct code_cache *cache)
{
    while (cache->window_count > 0)
        *cache->open_windows[--cache->window_count] = (struct window){0};
}

void cache_collect_counts(struct thread *t)
{
    struct code_cache *cache = t->code;
    for (struct tally *tally = cache->tallies; t->opcode_counts && tally < cache->tallies + cache->tally_count;
         tally++) {
        for (unsigned i = tally->first; i < tally->first + tally->count; i++)
            t->opcode_counts[cache->opcodes[i]] += tally->runs;
        tally->runs = 0;
    }
}

void cache_clear(struct thread *t)
{
    struct code_cache *cache = t->code;
    cache_collect_counts(t);
    while (cache->trace_count > 0)
        *cache_bucket(cache, cache->traces[--cache->trace_count].address) = NULL;
    cache->uop_count = cache->window_count = cache->span_count = cache->region_count = 0;
    cache->packet_count = cache->tally_count = cache->opcode_count = t->constant_count = 0;
    cache->unlinked_exit = NULL;
    cache->is_stale = false;
}

static bool has_hidden_bits(const struct thread *t)
{
    static const struct hidden_bits none[VECTOR_REGISTERS];
    return t->machine.target->version >= FIRST_VERSION_WITH_HIDDEN_BITS && memcmp(t->hidden, none, sizeof none) != 0;
}

void cache_begin_run(struct thread *t)
{
    struct code_cache *cache = t->code;
    bool counts_opcodes = t->opcode_counts, is_observed = t->machine.observe;
    bool keeps_hidden_bits = (cache->keeps_hidden_bits && !cache->is_stale) || has_hidden_bits(t);
    cache->is_stale |= counts_opcodes != cache->counts_opcodes || is_observed != cache->is_observed ||
                       keeps_hidden_bits != cache->keeps_hidden_bits || t->machine.space != cache->space;
    if (cache->keeps_hidden_bits && !keeps_hidden_bits)
        memset(t->hidden, 0, sizeof t->hidden); /* the temporaries still have theirs */
    cache->counts_opcodes = counts_opcodes;
    cache->is_observed = is_observed;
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
        close_windows(cache);
    }
    if (cache->is_stale)
        cache_clear(t);
}

static void note_region(struct code_cache *cache, const struct region *region)
{
    for (unsigned i = 0; i < cache->region_count; i++)
        if (is_same_region(region, &cache->regions[i]))
            return;
    if (cache->region_count < MAX_CODE_REGIONS)
        cache->regions[cache->region_count++] = *region;
}

void cache_add_trace(struct thread *t, uint32_t address, uint32_t size, struct uop *first)
{
    struct code_cache *cache = t->code;
    struct trace *trace = &cache->traces[cache->trace_count++], **bucket = cache_bucket(cache, address);
    *trace = (struct trace){.address = address, .next = *bucket, .first = first};
    *bucket = trace;

    const struct region *region = space_find(cache->space, address);
    if (!region)
        return;
    note_region(cache, region);
    if (region->allowed & ACCESS_WRITE) {
        cache->writable_spans[cache->span_count++] = (struct code_span){address, (uint64_t)address + size};
        close_windows(cache);
    }
}

/* The trace in progress runs on to its next exit, as a pipeline would without an isync. */
void cache_note_write(struct thread *t, uint32_t address, uint32_t size)
{
    struct code_cache *cache = t->code;
    for (unsigned i = 0; i < cache->span_count && !cache->is_stale; i++)
        if (address < cache->writable_spans[i].end && cache->writable_spans[i].start < (uint64_t)address + size) {
            cache->is_stale = true;
            grant_instructions(t, 0);
        }
}

struct code_span cache_avoid_code(const struct code_cache *cache, struct code_span free, uint32_t address,
                                  uint32_t size)
{
    for (const struct code_span *code = cache->writable_spans; code < cache->writable_spans + cache->span_count;
         code++) {
        if (code->end <= address && code->end > free.start)
            free.start = code->end;
        if (code->start >= (uint64_t)address + size && code->start < free.end)
            free.end = code->start;
    }
    return free;
}
