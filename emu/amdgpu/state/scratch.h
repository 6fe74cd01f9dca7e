/* The initial registers through which a kernel finds its scratch, where the hardware does not do that for it.
 *
 * On a device each wave's scratch has its own place in global memory. Here every wave finds its own at one address, so
 * the registers are alike in all waves. */
#pragma once

#include "isa/amdgpu/features.h"

/* No host gives out this address, and a descriptor can hold it. */
#define SCRATCH_BACKING (UINT64_C(1) << 47)

enum { SCRATCH_WAVE_OFFSET = 0 };

/* The descriptor that ROCm's runtime makes: it interleaves the dwords of a wave's lanes, and checks no range. */
static inline void private_segment_buffer(uint32_t words[4], const struct amdgpu_features *features)
{
    enum {
        SELECT_XYZW = 07654,
        UINT_32_BY_PARTS = 4 << 12 | 4 << 15,
        UINT_32 = 20 << 12,
        ELEMENTS_OF_4_BYTES = 1 << 19,
        INDEX_STRIDE_SHIFT = 21,
        ADD_TID = 1 << 23,
        RESOURCE_LEVEL = 1 << 24,
        CHECK_NOT_EMPTY_ONLY = 2 << 28,
    };
    const uint32_t swizzle_enable = UINT32_C(1) << (features->buffer_layout < BUFFER_LAYOUT_GFX11 ? 31 : 30);
    words[0] = (uint32_t)SCRATCH_BACKING;
    words[1] = (uint32_t)(SCRATCH_BACKING >> 32) | swizzle_enable;
    words[2] = UINT32_MAX;
    words[3] = SELECT_XYZW | ADD_TID | (features->wave64 ? 3u : 2u) << INDEX_STRIDE_SHIFT;
    switch (features->buffer_layout) {
    case BUFFER_LAYOUT_GFX8: words[3] |= UINT_32_BY_PARTS | ELEMENTS_OF_4_BYTES; break;
    case BUFFER_LAYOUT_GFX9: words[3] |= UINT_32_BY_PARTS; break;
    case BUFFER_LAYOUT_GFX10: words[3] |= UINT_32 | RESOURCE_LEVEL | CHECK_NOT_EMPTY_ONLY; break;
    default: words[3] |= UINT_32 | CHECK_NOT_EMPTY_ONLY; break;
    }
}

/* gfx8 gets an offset from a hidden base, which is zero, and a lane's size. Later processors get an address. */
static inline uint64_t flat_scratch_init(const struct amdgpu_features *features, uint32_t bytes_per_lane)
{
    return features->buffer_layout == BUFFER_LAYOUT_GFX8 ? (uint64_t)bytes_per_lane << 32 : SCRATCH_BACKING;
}
