/* Instructions that reach other lanes or indexed registers, and those whose operands are wide tuples. */
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/matrix_layout.h"
#include "emu/amdgpu/translate/builder.h"

#define AS_ONE_OPERATION(name, opcode)                                                       \
    void translate_##name(struct translator *translator, struct amdgpu_operation *operation) \
    {                                                                                        \
        emit_instruction(translator, opcode, operation);                                     \
    }

AS_ONE_OPERATION(read_lane, IR_READ_LANE)
AS_ONE_OPERATION(read_first_lane, IR_READ_FIRST_LANE)
AS_ONE_OPERATION(write_lane, IR_WRITE_LANE)
AS_ONE_OPERATION(permute_groups, IR_PERMUTE_GROUPS)
AS_ONE_OPERATION(swizzle, IR_SWIZZLE)
AS_ONE_OPERATION(gather_lanes, IR_GATHER_LANES)
AS_ONE_OPERATION(scatter_lanes, IR_SCATTER_LANES)

void translate_permute_rows(struct translator *translator, struct amdgpu_operation *operation)
{
    if (selects_by_lane(operation->opcode))
        broadcast_source(translator, &operation->src[1]);
    emit_instruction(translator, IR_PERMUTE_ROWS, operation);
}

void translate_swap_rows(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct ir_value registers[] = {ir_vector(operation->src[0].index, 1), ir_vector(operation->dst.index, 1)};
    const uint8_t distance = (uint8_t)swapped_row_lanes(operation->opcode);
    struct ir_op bundle[2];
    for (unsigned row = 0; row < 2; row++)
        bundle[row] = (struct ir_op){IR_EXCHANGE,
                                     .effects = IR_MERGES | EFFECT_CROSS_LANE,
                                     .out = {registers[row]},
                                     .in = {registers[!row]},
                                     .mask = exec_mask(),
                                     .immediate = (union immediate){.exchange = {distance, {row == 0, row == 1}}}.bits,
                                     .pc = translator->pc,
                                     .instruction = translator->instruction};
    translator->has_failed |= !ir_sequence_bundle(&translator->block, bundle, 2, &translator->temporaries);
}

void translate_swap_halves(struct translator *translator, struct amdgpu_operation *operation)
{
    if (translator->instruction->features->wave64)
        emit_instruction(translator, IR_EXCHANGE, operation)->immediate =
            (union immediate){.exchange = {WAVE_LANES, {true, true}}}.bits;
}

void translate_swap(struct translator *translator, struct amdgpu_operation *operation)
{
    operation->opcode = operation->opcode == OP_V_SWAP_B16 ? OP_V_MOV_B16 : OP_V_MOV_B32;
    struct amdgpu_operation moves[] = {*operation, *operation};
    moves[1].dst = operation->src[0];
    moves[1].src[0] = operation->dst;
    translate_pair(translator, moves);
}

void translate_move_relative(struct translator *translator, struct amdgpu_operation *operation)
{
    translator->has_failed =
        operation->dpp.kind != DPP_NONE || operation->sdwa.is_used ||
        (operation->src[0].kind != OPERAND_VGPR && relative_fields_of(operation->opcode).source_mask);
    broadcast_source(translator, &operation->src[0]);
    emit_instruction(translator, IR_MOVE_RELATIVE, operation);
}

/* Compilers index nothing but plain moves. */
void translate_indexed(struct translator *translator, struct amdgpu_operation *operation)
{
    translator->has_failed = operation->opcode != OP_V_MOV_B32 || operation->dpp.kind != DPP_NONE ||
                             operation->sdwa.is_used || operation->src[0].abs || operation->src[0].neg;
    if (translator->has_failed)
        return;
    broadcast_source(translator, &operation->src[0]);
    emit_instruction(translator, IR_MOVE_RELATIVE, operation);
}

void translate_tuple(struct translator *translator, struct amdgpu_operation *operation)
{
    for (unsigned i = 0; i < operation->source_count; i++)
        broadcast_source(translator, &operation->src[i]);
    emit_instruction(translator, IR_TUPLE, operation);
}

void translate_matrix(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct amdgpu_features *features = translator->instruction->features;
    const enum amdgpu_operand_kind c = operation->src[2].kind;
    translator->has_failed = invalid_matrix_field(operation) ||
                             (c != OPERAND_VGPR && c != OPERAND_INLINE && c != OPERAND_LITERAL) ||
                             (alu_mode_of(translator->mode, features).saturate_f16 &&
                              dot_type_bits(matrix_form_of(operation, features).d) == 16);
    emit_instruction(translator, IR_MATRIX, operation);
}

static struct lane_permutation permutation_for_exchange(struct exchange_fields fields)
{
    wave_mask enabled = 0;
    for (unsigned side = 0; side < 2; side++)
        enabled |= fields.sides[side] ? alternate_groups(fields.distance, side) : 0;
    return exchange_permutation(fields.distance, enabled);
}

struct lane_permutation permutation_of(const struct ir_op *op)
{
    const struct amdgpu_operation *operation = operation_of(op);
    switch (op->opcode) {
    case IR_DPP: return dpp_permutation(&operation->dpp);
    case IR_EXCHANGE: return permutation_for_exchange(immediate_of(op).exchange);
    case IR_SWIZZLE: return swizzle_permutation((uint16_t)operation->memory.offset);
    case IR_PERMUTE_ROWS: return row_permutation(operation);
    case IR_GATHER_LANES:
    case IR_SCATTER_LANES: return addressed_permutation(operation->opcode, instruction_of(op)->features);
    default: return exchange_permutation(0, WHOLE_MASK);
    }
}
