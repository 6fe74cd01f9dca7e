/* Memory instructions. What has no operation here is rare enough for the reference. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/memory/float_atomics.h"
#include "emu/amdgpu/translate/builder.h"

/* The handlers of float atomics flush only in a sum of f32. */
static bool is_atomic_handled(const struct translator *translator, const struct amdgpu_operation *operation,
                              const struct memory_opcode *opcode)
{
    if (!atomic_is_float(opcode->atomic) || (opcode->atomic == ATOMIC_ADD_FLOAT && opcode->bits == 32))
        return true;
    const struct amdgpu_features *features = translator->instruction->features;
    const bool may_reach_lds = operation->encoding == ENCODING_DS || operation->encoding == ENCODING_FLAT;
    const struct atomic_rule rule =
        with_float_rules((struct atomic_rule){opcode->atomic, (uint8_t)opcode->bits}, operation, may_reach_lds,
                         alu_mode_of(translator->mode, features), features);
    return !rule.flush_inputs && !rule.flush_outputs;
}

static bool has_plain_address(const struct amdgpu_operation *operation, const struct amdgpu_features *features)
{
    switch (operation->encoding) {
    case ENCODING_SMEM: return false;
    case ENCODING_SCRATCH: return true;
    case ENCODING_DS: return operation->address.kind == OPERAND_VGPR;
    case ENCODING_BUFFER:
        return !(operation->memory.idxen && features->buffer_layout == BUFFER_LAYOUT_GFX1250) &&
               operation->memory.offset >= 0 && operation->resource.kind == OPERAND_SGPR;
    default:
        return operation->address.kind == OPERAND_VGPR &&
               (operation->address.count == 2 || operation->base.kind == OPERAND_SGPR);
    }
}

/* An access and its guard have IR_UNNAMED, since no value names what the guard finds. Where there are `indices`,
 * the access's address is a temporary for the guard's own use. */
static void emit_guard_before(struct translator *translator, struct ir_op *op, struct ir_value indices)
{
    op->effects |= IR_UNNAMED;
    ir_append(&translator->block, op);
    *op = (struct ir_op){
        IR_GUARD,
        .effects = IR_UNNAMED,
        .in = {[IN_ADDRESS] = op->in[IN_ADDRESS],
               [IN_DATA] = indices,
               [IN_BASE] = op->in[IN_BASE],
               [IN_SCALAR_OFFSET] = op->in[IN_SCALAR_OFFSET]},
        .mask = exec_mask(),
        .immediate = op->immediate,
        .pc = op->pc,
        .instruction = op->instruction,
    };
}

static void translate_access(struct translator *translator, struct amdgpu_operation *operation,
                             const struct memory_opcode *opcode)
{
    const struct amdgpu_memory_fields *fields = &operation->memory;
    translator->has_failed = !opcode->bits || !has_plain_address(operation, translator->instruction->features) ||
                             fields->gds || fields->tfe || (fields->scale_offset && opcode->bits == 96) ||
                             (opcode->action == ACTION_ATOMIC && !is_atomic_handled(translator, operation, opcode)) ||
                             (opcode->action == ACTION_LOAD_TO_LDS && operation->encoding == ENCODING_SCRATCH);
    if (translator->has_failed)
        return;
    const bool is_scaled = fields->scale_offset && operation->address.count == 1;
    const bool lacks_address = operation->encoding == ENCODING_BUFFER && !fields->offen && !fields->idxen;
    const bool seems_spill = lacks_address && translator->has_private_buffer &&
                             (opcode->action == ACTION_LOAD || opcode->action == ACTION_STORE);
    if (lacks_address && !seems_spill) {
        operation->address = (struct amdgpu_operand){.kind = OPERAND_INLINE, .count = 1};
        broadcast_source(translator, &operation->address);
    }
    const struct ir_value indices = fields->idxen ? operand_registers(&operation->address) : (struct ir_value){0};
    if (fields->idxen)
        operation->address = (struct amdgpu_operand){
            .kind = OPERAND_VGPR, .index = new_temporary(translator, IR_VECTOR, 1).index, .count = 1};
    if (operation->encoding == ENCODING_DS && translator->instruction->features->m0_limits_lds) /* for the guard */
        operation->base = (struct amdgpu_operand){.kind = OPERAND_SGPR, .index = SGPR_M0, .count = 1};
    struct ir_op *op = emit_instruction(
        translator, operation->encoding == ENCODING_SCRATCH || seems_spill ? IR_SCRATCH : IR_ACCESS, operation);
    const struct guard_fields guard = {(uint16_t)translator->block.count, operation->encoding,
                                       is_scaled ? (uint8_t)__builtin_ctz(opcode_bytes(opcode)) : 0};
    op->immediate = (union immediate){.mode = translator->mode, .guard = guard}.bits;
    if (op->opcode == IR_ACCESS)
        emit_guard_before(translator, op, indices);
}

static bool is_below_null(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_SGPR && operand->index + operand->count <= SGPR_NULL;
}

void translate_memory(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    switch (opcode->action) {
    case ACTION_FENCE: /* is_fence_due has seen it */
    case ACTION_NOTHING: break;
    case ACTION_LOAD_SCALAR:
    case ACTION_LOAD_SCALAR_BUFFER:
        translator->has_failed = !is_below_null(&operation->base) || !is_below_null(&operation->dst);
        emit_instruction(translator, IR_SCALAR_LOAD, operation);
        break;
    case ACTION_LOAD_TEXEL:
    case ACTION_STORE_TEXEL:
        translator->has_failed = operation->memory.lds;
        emit_instruction(translator, IR_TEXELS, operation);
        break;
    default: translate_access(translator, operation, opcode);
    }
}
