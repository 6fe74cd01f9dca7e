/* Which lane each lane reads from, under DPP and the permuting instructions. */
#pragma once

#include "emu/amdgpu/state/wave.h"

struct lane_permutation {
    vreg sources;        /* lane numbers, all below WAVE_LANES */
    lane_set has_source; /* the lanes that have a source at all */
    lane_set enabled;    /* the lanes that may be written */
    bool fetch_inactive; /* a lane that is off in EXEC may still be read */
    bool zero_fill;      /* a lane with nothing to read gets zero, rather than staying unwritten */
};

struct lane_permutation dpp_permutation(const struct amdgpu_dpp *dpp);
/* From the offset field of ds_swizzle_b32. */
struct lane_permutation swizzle_permutation(uint16_t pattern);
/* For v_permlane16 and its kin. Each source is the first lane of the right row: add the select. */
struct lane_permutation row_permutation(const struct amdgpu_operation *operation);
/* For ds_bpermute, without the sources. */
struct lane_permutation gather_permutation(uint32_t opcode);
/* The given row reads the other one. */
struct lane_permutation other_row_permutation(unsigned row);

/* The lanes that get their source's value. */
lane_set readable_lanes(const struct lane_permutation *permutation, lane_set exec);

static inline lane_set written_lanes(const struct lane_permutation *permutation, lane_set exec, lane_set readable)
{
    return exec & permutation->enabled & (permutation->zero_fill ? ALL_LANES : readable);
}

enum { ROW_LANES = 16 };
