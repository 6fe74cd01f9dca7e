/* Storing the lanes of registers, wherever they lie. As in the reference, higher lanes write later. */
#pragma once

#include "emu/amdgpu/interpreter/memory/access.h"

/* One part's lanes, one after another. Twelve bytes take the room of sixteen. */
ALWAYS_INLINE void store_adjacent_dwords(uint8_t *to, const vec *data, size_t spacing, int half_shift, unsigned bytes)
{
    vec x = data[0];
    if (bytes == 1) {
        store_lanes_i8(to, x >> half_shift);
    } else if (bytes == 2) {
        store_lanes_i16(to, x >> half_shift);
    } else if (bytes == 4) {
        store_vec(to, x);
    } else if (bytes == 8) {
        vec y = data[spacing];
        store_vec(to, merge_lower_i32(x, y));
        store_vec(to + VEC_BYTES, merge_upper_i32(x, y));
    } else {
        vec y = data[spacing], z = data[2 * spacing], w = bytes == 16 ? data[3 * spacing] : z;
        store_vec(to, merge_lower_i32(merge_lower_i32(x, z), merge_lower_i32(y, w)));
        store_vec(to + VEC_BYTES, merge_upper_i32(merge_lower_i32(x, z), merge_lower_i32(y, w)));
        store_vec(to + 2 * VEC_BYTES, merge_lower_i32(merge_upper_i32(x, z), merge_upper_i32(y, w)));
        store_vec(to + 3 * VEC_BYTES, merge_upper_i32(merge_upper_i32(x, z), merge_upper_i32(y, w)));
    }
}

ALWAYS_INLINE void store_adjacent(uint8_t *to, const vreg *data, int part, int half_shift, unsigned bytes)
{
    store_adjacent_dwords(to, (const vec *)data + part, VREG_PARTS, half_shift, bytes);
}

/* `lanes` lie in the `part_count` parts from `first_part` on. */
ALWAYS_INLINE void scatter_parts(uint8_t *origin, const vreg *offsets, lane_set lanes, const vreg *data, int half_shift,
                                 unsigned bytes, int first_part, int part_count)
{
    const int first_lane = first_part * VEC_LANES, lane_count = part_count * VEC_LANES;
    const unsigned stride = bytes <= 4 ? 4 : bytes == 8 ? 8 : 16;
    const uint8_t *from = data->u8 + half_shift / 8;
    vreg staged[MAX_LANE_BYTES / 4];
    if (bytes > 4) {
        UNROLLED
        for (int part = first_part; part < first_part + part_count; part++)
            store_adjacent((uint8_t *)staged + part * VEC_LANES * stride, data, part, 0, bytes);
        KEEP_IN_MEMORY(staged);
        from = (const uint8_t *)staged;
    }
    if (lanes == low_bits((unsigned)lane_count) << first_lane) {
        UNROLLED
        for (int lane = first_lane; lane < first_lane + lane_count; lane++)
            memcpy(origin + offsets->i32[lane], from + lane * stride, bytes);
        return;
    }
    while (lanes) {
        int lane = take_lowest(&lanes);
        memcpy(origin + offsets->i32[lane], from + lane * stride, bytes);
    }
}

ALWAYS_INLINE void store_anywhere(uint8_t *origin, const vreg *offsets, lane_set lanes, const vreg *data,
                                  int half_shift, unsigned bytes)
{
    scatter_parts(origin, offsets, lanes, data, half_shift, bytes, 0, VREG_PARTS);
}
