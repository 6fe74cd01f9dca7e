#pragma once

#include "semantics/host/neon/mask.h"
#include "semantics/host/quad.h"

ALWAYS_INLINE vec gather_i32(const void *base, vec offsets, mask32 mask)
{
    uint32_t lanes[VEC_LANES] = {0};
    UNROLLED
    for (int lane = 0; lane < VEC_LANES; lane++)
        if (mask[lane])
            memcpy(&lanes[lane], (const uint8_t *)base + (int32_t)offsets[lane], sizeof *lanes);
    return load_vec(lanes);
}

ALWAYS_INLINE vec load_masked_i32(const void *from, mask32 mask)
{
    return any_mask32(~mask) ? gather_i32(from, lane_numbers(0) * 4, mask) : load_vec(from);
}

ALWAYS_INLINE void store_masked_i32(void *to, mask32 mask, vec value)
{
    UNROLLED
    for (int lane = 0; lane < VEC_LANES; lane++)
        if (mask[lane])
            memcpy((uint8_t *)to + 4 * lane, (const uint8_t *)&value + 4 * lane, sizeof(uint32_t));
}

enum { HAS_WINDOW_LOADS = false };
ALWAYS_INLINE vec load_window_i32(const void *from, uint32_t used, vec index)
{
    index %= 2 * VEC_LANES;
    return gather_i32(from, index * 4, overlap_i32(shr_each_u32(splat_i32(used), index), splat_i32(1)));
}

typedef uint8_t lane_bytes __attribute__((vector_size(VEC_LANES)));
typedef uint16_t lane_halves __attribute__((vector_size(2 * VEC_LANES)));

ALWAYS_INLINE vec load_lanes_u8(const void *from)
{
    lane_bytes narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vec);
}
ALWAYS_INLINE vec load_lanes_u16(const void *from)
{
    lane_halves narrow;
    memcpy(&narrow, from, sizeof narrow);
    return __builtin_convertvector(narrow, vec);
}
ALWAYS_INLINE void store_lanes_i8(void *to, vec a)
{
    lane_bytes narrow = __builtin_convertvector(a, lane_bytes);
    memcpy(to, &narrow, sizeof narrow);
}
ALWAYS_INLINE void store_lanes_i16(void *to, vec a)
{
    lane_halves narrow = __builtin_convertvector(a, lane_halves);
    memcpy(to, &narrow, sizeof narrow);
}

ALWAYS_INLINE void unpack_f16(vec unpacked[2], vec pairs)
{
    unpacked[0] = (vec)vcvt_f32_f16((float16x4_t)vmovn_u32((uint32x4_t)pairs));
    unpacked[1] = (vec)vcvt_f32_f16((float16x4_t)vshrn_n_u32((uint32x4_t)pairs, 16));
}

ALWAYS_INLINE vec join_quads(const quad quads[VEC_QUADS]) { return quads[0]; }

ALWAYS_INLINE vec split_even_i32(vec a, vec b) { return __builtin_shufflevector(a, b, 0, 2, 4, 6); }
ALWAYS_INLINE vec split_odd_i32(vec a, vec b) { return __builtin_shufflevector(a, b, 1, 3, 5, 7); }
ALWAYS_INLINE vec merge_lower_i32(vec even, vec odd) { return __builtin_shufflevector(even, odd, 0, 4, 1, 5); }
ALWAYS_INLINE vec merge_upper_i32(vec even, vec odd) { return __builtin_shufflevector(even, odd, 2, 6, 3, 7); }
