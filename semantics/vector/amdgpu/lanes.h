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
