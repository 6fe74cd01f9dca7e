/* The frequent cases of control flow and barriers. */
#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/state/barrier.h"
#include "emu/amdgpu/translate/builder.h"

static struct ir_op *emit_exit(struct translator *translator, unsigned opcode)
{
    struct ir_op *op = emit_op(translator, opcode);
    op->effects = IR_EXITS;
    return op;
}

void translate_branch(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct condition condition = branch_condition(operation->opcode);
    struct ir_value tested = ir_scalar(condition.row, 1);
    if (rows_from(condition.row, translator->instruction->features) == 2) {
        tested = new_temporary(translator, IR_SCALAR, 1);
        struct ir_op *either = emit_op(translator, IR_LANEWISE + OP_S_OR_B32);
        either->out[0] = tested;
        either->in[0] = ir_scalar(condition.row, 1);
        either->in[1] = ir_scalar(condition.row + 1, 1);
    }
    struct ir_op *op = emit_exit(translator, IR_BRANCH);
    op->immediate = branch_target(translator->pc, translator->instruction);
    op->mask = tested;
    op->negated = !condition.on_nonzero;
}

void translate_get_pc(struct translator *translator, struct amdgpu_operation *operation)
{
    const uint64_t next_pc = translator->pc + translator->instruction->size;
    for (unsigned dword = 0; operation->dst.kind == OPERAND_SGPR && dword < 2; dword++)
        emit_set(translator, operation->dst.index + dword, (uint32_t)(next_pc >> 32 * dword));
}

void translate_call(struct translator *translator, struct amdgpu_operation *operation)
{
    translate_get_pc(translator, operation);
    translate_branch(translator, operation);
}

void translate_jump(struct translator *translator, struct amdgpu_operation *operation)
{
    struct ir_value target = source_value(translator, &operation->src[0], 2);
    if (operation->dst.kind == OPERAND_SGPR) /* the return address may replace the target */
        target = emit_unary(translator, IR_COPY, new_temporary(translator, IR_SCALAR, 2), target)->out[0];
    translate_get_pc(translator, operation);
    emit_exit(translator, IR_JUMP)->in[0] = target;
}

void translate_end(struct translator *translator, struct amdgpu_operation *operation)
{
    emit_instruction(translator, IR_END, operation);
}

void translate_message(struct translator *translator, struct amdgpu_operation *operation)
{
    translator->has_failed =
        operation->immediate != MESSAGE_DEALLOCATE_VGPRS || !translator->instruction->features->dealloc_vgprs_message;
}

/* gfx1250 code may ask whether it is in a cluster each time it needs a workgroup id. */
void translate_get_register(struct translator *translator, struct amdgpu_operation *operation)
{
    translator->has_failed = !translator->instruction->features->clusters || !reads_cluster_id(operation);
    if (operation->dst.kind == OPERAND_SGPR)
        emit_op(translator, IR_READ_CLUSTER_ID)->out[0] = ir_scalar(operation->dst.index, 1);
}

static void emit_signal(struct translator *translator)
{
    emit_op(translator, IR_SIGNAL)->effects = IR_UNNAMED | EFFECT_SYNCHRONISES;
}

void translate_barrier(struct translator *translator, struct amdgpu_operation *operation)
{
    emit_signal(translator);
    emit_instruction(translator, IR_WAIT, operation);
}

void translate_barrier_signal(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct amdgpu_operand *id = &operation->src[0];
    translator->has_failed = !operand_is_constant(id) || (int32_t)operand_constant(id) != BARRIER_ID_WORKGROUP;
    emit_signal(translator);
}

void translate_barrier_wait(struct translator *translator, struct amdgpu_operation *operation)
{
    translator->has_failed = (int16_t)operation->immediate != BARRIER_ID_WORKGROUP;
    emit_instruction(translator, IR_WAIT, operation);
}

static struct ir_value masked(struct translator *translator, struct ir_value value, uint32_t kept, uint32_t set)
{
    struct ir_op *op = emit_unary(translator, IR_SIGNS, new_temporary(translator, IR_SCALAR, 1), value);
    op->immediate = (union immediate){.masks = {kept, set}}.bits;
    return op->out[0];
}

/* MODE has been seen to. */
void translate_set_index(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct index_setting setting = index_setting_of(operation);
    const struct ir_value m0 = ir_scalar(SGPR_M0, 1), kept = masked(translator, m0, setting.kept, setting.set),
                          index = masked(translator, source_value(translator, setting.source, 1), M0_INDEX, 0);
    emit_unary(translator, IR_LANEWISE + OP_S_OR_B32, m0, kept)->in[1] = index;
}
