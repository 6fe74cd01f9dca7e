/* Choosing AMDGPU addresses. They are repeatable, lie where Linux maps nothing unasked, and are below 2^47, since
 * kernels sign-extend 48-bit addresses. */
#pragma once

#include "emu/runtime/space.h"

/* A range that is handed out from start to end, lap after lap. */
struct address_range {
    uint64_t used;       /* the offset that this lap has reached */
    uint64_t placed;     /* in this lap */
    unsigned narrowings; /* how often the gap has shrunk */
};

/* Start from {0}. What is larger than the usual gap has a range of its own, which small buffers cannot break up. */
struct addresses {
    struct address_range usual, large;
    uint64_t regions_passed; /* by all searches so far */
};

/* Picks `size` addresses that `space` does not use, with a wide gap on each side. 0 if there are none. */
uint64_t addresses_reserve(struct addresses *addresses, const struct space *space, uint64_t size);
