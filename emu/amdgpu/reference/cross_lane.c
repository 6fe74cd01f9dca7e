#include "emu/amdgpu/reference/cross_lane.h"

#include "emu/amdgpu/reference/lane_permutation.h"
#include "isa/amdgpu/opcodes.h"

static void write_permuted(struct wave *wave, unsigned dst, const vreg *source,
                           const struct lane_permutation *permutation)
{
    lane_set exec = wave_exec(wave), readable = readable_lanes(permutation, exec);
    vreg result;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        result.u32[lane] = readable >> lane & 1 ? source->u32[permutation->sources.u32[lane]] : 0;
    wave_write_lanes(wave, dst, &result, written_lanes(permutation, exec, readable));
}

bool execute_read_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_read_scalar(wave, &operation->src[1]) % WAVE_LANES;
    wave_write_scalar(wave, &operation->dst, wave_read_lane(wave, &operation->src[0], 0, lane));
    return true;
}

bool execute_read_first_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_exec(wave) ? (unsigned)__builtin_ctz(wave_exec(wave)) : 0;
    wave_write_scalar(wave, &operation->dst, wave_read_lane(wave, &operation->src[0], 0, lane));
    return true;
}

bool execute_write_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_read_scalar(wave, &operation->src[1]) % WAVE_LANES;
    wave->vgprs[operation->dst.index].u32[lane] = (uint32_t)wave_read_scalar(wave, &operation->src[0]);
    return true;
}

bool selects_by_lane(uint32_t opcode)
{
    return opcode == OP_V_PERMLANE16_VAR_B32 || opcode == OP_V_PERMLANEX16_VAR_B32;
}

bool execute_permute_rows(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct lane_permutation permutation = row_permutation(operation);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++) {
        unsigned place = lane % ROW_LANES;
        uint32_t select = selects_by_lane(operation->opcode)
                              ? wave_read_lane(wave, &operation->src[1], 0, lane)
                              : wave_read_lane(wave, &operation->src[1 + place / 8], 0, lane) >> 4 * (place % 8);
        permutation.sources.u32[lane] += select % ROW_LANES;
    }
    write_permuted(wave, operation->dst.index, &wave->vgprs[operation->src[0].index], &permutation);
    return true;
}

/* The low bits of a lane's number that give its place in a group. The width should be a power of two. */
static uint32_t group_mask(const struct wave *wave, const struct amdgpu_operand *width)
{
    return ((uint32_t)wave_read_scalar(wave, width) - 1) % WAVE_LANES;
}

/* A lane whose source would lie outside its group keeps its own value, as in HIP's shuffles. */
bool execute_permute_groups(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    uint32_t amount = (uint32_t)wave_read_scalar(wave, &operation->src[1]), mask = group_mask(wave, &operation->src[2]);
    struct lane_permutation permutation = {.has_source = ALL_LANES, .enabled = ALL_LANES, .fetch_inactive = true};
    for (uint32_t lane = 0; lane < WAVE_LANES; lane++) {
        uint32_t place = lane & mask, source = lane;
        if (operation->opcode == OP_V_PERMLANE_BCAST_B32)
            source = lane - place + (amount & mask);
        else if (operation->opcode == OP_V_PERMLANE_UP_B32 && amount <= place)
            source = lane - amount;
        else if (operation->opcode == OP_V_PERMLANE_DOWN_B32 && amount <= mask - place)
            source = lane + amount;
        else if (operation->opcode == OP_V_PERMLANE_XOR_B32 && (lane ^ amount) <= (lane | mask))
            source = lane ^ amount;
        permutation.sources.u32[lane] = source % WAVE_LANES;
    }
    write_permuted(wave, operation->dst.index, &wave->vgprs[operation->src[0].index], &permutation);
    return true;
}

/* The first source's lower row and the destination's upper row change places. */
bool execute_swap_rows(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    vreg dst = wave->vgprs[operation->dst.index], source = wave->vgprs[operation->src[0].index];
    struct lane_permutation lower = other_row_permutation(0), upper = other_row_permutation(1);
    write_permuted(wave, operation->src[0].index, &dst, &lower);
    write_permuted(wave, operation->dst.index, &source, &upper);
    return true;
}

