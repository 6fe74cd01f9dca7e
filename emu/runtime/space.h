/* A guest's address space: named regions, each backed by host memory and bounded to the byte. */
#pragma once

#include <hexwave/hexwave.h>

enum access { ACCESS_READ = 1, ACCESS_WRITE = 2, ACCESS_EXECUTE = 4 };

struct region {
    uint64_t base, size;
    uint8_t *data;
    unsigned allowed; /* a set of enum access */
    const char *name; /* for fault reports; belongs to whoever added the region, as does `data` */
};

/* Start from {0}. Pointers to regions hold until the next change, which also advances `revision`. */
struct space {
    /* Disjoint, and in no order. A region keeps its slot until it is removed, and a free slot is all zero. */
    struct region *regions;
    size_t slot_count, region_count;
    uint64_t revision;

    /* A search tree by base, with a node for each slot. */
    struct space_node *nodes;
    uint32_t root, first_free;
    size_t region_capacity, node_capacity;
};

/* Fails if the region overlaps another. */
bool space_add(struct space *space, struct region region, hexwave_error *error);
void space_remove(struct space *space, uint64_t base);
void space_free(struct space *space);

/* These go through the regions by base, and give NULL where there is none. */
const struct region *space_first(const struct space *space);
const struct region *space_first_after(const struct space *space, uint64_t address);
const struct region *space_last_up_to(const struct space *space, uint64_t address);

/* The region that holds the byte at `address`, or NULL. */
const struct region *space_find(const struct space *space, uint64_t address);

static inline bool region_holds(const struct region *region, uint64_t address, uint64_t size)
{
    uint64_t offset = address - region->base;
    return offset <= region->size && size <= region->size - offset;
}

/* The host memory behind an access, or NULL if it is not allowed. */
void *space_access(const struct space *space, uint64_t address, uint64_t size, enum access access);

/* A fault report is the cause, then the caller's lines about the place (error_add), then the nearest buffer. */
bool space_fail_access(const struct space *space, uint64_t address, uint64_t size, enum access access,
                       hexwave_error *error);
void space_add_nearest(const struct space *space, uint64_t address, uint64_t size, enum access access,
                       hexwave_error *error);
