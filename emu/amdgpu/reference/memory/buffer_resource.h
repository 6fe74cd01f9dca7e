/* Buffer descriptors, and the addressing and range checks that go with them. */
#pragma once

#include "emu/amdgpu/reference/memory/place.h"

enum buffer_check {
    CHECK_INDEX_AND_OFFSET, /* the record, and the bytes within it */
    CHECK_INDEX,
    CHECK_NOT_EMPTY,
    CHECK_BYTES,            /* `records` counts bytes */
    CHECK_BYTES_AND_OFFSET, /* gfx1250: also the bytes within a record */
};

struct buffer_resource {
    uint64_t base, records;
    uint32_t stride, unscaled_stride; /* scalar loads take the latter */
    enum buffer_check check;
    unsigned swizzle_bytes, swizzle_records; /* so many records interleave in elements of this size; 0 if none do */
    unsigned format, selectors;              /* as in texel.h */
    bool adds_lane;                          /* the lane's number is the index */
    bool is_buffer;                          /* else instructions ignore it */
    bool is_bound;                           /* else every vector access is clipped */
};

/* The fields are named as in AMD's manuals, with their first bit and width. */
ALWAYS_INLINE struct buffer_resource buffer_resource_of(uint64_t low, uint64_t high,
                                                        const struct amdgpu_features *features)
{
    static const uint8_t stride_scales[] = {1, 4, 8, 32};
    if (features->buffer_layout == BUFFER_LAYOUT_GFX1250)
        return (struct buffer_resource){
            .base = bit_field(low, 0, 57),
            .records = bit_field(low, 57, 7) | bit_field(high, 0, 38) << 7,
            .stride = (uint32_t)bit_field(high, 44, 14) * stride_scales[bit_field(high, 58, 2)],
            .unscaled_stride = (uint32_t)bit_field(high, 44, 14),
            .swizzle_bytes = bit_field(high, 60, 1) ? 16 : 0,
            .swizzle_records = 32,
            .check = bit_field(high, 61, 1) ? CHECK_BYTES_AND_OFFSET : CHECK_BYTES,
            .is_buffer = bit_field(high, 62, 2) == 0,
            .is_bound = true,
        };
    uint64_t swizzle_enable = bit_field(low, 62, 2);
    return (struct buffer_resource){
        .base = bit_field(low, 0, 48),
        .stride = (uint32_t)bit_field(low, 48, 14) *
                  (features->buffer_layout == BUFFER_LAYOUT_GFX12 ? stride_scales[bit_field(high, 50, 2)] : 1),
        .unscaled_stride = (uint32_t)bit_field(low, 48, 14),
        .swizzle_bytes = swizzle_enable == 0   ? 0
                         : swizzle_enable == 3 ? 16
                                               : 4,
        .records = bit_field(high, 0, 32),
        .selectors = (unsigned)bit_field(high, 32, 12),
        .format = (unsigned)bit_field(high, 44, 6),
        .is_bound = bit_field(high, 44, 6) != 0,
        .swizzle_records = 8u << bit_field(high, 53, 2),
        .adds_lane = bit_field(high, 55, 1),
        .check = (enum buffer_check)bit_field(high, 60, 2),
        .is_buffer = bit_field(high, 62, 2) == 0,
    };
}

struct buffer_resource read_buffer_resource(const struct wave *wave, const struct amdgpu_operation *operation);

struct place locate_in_buffer(const struct wave *wave, const struct amdgpu_operation *operation, int lane,
                              uint32_t skip, uint32_t size);
