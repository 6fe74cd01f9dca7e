#pragma once

#include "semantics/host/vector_masks.h"
#include "semantics/host/x86/intrinsics.h"

#define BLEND_PRIMITIVES(N)                                                                       \
    ALWAYS_INLINE vec select_i##N(mask##N mask, vec a, vec b) { return select_bits(mask, a, b); } \
    ALWAYS_INLINE bool any_mask##N(mask##N mask) { return _mm256_movemask_epi8((x86_int)mask) != 0; }

BLEND_PRIMITIVES(8)
BLEND_PRIMITIVES(16)
BLEND_PRIMITIVES(32)
BLEND_PRIMITIVES(64)

ALWAYS_INLINE uint64_t bits_of_mask32(mask32 mask) { return (uint32_t)_mm256_movemask_ps((x86_f32)mask); }
ALWAYS_INLINE mask32 mask32_of_bits(uint64_t bits)
{
    vec bit = {1, 2, 4, 8, 16, 32, 64, 128};
    return eq_i32(splat_i32(bits) & bit, bit);
}
