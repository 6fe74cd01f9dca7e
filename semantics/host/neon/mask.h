#pragma once

#include "semantics/host/neon/intrinsics.h"
#include "semantics/host/vector_masks.h"

#define BLEND_PRIMITIVES(N)                                                    \
    ALWAYS_INLINE vec select_i##N(mask##N mask, vec a, vec b)                  \
    {                                                                          \
        return (vec)vbslq_u32((uint32x4_t)mask, (uint32x4_t)a, (uint32x4_t)b); \
    }                                                                          \
    ALWAYS_INLINE bool any_mask##N(mask##N mask) { return vmaxvq_u32((uint32x4_t)mask) != 0; }

BLEND_PRIMITIVES(8)
BLEND_PRIMITIVES(16)
BLEND_PRIMITIVES(32)
BLEND_PRIMITIVES(64)

/* Masks and bits convert through a vector that holds each element's own bit. */
ALWAYS_INLINE uint64_t bits_of_mask32(mask32 mask) { return vaddvq_u32((uint32x4_t)(mask & (vec){1, 2, 4, 8})); }
ALWAYS_INLINE mask32 mask32_of_bits(uint64_t bits) { return overlap_i32(splat_i32(bits), (vec){1, 2, 4, 8}); }
