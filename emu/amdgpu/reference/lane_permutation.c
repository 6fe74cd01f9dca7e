#include "emu/amdgpu/reference/lane_permutation.h"

#include "isa/amdgpu/opcodes.h"

enum { QUAD_LANES = 4, BANKS = ROW_LANES / QUAD_LANES, DPP8_LANES = 8, LAST_LANE = WAVE_LANES - 1 };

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

static bool crosses_rows(const struct amdgpu_dpp *dpp)
{
    return dpp->kind == DPP_16 && ((dpp->control >= DPP_WAVE_SHL && dpp->control <= DPP_WAVE_ROR) ||
                                   dpp->control == DPP_ROW_BCAST15 || dpp->control == DPP_ROW_BCAST31);
}

/* The lane that a lane reads, which may lie outside the wave. The first rows of a broadcast read themselves. */
static int wave_source(uint32_t control, int lane)
{
    switch (control) {
    case DPP_WAVE_SHL: return lane + 1;
    case DPP_WAVE_ROL: return (lane + 1) % MAX_LANES;
    case DPP_WAVE_SHR: return lane - 1;
    case DPP_WAVE_ROR: return (lane + MAX_LANES - 1) % MAX_LANES;
    case DPP_ROW_BCAST15: return lane < ROW_LANES ? lane : lane - lane % ROW_LANES - 1;
    default: return lane < WAVE_LANES ? lane : LAST_LANE;
    }
}

/* Negative if there is none. */
static int dpp_source(const struct amdgpu_dpp *dpp, int lane)
{
    if (dpp->kind == DPP_8)
        return lane - lane % DPP8_LANES + (int)(dpp->control >> 3 * (lane % DPP8_LANES) & 7);
    if (crosses_rows(dpp))
        return wave_source(dpp->control, lane) < MAX_LANES ? wave_source(dpp->control, lane) : -1;
    const int place = row_source(dpp->control, lane % ROW_LANES);
    return place >= 0 && place < ROW_LANES ? lane - lane % ROW_LANES + place : -1;
}

struct lane_permutation dpp_permutation(const struct amdgpu_dpp *dpp)
{
    struct lane_permutation permutation = {.crosses_halves = crosses_rows(dpp),
                                           .fetch_inactive = dpp->fetch_inactive,
                                           .zero_fill = dpp->kind == DPP_8 || dpp->bound_control};
    const int period = permutation.crosses_halves ? MAX_LANES : ROW_LANES;
    for (int lane = 0; lane < period; lane++) {
        const int source = dpp_source(dpp, lane);
        for (int first = 0; first < MAX_LANES; first += period) {
            permutation.sources[first + lane] = (uint32_t)(first + (source >= 0 ? source : lane));
            permutation.has_source |= (wave_mask)(source >= 0) << (first + lane);
        }
    }
    for (unsigned quad = 0; quad < MAX_LANES / QUAD_LANES; quad++)
        if (dpp->row_mask >> quad / BANKS & dpp->bank_mask >> quad % BANKS & 1)
            permutation.enabled |= low_bits(QUAD_LANES) << quad * QUAD_LANES;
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
    struct lane_permutation permutation = {.has_source = WHOLE_MASK, .enabled = WHOLE_MASK, .zero_fill = true};
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        permutation.sources[lane] = lane - lane % WAVE_LANES + swizzle_source(pattern, lane % WAVE_LANES);
    return permutation;
}

struct lane_permutation row_permutation(const struct amdgpu_operation *operation)
{
    enum { OP_SEL_FETCH_INACTIVE = 1, OP_SEL_BOUND_CONTROL = 2 };
    bool across = operation->opcode == OP_V_PERMLANEX16_B32 || operation->opcode == OP_V_PERMLANEX16_VAR_B32;
    struct lane_permutation permutation = {.has_source = WHOLE_MASK,
                                           .enabled = WHOLE_MASK,
                                           .fetch_inactive = operation->op_sel & OP_SEL_FETCH_INACTIVE,
                                           .zero_fill = operation->op_sel & OP_SEL_BOUND_CONTROL};
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        permutation.sources[lane] = ((lane / ROW_LANES) ^ across) * ROW_LANES;
    return permutation;
}

struct lane_permutation addressed_permutation(uint32_t opcode, const struct amdgpu_features *features)
{
    struct lane_permutation permutation = {.has_source = WHOLE_MASK,
                                           .enabled = WHOLE_MASK,
                                           .crosses_halves = features->wave64 && features->wave_wide_bpermute,
                                           .fetch_inactive = opcode == OP_DS_BPERMUTE_FI_B32,
                                           .zero_fill = true};
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        permutation.sources[lane] = lane & -reach_of(&permutation);
    return permutation;
}

struct lane_permutation exchange_permutation(unsigned flipped, wave_mask enabled)
{
    struct lane_permutation permutation = {
        .has_source = WHOLE_MASK, .enabled = enabled, .crosses_halves = flipped >= WAVE_LANES, .fetch_inactive = true};
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        permutation.sources[lane] = lane ^ flipped;
    return permutation;
}

wave_mask alternate_groups(unsigned size, bool odd) { return WHOLE_MASK / ((UINT64_C(1) << size) + 1) << odd * size; }

wave_mask readable_lanes(const struct lane_permutation *permutation, wave_mask exec)
{
    wave_mask active = 0;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        active |= (exec >> permutation->sources[lane] & 1) << lane;
    return permutation->has_source & (permutation->fetch_inactive ? WHOLE_MASK : active);
}
