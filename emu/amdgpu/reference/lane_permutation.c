#include "emu/amdgpu/reference/lane_permutation.h"

#include "isa/amdgpu/opcodes.h"

enum { QUAD_LANES = 4, DPP8_LANES = 8, LAST_LANE = WAVE_LANES - 1 };

static unsigned quad_source(unsigned selects, unsigned lane)
{
    return lane / QUAD_LANES * QUAD_LANES + (selects >> 2 * (lane % QUAD_LANES) & 3);
}

/* The place in its row that a lane reads, which may lie outside the row. */
static int row_source(uint32_t control, int place)
{
    int amount = (int)(control % ROW_LANES);
    if (control < DPP_ROW_SHL)
        return (int)quad_source(control, (unsigned)place);
    if (control == DPP_ROW_MIRROR)
        return place ^ (ROW_LANES - 1);
    if (control == DPP_ROW_HALF_MIRROR)
        return place ^ (ROW_LANES / 2 - 1);
    switch (control - control % ROW_LANES) {
    case DPP_ROW_SHL: return place + amount;
    case DPP_ROW_SHR: return place - amount;
    case DPP_ROW_ROR: return (place + ROW_LANES - amount) % ROW_LANES;
    case DPP_ROW_SHARE: return amount;
    case DPP_ROW_XMASK: return place ^ amount;
    default: return place;
    }
}

struct lane_permutation dpp_permutation(const struct amdgpu_dpp *dpp)
{
    struct lane_permutation permutation = {.fetch_inactive = dpp->fetch_inactive,
                                           .zero_fill = dpp->kind == DPP_8 || dpp->bound_control};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        unsigned row = lane / ROW_LANES, place = lane % ROW_LANES;
        bool has_source = true, enabled = true;
        if (dpp->kind == DPP_8) {
            permutation.sources.u32[lane] = lane - lane % DPP8_LANES + (dpp->control >> 3 * (lane % DPP8_LANES) & 7);
        } else {
            int source = row_source(dpp->control, (int)place);
            has_source = source >= 0 && source < ROW_LANES;
            enabled = (dpp->row_mask >> row & 1) && (dpp->bank_mask >> place / QUAD_LANES & 1);
            permutation.sources.u32[lane] = has_source ? row * ROW_LANES + (unsigned)source : lane;
        }
        permutation.has_source |= (lane_set)has_source << lane;
        permutation.enabled |= (lane_set)enabled << lane;
    }
    return permutation;
}

enum { SWIZZLE_QUAD = 0x8000, SWIZZLE_ROTATE = 0xc000, SWIZZLE_FFT = 0xe000, SWIZZLE_ROTATE_RIGHT = 1 << 10 };

static unsigned reversed_lane(unsigned lane)
{
    unsigned reversed = 0;
    for (unsigned bit = 1; bit < WAVE_LANES; bit *= 2)
        reversed = reversed << 1 | ((lane & bit) != 0);
    return reversed;
}

static unsigned swizzle_source(uint16_t pattern, unsigned lane)
{
    unsigned first = pattern & LAST_LANE, second = pattern >> 5 & LAST_LANE, third = pattern >> 10 & LAST_LANE;
    if (pattern >= SWIZZLE_FFT)
        return reversed_lane(lane) >> __builtin_popcount(first) | (lane & first);
    if (pattern >= SWIZZLE_ROTATE) {
        unsigned rotated = pattern & SWIZZLE_ROTATE_RIGHT ? lane - second : lane + second;
        return ((lane & first) | (rotated & ~first)) & LAST_LANE;
    }
    if (pattern >= SWIZZLE_QUAD)
        return quad_source(pattern, lane);
    return ((lane & first) | second) ^ third;
}

struct lane_permutation swizzle_permutation(uint16_t pattern)
{
    struct lane_permutation permutation = {.has_source = ALL_LANES, .enabled = ALL_LANES, .zero_fill = true};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        permutation.sources.u32[lane] = swizzle_source(pattern, lane);
    return permutation;
}

struct lane_permutation row_permutation(const struct amdgpu_operation *operation)
{
    enum { OP_SEL_FETCH_INACTIVE = 1, OP_SEL_BOUND_CONTROL = 2 };
    bool across = operation->opcode == OP_V_PERMLANEX16_B32 || operation->opcode == OP_V_PERMLANEX16_VAR_B32;
    struct lane_permutation permutation = {.has_source = ALL_LANES,
                                           .enabled = ALL_LANES,
                                           .fetch_inactive = operation->op_sel & OP_SEL_FETCH_INACTIVE,
                                           .zero_fill = operation->op_sel & OP_SEL_BOUND_CONTROL};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        permutation.sources.u32[lane] = ((lane / ROW_LANES) ^ across) * ROW_LANES;
    return permutation;
}

struct lane_permutation gather_permutation(uint32_t opcode)
{
    return (struct lane_permutation){.has_source = ALL_LANES,
                                     .enabled = ALL_LANES,
                                     .fetch_inactive = opcode == OP_DS_BPERMUTE_FI_B32,
                                     .zero_fill = true};
}

struct lane_permutation other_row_permutation(unsigned row)
{
    struct lane_permutation permutation = {
        .has_source = ALL_LANES, .enabled = (lane_set)low_bits(ROW_LANES) << row * ROW_LANES, .fetch_inactive = true};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        permutation.sources.u32[lane] = lane ^ ROW_LANES;
    return permutation;
}

lane_set readable_lanes(const struct lane_permutation *permutation, lane_set exec)
{
    lane_set active = 0;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        active |= (exec >> permutation->sources.u32[lane] & 1) << lane;
    return permutation->has_source & (permutation->fetch_inactive ? ALL_LANES : active);
}
