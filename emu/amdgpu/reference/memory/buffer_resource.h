/* Buffer descriptors, and the addressing and range checks that go with them. */
#pragma once

#include "emu/amdgpu/reference/memory/place.h"
#include "emu/amdgpu/state/scratch.h"
#include "semantics/reference/amdgpu/texel.h"

enum buffer_check {
    CHECK_INDEX_AND_OFFSET, /* the record, and the bytes within it */
    CHECK_INDEX,
    CHECK_NOT_EMPTY,
    CHECK_BYTES,            /* `records` counts bytes */
    CHECK_BYTES_AND_OFFSET, /* gfx1250: also the bytes within a record */
    CHECK_POSITION,         /* before gfx10: `records` counts bytes, and the index's are among them */
    CHECK_NOTHING,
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

static inline enum texel_numbering texel_numbering_of(const struct amdgpu_features *features)
{
    return features->buffer_layout < BUFFER_LAYOUT_GFX10    ? TEXELS_BY_PARTS
           : features->buffer_layout == BUFFER_LAYOUT_GFX10 ? TEXELS_OF_GFX10
                                                            : TEXELS_OF_GFX11;
}

/* These have no field that chooses the check. It is given here for an untyped instruction without an index. */
ALWAYS_INLINE struct buffer_resource gcn_buffer_resource_of(uint64_t low, uint64_t high, bool has_element_size)
{
    const bool adds_lane = bit_field(high, 55, 1);
    const uint32_t data_format = (uint32_t)bit_field(high, 47, 4), stride = (uint32_t)bit_field(low, 48, 14);
    return (struct buffer_resource){
        .base = bit_field(low, 0, 48),
        .stride = stride,
        .unscaled_stride = stride,
        .swizzle_bytes = !bit_field(low, 63, 1) ? 0 : 2u << (has_element_size ? bit_field(high, 51, 2) : 1),
        .records = bit_field(high, 0, 32),
        .selectors = (unsigned)bit_field(high, 32, 12),
        .format = data_format ? data_format | (unsigned)bit_field(high, 44, 3) << TEXEL_LAYOUT_BITS : 0,
        .is_bound = data_format || adds_lane,
        .swizzle_records = 8u << bit_field(high, 53, 2),
        .adds_lane = adds_lane,
        .check = adds_lane ? CHECK_NOTHING : CHECK_BYTES,
        .is_buffer = bit_field(high, 62, 2) == 0,
    };
}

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
    if (features->buffer_layout < BUFFER_LAYOUT_GFX10)
        return gcn_buffer_resource_of(low, high, features->buffer_layout == BUFFER_LAYOUT_GFX8);
    const bool is_gfx10 = features->buffer_layout == BUFFER_LAYOUT_GFX10;
    const uint64_t swizzle_enable = bit_field(low, 62, 2) >> is_gfx10, format = bit_field(high, 44, 6u + is_gfx10);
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
        .format = (unsigned)format,
        .is_bound = format != 0,
        .swizzle_records = 8u << bit_field(high, 53, 2),
        .adds_lane = bit_field(high, 55, 1),
        .check = (enum buffer_check)bit_field(high, 60, 2),
        .is_buffer = bit_field(high, 62, 2) == 0,
    };
}

/* The check for an instruction that has an index. */
ALWAYS_INLINE enum buffer_check check_with_index(const struct buffer_resource *buffer,
                                                 const struct amdgpu_features *features)
{
    if (features->buffer_layout >= BUFFER_LAYOUT_GFX10)
        return buffer->check;
    if (!buffer->stride)
        return CHECK_BYTES;
    if (features->buffer_layout == BUFFER_LAYOUT_GFX9)
        return CHECK_INDEX;
    return buffer->swizzle_bytes ? CHECK_INDEX_AND_OFFSET : CHECK_POSITION;
}

/* Whether an access without an index reaches each lane's own scratch, and if so, from which byte of that its offset
 * counts. The base and the scalar offset count the bytes of the whole wave. */
ALWAYS_INLINE bool is_private_buffer(const struct buffer_resource *buffer, uint32_t scalar_offset,
                                     const struct amdgpu_features *features, uint32_t *start)
{
    const uint64_t skipped = buffer->base - SCRATCH_BACKING + scalar_offset;
    const unsigned lanes = wave_size(features);
    *start = (uint32_t)(skipped >> __builtin_ctz(lanes));
    return skipped <= UINT32_MAX && !(skipped & (lanes * sizeof(uint32_t) - 1)) && buffer->is_buffer &&
           buffer->is_bound && buffer->adds_lane && buffer->swizzle_bytes == sizeof(uint32_t) &&
           buffer->swizzle_records == lanes &&
           (buffer->check == CHECK_NOTHING || (buffer->check == CHECK_NOT_EMPTY && buffer->records));
}

/* As that instruction sees it. */
struct buffer_resource read_buffer_resource(const struct wave *wave, const struct amdgpu_operation *operation);

struct place locate_in_buffer(const struct wave *wave, const struct amdgpu_operation *operation, int lane,
                              uint32_t skip, uint32_t size);
