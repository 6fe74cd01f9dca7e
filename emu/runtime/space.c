#include "emu/runtime/space.h"

#include "emu/support/array.h"
#include "emu/support/error.h"

#include <inttypes.h>
#include <stdlib.h>

/* The tree is a treap, so a change takes logarithmic time in whatever order regions come and go. A link is one more
 * than its slot, or 0 for none. */
struct space_node {
    uint64_t base;
    uint32_t children[2]; /* a free slot's LOWER is the next free one */
};

enum side { LOWER, HIGHER };

static struct space_node *node_at(const struct space *space, uint32_t link) { return &space->nodes[link - 1]; }

static uint32_t priority(uint32_t link)
{
    uint64_t bits = link * UINT64_C(0x9e3779b97f4a7c15);
    return (uint32_t)((bits ^ bits >> 29) * UINT64_C(0xbf58476d1ce4e5b9) >> 32);
}

/* The region with the nearest base on one side of `address`. One that starts there counts as LOWER. */
static inline const struct region *neighbour(const struct space *space, uint64_t address, enum side wanted)
{
    uint32_t nearest = 0;
    for (uint32_t link = space->root; link;) {
        const struct space_node *node = node_at(space, link);
        const enum side side = node->base > address;
        nearest = side == wanted ? link : nearest;
        link = node->children[!side];
    }
    return nearest ? &space->regions[nearest - 1] : NULL;
}

const struct region *space_first_after(const struct space *space, uint64_t address)
{
    return neighbour(space, address, HIGHER);
}

const struct region *space_last_up_to(const struct space *space, uint64_t address)
{
    return neighbour(space, address, LOWER);
}

const struct region *space_first(const struct space *space)
{
    return space_last_up_to(space, 0) ?: space_first_after(space, 0);
}

static uint32_t *link_towards(const struct space *space, uint32_t link, uint64_t base)
{
    return &node_at(space, link)->children[base > node_at(space, link)->base];
}

/* It takes the place of the first subtree of lower priority, which is split into its two children. */
static void link_node(struct space *space, uint32_t added, uint64_t base)
{
    uint32_t *place = &space->root;
    while (*place && priority(*place) > priority(added))
        place = link_towards(space, *place, base);
    struct space_node *node = node_at(space, added);
    uint32_t *ends[] = {&node->children[LOWER], &node->children[HIGHER]};
    for (uint32_t rest = *place; rest;) {
        const enum side side = node_at(space, rest)->base > base;
        *ends[side] = rest;
        ends[side] = link_towards(space, rest, base);
        rest = *ends[side];
    }
    *ends[LOWER] = *ends[HIGHER] = 0;
    node->base = base;
    *place = added;
}

/* Its two children are merged into its place. */
static void unlink_node(const struct space *space, uint32_t *place)
{
    uint32_t tops[] = {node_at(space, *place)->children[LOWER], node_at(space, *place)->children[HIGHER]};
    while (tops[LOWER] && tops[HIGHER]) {
        const enum side side = priority(tops[HIGHER]) > priority(tops[LOWER]);
        *place = tops[side];
        place = &node_at(space, tops[side])->children[!side];
        tops[side] = *place;
    }
    *place = tops[LOWER] | tops[HIGHER];
}

/* 0 if there is no memory. */
static uint32_t take_slot(struct space *space)
{
    const uint32_t link = space->first_free;
    if (link) {
        space->first_free = node_at(space, link)->children[LOWER];
        return link;
    }
    const bool has_room = space->slot_count < UINT32_MAX &&
                          ARRAY_RESERVE(space->regions, space->region_capacity, space->slot_count + 1) &&
                          ARRAY_RESERVE(space->nodes, space->node_capacity, space->slot_count + 1);
    return has_room ? (uint32_t)++space->slot_count : 0;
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
    const struct region *below = space_last_up_to(space, region.base), *above = space_first_after(space, region.base);
    if (below && overlap(below, &region))
        return fail(error, HEXWAVE_BAD_INPUT, "%s overlaps %s", region.name, below->name);
    if (above && overlap(&region, above))
        return fail(error, HEXWAVE_BAD_INPUT, "%s overlaps %s", region.name, above->name);

    const uint32_t link = take_slot(space);
    if (!link)
        return fail_no_memory(error);
    space->regions[link - 1] = region;
    link_node(space, link, region.base);
    space->region_count++;
    space->revision++;
    return true;
}

void space_remove(struct space *space, uint64_t base)
{
    uint32_t *place = &space->root;
    while (*place && node_at(space, *place)->base != base)
        place = link_towards(space, *place, base);
    const uint32_t link = *place;
    if (!link)
        return;
    unlink_node(space, place);
    space->regions[link - 1] = (struct region){0};
    node_at(space, link)->children[LOWER] = space->first_free;
    space->first_free = link;
    space->region_count--;
    space->revision++;
}

void space_free(struct space *space)
{
    free(space->regions);
    free(space->nodes);
    *space = (struct space){0};
}

const struct region *space_find(const struct space *space, uint64_t address)
{
    const struct region *region = neighbour(space, address, LOWER);
    return region && region_holds(region, address, 1) ? region : NULL;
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
    const struct region *nearest = space_last_up_to(space, address), *above = space_first_after(space, address);
    if (!nearest || (above && distance(above, address) < distance(nearest, address)))
        nearest = above;
    if (!nearest)
        return;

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
