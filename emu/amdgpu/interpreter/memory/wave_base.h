/* What a wave's addresses count from, and how far a buffer descriptor lets them go. */
#pragma once

#include "emu/amdgpu/interpreter/memory/address_guard.h"
#include "emu/amdgpu/reference/memory/buffer_resource.h"

/* A wave's addresses are `base + (value << shift)`, where `value` is the register with any sign bit flipped. The
 * accesses of lanes whose value is below `value_end` are wholly inside the descriptor, and from `clipped_from` on
 * wholly outside. */
struct wave_base {
    uint64_t base, value_end, clipped_from;
};

#define ALL_VALUES (UINT64_C(1) << 32)

ALWAYS_INLINE uint64_t remaining(uint64_t total, uint64_t used) { return total > used ? total - used : 0; }

/* Where a lane has an index, its position in the buffer is below the first of these, or else one of them. */
#define UNDECIDED_POSITION (UINT32_C(1) << 30)
#define CLIPPED_POSITION (UINT32_C(1) << 31)

/* Any but a plain buffer of bytes or records leaves every lane undecided. */
ALWAYS_INLINE struct wave_base buffer_base(struct buffer_resource buffer, uint64_t skipped,
                                           const struct amdgpu_features *features, bool is_indexed, int32_t reach_start,
                                           int32_t reach_end)
{
    const bool is_swizzled = buffer.swizzle_bytes && (is_indexed || features->buffer_layout == BUFFER_LAYOUT_GFX1250);
    if (!buffer.is_buffer || !buffer.is_bound || is_swizzled || buffer.adds_lane ||
        (is_indexed ? check_with_index(&buffer, features) > CHECK_INDEX : buffer.check != CHECK_BYTES))
        return (struct wave_base){0, 0, ALL_VALUES};
    if (is_indexed)
        return (struct wave_base){buffer.base + skipped, UNDECIDED_POSITION, CLIPPED_POSITION};
    return (struct wave_base){
        .base = buffer.base + skipped,
        .value_end =
            least(remaining(buffer.records + 1, skipped + (uint32_t)reach_end), ALL_VALUES - (uint32_t)reach_end),
        .clipped_from = remaining(buffer.records, skipped + (uint32_t)reach_start),
    };
}

/* The values of a part whose accesses are wholly inside the descriptor, and those that are wholly outside and do not
 * wrap. */
ALWAYS_INLINE mask32 are_inside(vec values, struct wave_base base)
{
    return base.value_end ? ~gt_u32(values, splat_i32((uint32_t)(base.value_end - 1))) : mask32_of_bits(0);
}
ALWAYS_INLINE mask32 are_clipped(vec values, struct wave_base base, int32_t reach_start)
{
    const uint64_t end = ALL_VALUES - (uint32_t)reach_start;
    return base.clipped_from < end
               ? ~gt_u32(values - (uint32_t)base.clipped_from, splat_i32((uint32_t)(end - 1 - base.clipped_from)))
               : mask32_of_bits(0);
}
