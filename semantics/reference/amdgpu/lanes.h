/* Operations that depend on the lane's own number. */
#pragma once

#include <stdint.h>

static inline uint32_t ref_count_lanes_below(uint32_t mask, uint32_t addend, unsigned lane)
{
    for (unsigned below = 0; below < lane && below < 32; below++)
        addend += mask >> below & 1;
    return addend;
}

/* The mask stands for lanes 32 to 63. */
static inline uint32_t ref_count_upper_lanes_below(uint32_t mask, uint32_t addend, unsigned lane)
{
    return lane < 32 ? addend : ref_count_lanes_below(mask, addend, lane - 32);
}

/* The ds_bpermute address of one place in this lane's group, whose width is a power of two. */
static inline uint32_t ref_address_in_group(uint32_t place, uint32_t width, unsigned lane)
{
    uint32_t within = (width - 1) % 64;
    return 4 * (lane - (lane & within) + (place & within));
}
