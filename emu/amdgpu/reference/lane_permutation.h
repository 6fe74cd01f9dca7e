/* Which lane each lane reads from, under DPP and the permuting instructions. */
#pragma once

#include "emu/amdgpu/state/wave.h"

enum { MAX_LANES = MAX_HALVES * WAVE_LANES };

/* It is given for 64 lanes, of which a wave32 has the first half. */
struct lane_permutation {
    uint32_t sources[MAX_LANES];
    wave_mask has_source; /* the lanes that have a source at all */
    wave_mask enabled;    /* the lanes that may be written */
    bool crosses_halves;
    bool fetch_inactive; /* a lane that is off in EXEC may still be read */
    bool zero_fill;      /* a lane with nothing to read gets zero, rather than staying unwritten */
};

struct lane_permutation dpp_permutation(const struct amdgpu_dpp *dpp);
/* From the offset field of ds_swizzle_b32. */
struct lane_permutation swizzle_permutation(uint16_t pattern);
/* For v_permlane16 and its kin. Each source is the first lane of the right row: add the select. */
struct lane_permutation row_permutation(const struct amdgpu_operation *operation);
/* For ds_bpermute and ds_permute. Each source is the first lane within reach: add the addressed one. */
struct lane_permutation addressed_permutation(uint32_t opcode, const struct amdgpu_features *features);
static inline unsigned reach_of(const struct lane_permutation *permutation)
{
    return permutation->crosses_halves ? MAX_LANES : WAVE_LANES;
}
/* The enabled lanes read the one whose number differs from theirs in these bits. */
struct lane_permutation exchange_permutation(unsigned flipped, wave_mask enabled);
/* The odd or the even ones of the groups of `size` lanes. */
wave_mask alternate_groups(unsigned size, bool odd);

/* The lanes that get their source's value. */
wave_mask readable_lanes(const struct lane_permutation *permutation, wave_mask exec);

static inline wave_mask written_lanes(const struct lane_permutation *permutation, wave_mask exec, wave_mask readable)
{
    return exec & permutation->enabled & (permutation->zero_fill ? WHOLE_MASK : readable);
}

enum { ROW_LANES = 16 };
