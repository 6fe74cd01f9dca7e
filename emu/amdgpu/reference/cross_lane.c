#include "emu/amdgpu/reference/cross_lane.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/reference/lane_permutation.h"
#include "emu/amdgpu/reference/lanewise.h"
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"

/* A register of a whole wave. */
struct wave_values {
    uint32_t of[MAX_LANES];
};

static struct wave_values read_values(const struct wave *wave, const struct amdgpu_operand *operand)
{
    struct wave_values values = {0};
    for (unsigned lane = 0; lane < wave_lanes(wave); lane++)
        values.of[lane] = wave_read_lane(wave, operand, 0, lane);
    return values;
}

static void write_values(struct wave *wave, unsigned dst, const struct wave_values *values, wave_mask lanes)
{
    for (; lanes; lanes &= lanes - 1)
        *wave_lane(wave, dst, (unsigned)__builtin_ctzll(lanes)) = values->of[__builtin_ctzll(lanes)];
}

static void write_permuted(struct wave *wave, unsigned dst, struct wave_values source,
                           const struct lane_permutation *permutation)
{
    const wave_mask exec = wave_whole_exec(wave), readable = readable_lanes(permutation, exec);
    struct wave_values result;
    for (unsigned lane = 0; lane < MAX_LANES; lane++)
        result.of[lane] = readable >> lane & 1 ? source.of[permutation->sources[lane]] : 0;
    write_values(wave, dst, &result, written_lanes(permutation, exec, readable));
}

bool execute_read_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_read_scalar(wave, &operation->src[1]) % wave_lanes(wave);
    wave_write_scalar(wave, &operation->dst, wave_read_lane(wave, &operation->src[0], 0, lane));
    return true;
}

bool execute_read_first_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_whole_exec(wave) ? (unsigned)__builtin_ctzll(wave_whole_exec(wave)) : 0;
    wave_write_scalar(wave, &operation->dst, wave_read_lane(wave, &operation->src[0], 0, lane));
    return true;
}

bool execute_write_lane(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    unsigned lane = wave_read_scalar(wave, &operation->src[1]) % wave_lanes(wave);
    *wave_lane(wave, operation->dst.index, lane) = (uint32_t)wave_read_scalar(wave, &operation->src[0]);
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
    for (unsigned lane = 0; lane < wave_lanes(wave); lane++) {
        unsigned place = lane % ROW_LANES;
        uint32_t select = selects_by_lane(operation->opcode)
                              ? wave_read_lane(wave, &operation->src[1], 0, lane)
                              : wave_read_lane(wave, &operation->src[1 + place / 8], 0, lane) >> 4 * (place % 8);
        permutation.sources[lane] += select % ROW_LANES;
    }
    write_permuted(wave, operation->dst.index, read_values(wave, &operation->src[0]), &permutation);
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
    struct lane_permutation permutation = exchange_permutation(0, WHOLE_MASK);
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
        permutation.sources[lane] = source % WAVE_LANES;
    }
    write_permuted(wave, operation->dst.index, read_values(wave, &operation->src[0]), &permutation);
    return true;
}

/* The first source's even rows and the destination's odd rows change places. */
bool execute_swap_rows(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct amdgpu_operand *registers[] = {&operation->src[0], &operation->dst};
    const struct wave_values before[] = {read_values(wave, registers[0]), read_values(wave, registers[1])};
    const unsigned size = swapped_row_lanes(operation->opcode);
    for (unsigned odd = 0; odd < 2; odd++) {
        const struct lane_permutation permutation = exchange_permutation(size, alternate_groups(size, odd));
        write_permuted(wave, registers[odd]->index, before[!odd], &permutation);
    }
    return true;
}

unsigned swapped_row_lanes(uint32_t opcode) { return opcode == OP_V_PERMLANE16_SWAP_B32 ? ROW_LANES : WAVE_LANES; }

/* It does nothing in wave32. */
bool execute_swap_halves(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct lane_permutation permutation =
        exchange_permutation(WAVE_LANES, instruction->features->wave64 ? WHOLE_MASK : 0);
    write_permuted(wave, operation->dst.index, read_values(wave, &operation->src[0]), &permutation);
    return true;
}

bool execute_swizzle(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct lane_permutation permutation = swizzle_permutation((uint16_t)operation->memory.offset);
    write_permuted(wave, operation->dst.index, read_values(wave, &operation->address), &permutation);
    return true;
}

