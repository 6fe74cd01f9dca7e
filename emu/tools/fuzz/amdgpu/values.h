/* What the states of both generators draw: modes, lane masks, patterns of addresses and descriptors. */
#pragma once

#include "emu/tools/fuzz/draw.h"
#include "isa/amdgpu/instruction.h"

enum { FLOAT_MODE_BITS = 8 };

/* The usual mode, about a third of the time. It has no high register bits. */
uint32_t amdgpu_draw_float_mode(const struct amdgpu_features *features, struct fuzz_draw *draw);
uint32_t amdgpu_draw_lane_mask(struct fuzz_draw *draw);

enum lane_pattern {
    CONTIGUOUS,
    STRIDED,
    REVERSED,
    SHORT_ROWS,
    LONG_ROWS,
    /* The lanes of these may collide. */
    UNIFORM,
    SCATTERED,
    QUADS,
    FEW,
    HALVES,
    LANE_PATTERNS
};

/* The index of the one that a lane reaches. */
uint32_t amdgpu_lane_element(enum lane_pattern pattern, unsigned lane, uint32_t elements, struct fuzz_draw *draw);

enum { FORMAT_32_FLOAT = 22 };

struct buffer_extent {
    uint64_t base, size, stride, format;
    uint64_t odd_bits; /* random ones, for swizzles and other ways of checking; else 0 */
};

void amdgpu_describe_buffer(const struct amdgpu_features *features, struct buffer_extent buffer, uint64_t words[2]);
