/* Which lane each lane reads from, under DPP and the permuting instructions. */
#pragma once

#include "emu/amdgpu/state/wave.h"

struct route {
    vreg sources;        /* lane numbers, all below WAVE_LANES */
    lane_set routed;     /* the lanes that have a source at all */
    lane_set enabled;    /* the lanes that may be written */
    bool fetch_inactive; /* a lane that is off in EXEC may still be read */
    bool zero_fill;      /* a lane with nothing to read gets zero, rather than staying unwritten */
};

struct route route_of_dpp(const struct amdgpu_dpp *dpp);
/* From the offset field of ds_swizzle_b32. */
struct route route_of_swizzle(uint16_t pattern);
/* For v_permlane16 and its kin. Each source is the first lane of the right row: add the select. */
struct route route_of_rows(const struct amdgpu_operation *operation);
/* For ds_bpermute, without the sources. */
struct route route_of_gather(uint32_t opcode);
/* The given row reads the other one. */
struct route route_across_rows(unsigned row);

/* The lanes that get their source's value. */
lane_set route_readable(const struct route *route, lane_set exec);

static inline lane_set route_written(const struct route *route, lane_set exec, lane_set readable)
{
    return exec & route->enabled & (route->zero_fill ? ALL_LANES : readable);
}

enum { ROW_LANES = 16 };
