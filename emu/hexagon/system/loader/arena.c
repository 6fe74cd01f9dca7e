#include "emu/hexagon/system/loader/arena.h"

#include "emu/hexagon/state/layout.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"

#include <sys/mman.h>

bool arena_create(struct arena *arena, hexwave_error *error)
{
    arena->bytes = pages_allocate(ADDRESS_SPACE);
    return arena->bytes || fail(error, HEXWAVE_BAD_INPUT, "cannot reserve 4 GiB of addresses for the guest's memory");
}

void arena_destroy(struct arena *arena)
{
    space_free(&arena->space);
    if (arena->bytes)
        pages_free(arena->bytes, ADDRESS_SPACE);
}

static uint64_t end_of(const struct region *region) { return region->base + region->size; }

static const struct region *first_overlap(const struct space *space, uint64_t base, uint64_t end)
{
    const struct region *first = space_find(space, base) ?: space_first_after(space, base);
    return first && first->base < end ? first : NULL;
}

static bool add_part(struct space *space, struct region whole, uint64_t base, uint64_t end, hexwave_error *error)
{
    if (base >= end)
        return true;
    return space_add(
        space, (struct region){base, end - base, whole.data + (base - whole.base), whole.allowed, whole.name}, error);
}

static bool cut_out(struct space *space, uint64_t base, uint64_t end, hexwave_error *error)
{
    for (const struct region *found; (found = first_overlap(space, base, end));) {
        struct region old = *found;
        space_remove(space, old.base);
        if (!add_part(space, old, old.base, base, error) || !add_part(space, old, end, end_of(&old), error))
            return false;
    }
    return true;
}

static bool is_alike(const struct region *region, unsigned allowed, const char *name)
{
    return region && region->allowed == allowed && region->name == name;
}

bool arena_map(struct arena *arena, uint32_t base, uint64_t size, unsigned allowed, const char *name,
               hexwave_error *error)
{
    if (size == 0)
        return true;
    const struct region *below = space_find(&arena->space, (uint64_t)base - 1);
    const struct region *above = space_find(&arena->space, base + size);
    uint64_t start = is_alike(below, allowed, name) ? below->base : base;
    uint64_t end = is_alike(above, allowed, name) ? end_of(above) : base + size;
    return cut_out(&arena->space, start, end, error) &&
           space_add(&arena->space, (struct region){start, end - start, arena->bytes + start, allowed, name}, error);
}

void arena_clear(struct arena *arena, uint32_t base, uint64_t size)
{
    madvise(arena->bytes + base, size, MADV_DONTNEED);
}

bool arena_unmap(struct arena *arena, uint32_t base, uint64_t size, hexwave_error *error)
{
    arena_clear(arena, base, size);
    return size == 0 || cut_out(&arena->space, base, base + size, error);
}

bool arena_is_free(const struct arena *arena, uint64_t base, uint64_t size)
{
    return !first_overlap(&arena->space, base, base + size);
}

uint32_t arena_find_free(const struct arena *arena, uint64_t size, uint32_t floor, uint32_t limit)
{
    uint64_t end = limit;
    for (const struct region *region; end > 0 && (region = space_last_up_to(&arena->space, end - 1));) {
        if (end_of(region) + size <= end)
            break;
        end = region->base & -(uint64_t)GUEST_PAGE;
    }
    return floor + size <= end ? (uint32_t)(end - size) : 0;
}
