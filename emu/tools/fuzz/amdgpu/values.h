/* What the states of both generators draw: modes, lane masks, patterns of addresses and descriptors. */
#pragma once

#include "emu/tools/fuzz/draw.h"
#include "isa/amdgpu/instruction.h"

enum { FLOAT_MODE_BITS = 8 };

/* The usual mode, about a third of the time. It has no high register bits. */
uint32_t amdgpu_draw_float_mode(const struct amdgpu_features *features, struct fuzz_draw *draw);
uint64_t amdgpu_draw_lane_mask(unsigned lanes, struct fuzz_draw *draw);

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

/* How the upper half of a wave64 goes on from the lower. The last two may collide with it. */
enum upper_half { CONTINUING, AFTER_A_GAP, COMING_FIRST, REPEATING, OTHER_PATTERN };

struct wave_pattern {
    enum lane_pattern lanes;
    enum upper_half upper;
};

enum upper_half amdgpu_draw_upper_half(unsigned lanes, struct fuzz_draw *draw);
/* The index of the element that each lane reaches. */
void amdgpu_lane_elements(struct wave_pattern pattern, unsigned lanes, uint32_t elements, uint32_t *indices,
                          struct fuzz_draw *draw);

/* Codes of a buffer's format. */
unsigned amdgpu_float_format(const struct amdgpu_features *features);
unsigned amdgpu_draw_format(const struct amdgpu_features *features, struct fuzz_draw *draw);

struct buffer_extent {
    uint64_t base, size, stride, format;
    uint64_t odd_bits; /* random ones, for swizzles and other ways of checking; else 0 */
};

void amdgpu_describe_buffer(const struct amdgpu_features *features, struct buffer_extent buffer, uint64_t words[2]);
