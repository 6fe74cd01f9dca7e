/* Operations that depend on the lane's own number. */
#pragma once

#include "semantics/vector/amdgpu/bitwise.h"

ALWAYS_INLINE vec vec_count_lanes_below(vec mask, vec addend, vec lane)
{
    return vec_count_ones_b32(mask & (low_ones(lane) | -(lane >> 5)), addend);
}

ALWAYS_INLINE vec vec_count_upper_lanes_below(vec mask, vec addend, vec lane)
{
    return vec_count_ones_b32(mask & low_ones(lane) & -(lane >> 5), addend);
}

ALWAYS_INLINE vec vec_address_in_group(vec place, vec width, vec lane)
{
    return select_bits((width - 1) & 63, place, lane) << 2;
}

/* The lanes of each 16 take the nibbles of `low` and then those of `high`. */
ALWAYS_INLINE vec nibble_of_lane(vec low, vec high, vec lane)
{
    return select_i32(overlap_i32(lane, splat_i32(8)), high, low) >> lane % 8 * 4 & 15;
}
