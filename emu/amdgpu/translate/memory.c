/* Memory instructions. What has no operation here is rare enough for the reference. */
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/translate/builder.h"

/* The host's own float arithmetic does for atomics and texels only in the default mode. */
static bool is_default_mode(const struct translator *translator)
{
    const struct alu_mode mode = alu_mode_of(translator->mode, translator->instruction->features);
    return mode.rounding32 == ALU_NEAREST_EVEN && mode.rounding16_64 == ALU_NEAREST_EVEN &&
           mode.denormals32 == ALU_KEEP_DENORMALS && mode.denormals16_64 == ALU_KEEP_DENORMALS;
}

static bool has_plain_address(const struct amdgpu_operation *operation)
{
    switch (operation->encoding) {
    case ENCODING_SMEM: return false;
    case ENCODING_SCRATCH: return true;
    case ENCODING_DS: return operation->address.kind == OPERAND_VGPR;
    case ENCODING_BUFFER:
        return !operation->memory.idxen && operation->memory.offset >= 0 && operation->resource.kind == OPERAND_SGPR;
    default:
        return operation->address.kind == OPERAND_VGPR &&
               (operation->address.count == 2 || operation->base.kind == OPERAND_SGPR);
    }
}

/* An access and its guard have IR_UNNAMED, since no value names what the guard finds. */
static void emit_guard_before(struct translator *translator, struct ir_op *op)
{
    op->effects |= IR_UNNAMED;
    ir_append(&translator->block, op);
    *op = (struct ir_op){
        IR_GUARD,
        .effects = IR_UNNAMED,
        .in = {[IN_ADDRESS] = op->in[IN_ADDRESS],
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
    translator->has_failed =
        !opcode->bits || !has_plain_address(operation) || fields->gds || fields->tfe ||
        (fields->scale_offset && opcode->bits == 96) ||
        (opcode->action == ACTION_ATOMIC && atomic_is_float(opcode->atomic) && !is_default_mode(translator));
    if (translator->has_failed)
        return;
    const bool is_scaled = fields->scale_offset && operation->address.count == 1;
    if (operation->encoding == ENCODING_BUFFER && !fields->offen) {
        operation->address = (struct amdgpu_operand){.kind = OPERAND_INLINE, .count = 1};
        broadcast_source(translator, &operation->address);
    }
    struct ir_op *op =
        emit_instruction(translator, operation->encoding == ENCODING_SCRATCH ? IR_SCRATCH : IR_ACCESS, operation);
    const struct guard_fields guard = {(uint16_t)translator->block.count, operation->encoding,
                                       is_scaled ? (uint8_t)__builtin_ctz(opcode_bytes(opcode)) : 0};
    op->immediate = (union immediate){.mode = translator->mode, .guard = guard}.bits;
    if (op->opcode == IR_ACCESS)
        emit_guard_before(translator, op);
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
        translator->has_failed = !is_default_mode(translator);
        emit_instruction(translator, IR_TEXELS, operation);
        break;
    default: translate_access(translator, operation, opcode);
    }
}
