/* A micro-op can name only so many constants. Once those that superblocks share have taken most of that room, each
 * later superblock keeps its own, and starts with a micro-op that copies them into the rest. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

enum {
    MAX_SHARED_CONSTANTS = MAX_CONSTANTS * 2 / 3,
    ROOM_FOR_OWN_CONSTANTS = 2 + MAX_CONSTANTS * sizeof(uint32_t) / sizeof(struct uop), /* in micro-ops */
};

/* The places that such a micro-op takes up, with this many constants after it. */
static inline size_t own_constants_length(unsigned count)
{
    return 1 + (count * sizeof(uint32_t) + sizeof(struct uop) - 1) / sizeof(struct uop);
}

/* Makes one at `loader`, for the thread's constants from `first` on. It goes on to `body`. */
void hexagon_keep_own_constants(struct thread *t, unsigned first, struct uop *loader, struct uop *body);
