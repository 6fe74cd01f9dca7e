#include "emu/amdgpu/check/insn.h"

#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/cross_lane.h"

static bool is_wide_sum(uint32_t opcode)
{
    switch (opcode) {
    case OP_V_MAD_U64_U32:
    case OP_V_MAD_CO_U64_U32:
    case OP_V_MAD_NC_U64_U32:
    case OP_V_MAD_I64_I32:
    case OP_V_MAD_CO_I64_I32:
    case OP_V_MAD_NC_I64_I32:
    case OP_V_ADD_NC_U64:
    case OP_S_ADD_NC_U64: return true;
    default: return false;
    }
}

static bool is_selection(const struct amdgpu_operation *operation)
{
    return (operation->opcode == OP_V_CNDMASK_B32 || operation->opcode == OP_V_CNDMASK_B16) &&
           operation->dpp.kind == DPP_NONE;
}

static bool is_float(enum lane_type type)
{
    return type == LANE_F16 || type == LANE_BF16 || type == LANE_F32 || type == LANE_F64;
}

static bool operation_taints_all(const struct amdgpu_operation *operation, const struct binding *binding)
{
    if (operation->sdwa.is_used)
        return false;
    switch (operation->opcode) {
    case OP_V_MOV_B32:
    case OP_V_MOV_B16:
    case OP_S_MOV_B32:
    case OP_V_ADD_NC_U32:
    case OP_V_ADD3_U32: return true;
    default: break;
    }
    bool is_arithmetic = is_float(binding->result) && is_float(binding->sources[0]);
    return is_selection(operation) || is_wide_sum(operation->opcode) || binding->result == LANE_NONE ||
           (is_arithmetic && !(binding->flags & BINDING_PACKED));
}

static bool has_plain_addresses(const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    switch (opcode->action) {
    case ACTION_LOAD:
    case ACTION_STORE:
    case ACTION_LOAD_BLOCK:
    case ACTION_STORE_BLOCK:
    case ACTION_LOAD_TRANSPOSED:
    case ACTION_COPY_TO_LDS:
    case ACTION_LOAD_TO_LDS:
    case ACTION_LOAD_SCALAR:
    case ACTION_FENCE:
    case ACTION_NOTHING: return true;
    case ACTION_ATOMIC: return operation->encoding != ENCODING_IMAGE;
    default: return false;
    }
}

static enum insn_kind kind_of_call(const struct amdgpu_operation *operation, reference_handler *execute)
{
    if (is_barrier(operation->opcode))
        return KIND_BARRIER;
    if (execute == execute_end)
        return KIND_END;
    if (execute == execute_read_lane || execute == execute_read_first_lane)
        return KIND_READ_LANE;
    if (execute == execute_write_lane)
        return KIND_WRITE_LANE;
    if (execute == execute_move_relative || execute == execute_scalar_move_relative)
        return KIND_RELATIVE;
    if (execute == execute_set_index)
        return KIND_SET_INDEX;
    if (operation->dst.kind != OPERAND_VGPR)
        return KIND_CONTROL;
    return operation->encoding == ENCODING_VOP3P || operation->encoding == ENCODING_VOP3PX ? KIND_MATRIX
                                                                                           : KIND_CROSS_LANE;
}

static void add_uses(struct checked_insn *insn, unsigned half, const struct register_use *listed, unsigned count,
                     bool are_reads)
{
    const struct amdgpu_operation *operation = &insn->decoded.operations[half];
    for (const struct register_use *use = listed; use < listed + count; use++) {
        if (use->role == USE_IMPLICIT || (insn->kind == KIND_RELATIVE && use->role != USE_ADDRESS))
            continue;
        const bool is_chosen = are_reads && use->source < 2 && is_selection(operation);
        const unsigned first = use->value.index + (use->value.file == IR_VECTOR ? FIRST_VGPR : 0);
        for (unsigned dword = 0; dword < use->value.count; dword++)
            insn->uses[insn->use_count++] = (struct use){
                .reg = (uint16_t)(first + dword),
                .halves = use->halves,
                .operation = half,
                .if_clear = is_chosen && use->source == 0,
                .if_set = is_chosen && use->source == 1,
                .is_upper = is_wide_sum(operation->opcode) && (dword > 0 || use->role == USE_MASK),
                .idle_halves = use->role == USE_MASK && use->value.count == MAX_HALVES ? 1U << !dword : 0,
                .role = use->role,
            };
    }
}

