/* An address space whose own regions lie in one reservation, so that they can be split, joined and reprotected. */
#pragma once

#include "emu/runtime/space.h"

struct arena {
    struct space space;
    uint8_t *bytes; /* guest address 0 */
};

bool arena_create(struct arena *arena, hexwave_error *error);
void arena_destroy(struct arena *arena);

/* Takes the place of whatever was there, keeping the bytes. `name` must outlive the region. */
bool arena_map(struct arena *arena, uint32_t base, uint64_t size, unsigned allowed, const char *name,
               hexwave_error *error);
/* The range is whole guest pages, which read as zero when they are next mapped. */
bool arena_unmap(struct arena *arena, uint32_t base, uint64_t size, hexwave_error *error);
/* Zeroes whole guest pages. */
void arena_clear(struct arena *arena, uint32_t base, uint64_t size);

bool arena_is_free(const struct arena *arena, uint64_t base, uint64_t size);
/* The highest free whole pages in [floor, limit), or 0. */
uint32_t arena_find_free(const struct arena *arena, uint64_t size, uint32_t floor, uint32_t limit);
