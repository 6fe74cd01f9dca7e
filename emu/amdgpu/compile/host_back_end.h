/* What each vector host gives to the compiled tier. */
#pragma once

#include "emu/amdgpu/compile/expressions.h"
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/compiler/compiler.h"

enum { PATTERN_WORDS = 256, UNEVEN = INT32_MIN };

/* How a guard expects the lanes to lie, in units of the address register. */
struct lane_pattern {
    uint32_t differences[WAVE_LANES]; /* from the lowest */
    uint32_t span;                    /* the largest of those */
    /* All parts are alike, and each may lie anywhere. All else here is then about the first. */
    bool is_of_one_part;
    int32_t stride;                     /* in bytes, within each part; or UNEVEN */
    uint8_t shapes[MAX_LANE_BYTES + 1]; /* by a load's bytes: an enum shape */
    uint32_t word_count;
    uint32_t words[PATTERN_WORDS]; /* the host's struct pattern */
};

enum sighting {
    SEEN_ANYWHERE, /* or not at all */
    SEEN_IN_PATTERN,
    SEEN_ELSEWHERE, /* in scratch, or through a flat address in LDS */
};

struct host_back_end {
    struct prelude prelude;
    unsigned part_count;     /* of a VGPR */
    unsigned register_count; /* the host's, for vectors */
    /* What the interpreter's guard has seen. It fills in any pattern. */
    enum sighting (*recall)(const struct address_guard *guard, struct lane_pattern *pattern);
    const void *(*region_of)(const struct address_guard *guard);
};