static struct lane_permutation read_addresses(const struct wave *wave, const struct amdgpu_operation *operation)
{
    struct lane_permutation permutation = addressed_permutation(operation->opcode, wave->gang->features);
    for (unsigned lane = 0; lane < wave_lanes(wave); lane++) {
        uint32_t address = wave_read_lane(wave, &operation->address, 0, lane) + (uint32_t)operation->memory.offset;
        permutation.sources[lane] += address / sizeof(uint32_t) % reach_of(&permutation);
    }
    return permutation;
}

bool execute_gather_lanes(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct lane_permutation permutation = read_addresses(wave, operation);
    write_permuted(wave, operation->dst.index, read_values(wave, &operation->data), &permutation);
    return true;
}

/* Of several lanes that name one destination, the highest wins. */
bool execute_scatter_lanes(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct lane_permutation receivers = read_addresses(wave, operation);
    struct wave_values result = {0};
    for (unsigned lane = 0; lane < wave_lanes(wave); lane++)
        if (wave_whole_exec(wave) >> lane & 1)
            result.of[receivers.sources[lane]] = wave_read_lane(wave, &operation->data, 0, lane);
    write_values(wave, operation->dst.index, &result, wave_whole_exec(wave));
    return true;
}

bool execute_swap(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct amdgpu_operand *a = &operation->dst, *b = &operation->src[0];
    unsigned halves = operation->opcode == OP_V_SWAP_B16 ? 1 : 2;
    for (unsigned lane = 0; lane < wave_lanes(wave); lane++)
        for (unsigned half = 0; half < halves && wave_whole_exec(wave) >> lane & 1; half++) {
            uint16_t *in_a = (uint16_t *)wave_lane(wave, a->index, lane) + half + a->high;
            uint16_t *in_b = (uint16_t *)wave_lane(wave, b->index, lane) + half + b->high;
            uint16_t kept = *in_a;
            *in_a = *in_b;
            *in_b = kept;
        }
    return true;
}

static void displace_source(struct amdgpu_operand *source, uint32_t distance, uint32_t register_count)
{
    uint32_t index = source->index + distance;
    source->index = (uint16_t)(index <= register_count - source->count ? index : 0);
}

static bool displace_destination(struct amdgpu_operand *dst, uint32_t distance, uint32_t register_count)
{
    uint32_t index = dst->index + distance;
    dst->index = (uint16_t)index;
    return index <= register_count - dst->count;
}

/* An accumulator moves with the destination that it is. */
static bool apply_index(uint32_t m0, struct amdgpu_operation *operation, uint32_t vgpr_count)
{
    operation->is_indexed = false;
    for (unsigned i = 0; i < 3; i++) {
        const uint32_t bit = i == 2 && amdgpu_accumulates(operation) ? M0_INDEXES_DST : M0_INDEXES_SRC0 << i;
        if (operation->src[i].kind == OPERAND_VGPR && (m0 & bit))
            displace_source(&operation->src[i], m0 & M0_INDEX, vgpr_count);
    }
    return operation->dst.kind != OPERAND_VGPR || !(m0 & M0_INDEXES_DST) ||
           displace_destination(&operation->dst, m0 & M0_INDEX, vgpr_count);
}

bool displace_operands(const struct wave *wave, struct amdgpu_operation *operation, uint32_t register_count)
{
    if (operation->is_indexed)
        return apply_index(wave_sgpr(wave, SGPR_M0), operation, register_count);
    struct relative_fields fields = relative_fields_of(operation->opcode);
    uint32_t m0 = wave_sgpr(wave, SGPR_M0);
    struct amdgpu_operand *source = &operation->src[0];
    if (fields.source_mask && source->kind == (indexes_vgprs(operation->opcode) ? OPERAND_VGPR : OPERAND_SGPR))
        displace_source(source, m0 & fields.source_mask, register_count);
    return !fields.dst_mask ||
           displace_destination(&operation->dst, m0 >> fields.dst_shift & fields.dst_mask, register_count);
}

bool execute_move_relative(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct amdgpu_instruction moved = {.count = 1, .operations = {instruction->operations[0]}};
    struct amdgpu_operation *operation = moved.operations;
    if (!displace_operands(wave, operation, wave->gang->dispatch->vgpr_count))
        return true;
    if (operation->opcode == OP_V_SWAPREL_B32)
        return execute_swap(wave, &moved);
    execute_vector(wave, operation, binding_of(OP_V_MOV_B32));
    return true;
}

bool execute_scalar_move_relative(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct amdgpu_operation operation = instruction->operations[0];
    if (displace_operands(wave, &operation, SGPR_GENERAL_COUNT))
        wave_write_scalar(wave, &operation.dst, wave_read_scalar(wave, &operation.src[0]));
    return true;
}