bool execute_swizzle(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct lane_permutation permutation = swizzle_permutation((uint16_t)operation->memory.offset);
    write_permuted(wave, operation->dst.index, &wave->vgprs[operation->address.index], &permutation);
    return true;
}

static unsigned addressed_lane(const struct wave *wave, const struct amdgpu_operation *operation, unsigned lane)
{
    uint32_t address = wave_read_lane(wave, &operation->address, 0, lane) + (uint32_t)operation->memory.offset;
    return address / sizeof(uint32_t) % WAVE_LANES;
}

bool execute_gather_lanes(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct lane_permutation permutation = gather_permutation(operation->opcode);
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        permutation.sources.u32[lane] = addressed_lane(wave, operation, lane);
    write_permuted(wave, operation->dst.index, &wave->vgprs[operation->data.index], &permutation);
    return true;
}

/* Of several lanes that name one destination, the highest wins. */
bool execute_scatter_lanes(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    vreg result = {0};
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        if (wave_exec(wave) >> lane & 1)
            result.u32[addressed_lane(wave, operation, lane)] = wave_read_lane(wave, &operation->data, 0, lane);
    wave_write_lanes(wave, operation->dst.index, &result, wave_exec(wave));
    return true;
}

bool execute_swap(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct amdgpu_operand *a = &operation->dst, *b = &operation->src[0];
    unsigned halves = operation->opcode == OP_V_SWAP_B16 ? 1 : 2;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        for (unsigned half = 0; half < halves && wave_exec(wave) >> lane & 1; half++) {
            uint16_t *in_a = &wave->vgprs[a->index].u16[2 * lane + half + a->high];
            uint16_t *in_b = &wave->vgprs[b->index].u16[2 * lane + half + b->high];
            uint16_t kept = *in_a;
            *in_a = *in_b;
            *in_b = kept;
        }
    return true;
}

bool displace_operands(const struct wave *wave, struct amdgpu_operation *operation, uint32_t register_count)
{
    struct relative_fields fields = relative_fields_of(operation->opcode);
    uint32_t m0 = wave_sgpr(wave, SGPR_M0);
    struct amdgpu_operand *source = &operation->src[0], *dst = &operation->dst;
    if (fields.source_mask && (source->kind == OPERAND_VGPR || source->kind == OPERAND_SGPR)) {
        uint32_t index = source->index + (m0 & fields.source_mask);
        source->index = (uint16_t)(index <= register_count - source->count ? index : 0);
    }
    if (!fields.dst_mask)
        return true;
    uint32_t index = dst->index + (m0 >> fields.dst_shift & fields.dst_mask);
    dst->index = (uint16_t)index;
    return index <= register_count - dst->count;
}

bool execute_move_relative(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct amdgpu_instruction moved = {.count = 1, .operations = {instruction->operations[0]}};
    struct amdgpu_operation *operation = moved.operations;
    if (!displace_operands(wave, operation, wave->gang->dispatch->vgpr_count))
        return true;
    if (operation->opcode == OP_V_SWAPREL_B32)
        return execute_swap(wave, &moved);
    vreg value;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        value.u32[lane] = wave_read_lane(wave, &operation->src[0], 0, lane);
    if (operation->dpp.kind == DPP_NONE) {
        wave_write_lanes(wave, operation->dst.index, &value, wave_exec(wave));
    } else {
        struct lane_permutation permutation = dpp_permutation(&operation->dpp);
        write_permuted(wave, operation->dst.index, &value, &permutation);
    }
    return true;
}

bool execute_scalar_move_relative(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct amdgpu_operation operation = instruction->operations[0];
    if (displace_operands(wave, &operation, SGPR_GENERAL_COUNT))
        wave_write_scalar(wave, &operation.dst, wave_read_scalar(wave, &operation.src[0]));
    return true;
}
