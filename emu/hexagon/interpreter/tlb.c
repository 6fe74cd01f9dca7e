#include "emu/hexagon/interpreter/tlb.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/reference/memory.h"
#include "emu/hexagon/state/memory.h"

ALWAYS_INLINE bool allows(const struct region *region, uint32_t address, uint32_t size, enum access access)
{
    return region && region->allowed & access && region_holds(region, address, size);
}

struct code_span hexagon_avoid_code(const struct code_cache *cache, struct code_span free, uint32_t address,
                                    uint32_t size)
{
    const bool is_amid_code = span_overlaps(cache->writable_hull, address, size);
    const struct code_span *spans = is_amid_code ? cache->writable_spans : &cache->writable_hull;
    for (const struct code_span *code = spans; code < spans + (is_amid_code ? cache->span_count : 1); code++) {
        if (code->end <= address && code->end > free.start)
            free.start = code->end;
        if (code->start >= (uint64_t)address + size && code->start < free.end)
            free.end = code->start;
    }
    return free;
}

ALWAYS_INLINE void note_reach(struct thread *t, const struct uop *u, const struct region *region, enum access access)
{
    uint8_t *reached = cache_reached(t->code, cache_origin(t->code, u)->address, access == ACCESS_WRITE);
    if (*reached == SEVERAL_REGIONS)
        return;
    const uint8_t tag = (uint8_t)(1 + (region - t->machine.space->regions) % (SEVERAL_REGIONS - 1));
    *reached = *reached == 0 || *reached == tag ? tag : SEVERAL_REGIONS;
}

/* For an access that `region` allows. The entry counts units of 2^`unit_log2` bytes, at each of which `size` bytes can
 * start. */
ALWAYS_INLINE void fill_entry(struct thread *t, struct uop *u, const struct region *region, uint32_t address,
                              uint32_t size, unsigned unit_log2, enum access access)
{
    struct code_cache *cache = t->code;
    struct tlb_entry *entry = &u->tlb;
    note_reach(t, u, region, access);
    struct code_span span = {region->base, region->base + region->size};
    if (UNLIKELY(access & ACCESS_WRITE && region->allowed & ACCESS_EXECUTE)) {
        cache_note_write(t, address, size);
        span = hexagon_avoid_code(cache, span, address, size);
    }
    span.start += (address - span.start) % (1U << unit_log2); /* so that a unit starts at the address */

    if (entry->count == 0)
        cache->tlb_entries[cache->tlb_entry_count++] = entry;
    *entry = (struct tlb_entry){
        .base = (uint32_t)span.start,
        .count = (uint32_t)((span.end - size - span.start) >> unit_log2) + 1,
        .host = region->data + (span.start - region->base),
    };
}

static bool access_by_reference(struct thread *t, const struct uop *u, enum access access)
{
    t->pc = cache_origin(t->code, u)->address; /* for hooks */
    return access == ACCESS_READ ? hexagon_load(t, u) : hexagon_store(t, u, NULL);
}

/* What has no entry either faults, or is a load that runs past the end of a buffer. */
ALWAYS_INLINE struct uop *refill(struct thread *t, struct uop *u, enum access access)
{
    uint32_t offset = *word_at(t, u->in[IN_INDEX]) << u->shift, address = *word_at(t, u->in[IN_BASE]) + offset;
    uint32_t size_log2 = scalar_size_log2(u->type), size = 1 << size_log2;
    const struct region *region = hexagon_find_region(t, address);
    if (UNLIKELY(!is_aligned_enough(t, address, size) || !allows(region, address, size, access)))
        return access_by_reference(t, u, access) ? u + 1 : NULL;
    fill_entry(t, u, region, address, size, size_log2, access);
    u->tlb.base -= has_constant_offset(u) ? offset : 0;
    return u;
}

struct uop *hexagon_refill_for_load(struct thread *t, struct uop *u) { return refill(t, u, ACCESS_READ); }

ALWAYS_INLINE struct uop *retry(struct thread *t, struct uop *u, enum access access)
{
    struct uop *next = refill(t, u, access);
    return next ? next->run.plain(t, next) : uop_fault(u);
}

struct uop *hexagon_retry_load(struct thread *t, struct uop *u) { return retry(t, u, ACCESS_READ); }
struct uop *hexagon_retry_store(struct thread *t, struct uop *u) { return retry(t, u, ACCESS_WRITE); }

bool hexagon_access_vector_slowly(struct thread *t, struct uop *u, enum access access)
{
    uint32_t address = access_address(t, u), size = t->machine.vector_bytes;
    if (!access_by_reference(t, u, access))
        return false;
    const struct region *region = hexagon_find_region(t, address);
    if (allows(region, address, size, access)) {
        unsigned alignment_log2 = u->type == MEMORY_UNALIGNED ? 0 : __builtin_ctz(size);
        fill_entry(t, u, region, address, size, alignment_log2, access);
        u->tlb.count <<= alignment_log2;
        u->tlb.base -= *word_at(t, u->in[IN_INDEX]);
    }
    return true;
}
