/* A thread's view of guest memory. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "semantics/bits.h"

/* As space_find, but quick for a region that was found lately. */
static inline const struct region *hexagon_find_region(struct thread *t, uint64_t address)
{
    const struct space *space = t->machine.space;
    uint16_t *hint = &t->region_indexes[region_bucket(address)];
    if (*hint < space->slot_count && region_holds(&space->regions[*hint], address, 1))
        return &space->regions[*hint];
    const struct region *region = space_find(space, address);
    if (region)
        *hint = (uint16_t)(region - space->regions);
    return region;
}

/* The host memory behind `size` bytes of one region. If the access is not allowed, fills in `t->fault` and gives NULL.
 */
void *hexagon_access(struct thread *t, uint32_t address, uint32_t size, enum access access);

/* The same for `size` bytes that may lie in adjoining regions. A write that fails has changed nothing. */
bool hexagon_read(struct thread *t, uint32_t address, void *bytes, uint32_t size);
bool hexagon_write(struct thread *t, uint32_t address, const void *bytes, uint32_t size);

/* As memmove and memset, each range within one region. */
bool hexagon_move(struct thread *t, uint32_t to, uint32_t from, uint32_t size);
bool hexagon_fill(struct thread *t, uint32_t to, uint8_t value, uint32_t size);

ALWAYS_INLINE bool is_aligned_enough(const struct thread *t, uint32_t address, uint32_t size)
{
    return LIKELY((address & (size - 1)) == 0) || t->machine.allow_misaligned;
}

/* A scalar access of `size` bytes, which must be aligned enough. */
void *hexagon_access_aligned(struct thread *t, uint32_t address, uint32_t size, enum access access);

/* How many bytes of a load or locked store are carried out. That is all of them, unless it is an aligned word,
 * doubleword or vector that starts in a buffer and runs past its end. Such an access cannot cross a page, so compilers
 * and HVX libraries count on it. The rest load as zeros, and are not stored. */
uint32_t hexagon_owned_bytes(struct thread *t, uint32_t address, uint32_t size);

/* Stores the bytes of a vector where `mask` differs from `skipped`, or none of them if any would fault. */
bool hexagon_write_masked(struct thread *t, uint32_t address, const vreg *data, const vreg *mask, uint8_t skipped);

ALWAYS_INLINE void undo_remember(struct undo *undo, void *host, uint32_t size)
{
    undo->host = host;
    undo->size = size;
    memcpy(&undo->bytes, host, size);
}

static inline void undo_apply(const struct undo *undo)
{
    if (undo->size)
        memcpy(undo->host, &undo->bytes, undo->size);
}