static void classify_access(struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    const struct memory_opcode *opcode = insn->memory;
    insn->kind = opcode->action == ACTION_NOTHING ? KIND_CONTROL : KIND_MEMORY;
    if (opcode->action == ACTION_NOTHING || opcode->action == ACTION_FENCE)
        return;
    insn->is_transfer = operation->memory.lds || opcode->action == ACTION_LOAD_TO_LDS ||
                        opcode->action == ACTION_STORE_FROM_LDS || insn->counters >= 1 << COUNTER_ASYNC;
    insn->needs_reference = !has_plain_addresses(operation, opcode);
    insn->synchronises = opcode->action != ACTION_ATOMIC && is_coherent(&insn->decoded);
    insn->is_lds_load = operation->encoding == ENCODING_DS && opcode->action == ACTION_LOAD && !opcode->adds_lane;
}

static void classify(struct checked_insn *insn, unsigned half)
{
    const struct amdgpu_operation *operation = &insn->decoded.operations[half];
    const struct binding *binding = binding_of_operation(operation);
    if (operation->is_indexed) {
        insn->kind = KIND_RELATIVE;
    } else if (binding->shape == SHAPE_MEMORY) {
        classify_access(insn);
    } else if (binding->shape == SHAPE_UNSUPPORTED || binding->shape == SHAPE_NOTHING) {
        insn->kind = wait_limits(insn->decoded.features, operation, insn->wait_for) ? KIND_WAIT : KIND_CONTROL;
    } else if (binding->shape == SHAPE_CALL) {
        insn->kind = kind_of_call(operation, binding->execute);
    } else {
        insn->kind = binding->shape == SHAPE_SCALAR    ? KIND_SCALAR
                     : operation->dpp.kind == DPP_NONE ? KIND_VECTOR
                                                       : KIND_CROSS_LANE;
        const struct subword part = result_subword(insn->decoded.features, operation, binding);
        const bool is_padded = binding->shape == SHAPE_VECTOR && part.width < 32 && part.rest != SDWA_PRESERVE;
        insn->taints_all = (half == 0 || insn->taints_all) && !is_padded && operation_taints_all(operation, binding);
        insn->keeps_bits = part.width < 16 && part.rest == SDWA_PRESERVE;
    }
}

static void describe_index_setting(struct checked_insn *insn)
{
    for (struct use *use = insn->uses; use < insn->uses + insn->read_count; use++)
        *use = (struct use){use->reg, HALF_LOW, .role = USE_ADDRESS};
    insn->uses[insn->use_count++] = (struct use){SGPR_M0, HALF_BOTH};
}

void describe_insn(struct checked_insn *insn)
{
    const struct amdgpu_instruction *decoded = &insn->decoded;
    struct effects effects[ARRAY_LEN(decoded->operations)];
    insn->memory = memory_of(decoded->operations->opcode);
    insn->counters = (uint8_t)counters_raised_by(decoded->features, decoded->operations);
    insn->use_count = 0;
    for (unsigned half = 0; half < decoded->count; half++) {
        classify(insn, half);
        effects_of(decoded->features, &decoded->operations[half], &effects[half]);
        add_uses(insn, half, effects[half].reads, effects[half].read_count, true);
    }
    insn->read_count = insn->use_count;
    for (unsigned half = 0; half < decoded->count; half++)
        add_uses(insn, half, effects[half].writes, effects[half].write_count, false);
    if (insn->kind == KIND_SET_INDEX)
        describe_index_setting(insn);
}
