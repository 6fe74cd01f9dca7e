#include "emu/runtime/space.h"

#include "emu/support/array.h"
#include "emu/support/error.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

size_t space_index_after(const struct space *space, uint64_t address)
{
    size_t low = 0, high = space->count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (space->regions[middle].base <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `lower` starts no later than `upper`. Bases are unique even for empty regions, since they identify them. */
static bool overlap(const struct region *lower, const struct region *upper)
{
    return lower->base == upper->base || upper->base - lower->base < lower->size;
}

bool space_add(struct space *space, struct region region, hexwave_error *error)
{
    if (region.size > UINT64_MAX - region.base)
        return fail(error, HEXWAVE_BAD_INPUT, "%s runs past the end of the address space", region.name);
    size_t at = space_index_after(space, region.base);
    if (at > 0 && overlap(&space->regions[at - 1], &region))
        return fail(error, HEXWAVE_BAD_INPUT, "%s overlaps %s", region.name, space->regions[at - 1].name);
    if (at < space->count && overlap(&region, &space->regions[at]))
        return fail(error, HEXWAVE_BAD_INPUT, "%s overlaps %s", region.name, space->regions[at].name);

    if (!ARRAY_RESERVE(space->regions, space->capacity, space->count + 1))
        return fail_no_memory(error);
    memmove(&space->regions[at + 1], &space->regions[at], (space->count - at) * sizeof region);
    space->regions[at] = region;
    space->count++;
    space->revision++;
    return true;
}

void space_remove(struct space *space, uint64_t base)
{
    size_t after = space_index_after(space, base);
    if (after == 0 || space->regions[after - 1].base != base)
        return;
    memmove(&space->regions[after - 1], &space->regions[after], (space->count - after) * sizeof *space->regions);
    space->count--;
    space->revision++;
}

void space_free(struct space *space)
{
    free(space->regions);
    *space = (struct space){0};
}

const struct region *space_find(const struct space *space, uint64_t address)
{
    size_t after = space_index_after(space, address);
    return after > 0 && region_holds(&space->regions[after - 1], address, 1) ? &space->regions[after - 1] : NULL;
}

void *space_access(const struct space *space, uint64_t address, uint64_t size, enum access access)
{
    const struct region *region = space_find(space, address);
    if (!region || !region_holds(region, address, size) || (region->allowed & access) != access)
        return NULL;
    return region->data + (address - region->base);
}

static const char *access_name(enum access access)
{
    return access & ACCESS_EXECUTE ? "instruction fetch" : access & ACCESS_WRITE ? "write" : "read";
}

bool space_fail_access(const struct space *space, uint64_t address, uint64_t size, enum access access,
                       hexwave_error *error)
{
    const struct region *region = space_find(space, address);
    bool forbidden = region && region_holds(region, address, size);
    fail(error, HEXWAVE_BAD_ACCESS, "%s%s of %" PRIu64 " byte%s at address 0x%" PRIx64,
         forbidden ? "" : "out-of-bounds ", access_name(access), size, plural(size), address);
    if (forbidden)
        error_add(error, ", in %s memory",
                  access & ACCESS_EXECUTE         ? "non-executable"
                  : region->allowed & ACCESS_READ ? "read-only"
                                                  : "inaccessible");
    return false;
}

static uint64_t distance(const struct region *region, uint64_t address)
{
    if (address < region->base)
        return region->base - address;
    return address - region->base < region->size ? 0 : address - region->base - region->size;
}

void space_add_nearest(const struct space *space, uint64_t address, uint64_t size, enum access access,
                       hexwave_error *error)
{
    if (space->count == 0)
        return;
    size_t after = space_index_after(space, address);
    const struct region *nearest = &space->regions[after > 0 ? after - 1 : 0];
    if (after < space->count && distance(&space->regions[after], address) < distance(nearest, address))
        nearest = &space->regions[after];

    error_add(error, "\n  nearest buffer: %s, %" PRIu64 " byte%s at 0x%" PRIx64 "; the %s ", nearest->name,
              nearest->size, plural(nearest->size), nearest->base, access_name(access));
    uint64_t gap = distance(nearest, address), offset = address - nearest->base;
    if (address < nearest->base)
        error_add(error, "starts %" PRIu64 " byte%s before it", gap, plural(gap));
    else if (region_holds(nearest, address, size))
        error_add(error, "is at offset %" PRIu64, offset);
    else if (offset < nearest->size)
        error_add(error, "starts at offset %" PRIu64 " and runs past its end", offset);
    else if (gap == 0)
        error_add(error, "starts just past its end");
    else
        error_add(error, "starts %" PRIu64 " byte%s past its end", gap, plural(gap));
}
