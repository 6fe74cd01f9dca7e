#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/translate/builder.h"
#include "emu/amdgpu/translate/fences.h"

static void store_mode(struct translator *translator)
{
    if (translator->stored_mode != translator->mode)
        emit_set(translator, ROW_MODE, translator->mode);
    translator->stored_mode = translator->mode;
}

static void emit_fence(struct translator *translator) { emit_op(translator, IR_FENCE)->effects = IR_UNNAMED; }

static void settle_before_exit(struct translator *translator)
{
    store_mode(translator);
    if (translator->owes_fence)
        emit_fence(translator);
    translator->owes_fence = false;
}

static void translate_by_reference(struct translator *translator)
{
    const struct amdgpu_instruction *instruction = translator->instruction;
    store_mode(translator);
    struct ir_op *op = emit_op(translator, IR_REFERENCE);
    describe_operation(op, 0, instruction->features, instruction->operations);
    if (instruction->count == 2) /* too rare here to be worth listing */
        op->effects |= IR_READS_ANY | IR_WRITES_ANY;
}

static void translate_dual(struct translator *translator)
{
    struct amdgpu_operation pair[] = {translator->instruction->operations[0], translator->instruction->operations[1]};
    translator->has_failed =
        ir_overlap(ir_vector(pair[0].dst.index, pair[0].dst.count), ir_vector(pair[1].dst.index, pair[1].dst.count));
    translate_pair(translator, pair);
}

static void translate_single(struct translator *translator, const struct binding *binding)
{
    struct amdgpu_operation operation = translator->instruction->operations[0];
    if (operation.is_indexed)
        translate_indexed(translator, &operation);
    else if (is_lanewise(binding))
        translate_lanewise(translator, &operation);
    else if (binding->shape == SHAPE_UNSUPPORTED || (binding->flags & BINDING_SERIAL))
        translator->has_failed = true;
    else if (binding->shape == SHAPE_MEMORY)
        translate_memory(translator, &operation);
    else
        amdgpu_translations[operation.opcode](translator, &operation);
}

void translate_instruction(struct translator *translator, uint64_t pc, const struct amdgpu_instruction *instruction,
                           bool by_reference)
{
    const struct binding *binding = binding_of(instruction->operations->opcode);
    translator->pc = pc;
    translator->instruction = instruction;
    if (!is_lanewise(binding)) {
        if (is_fence_due(&translator->owes_fence, instruction, translator->free_ordering))
            emit_fence(translator);
        if (binding->shape == SHAPE_NOTHING ||
            (change_mode(&translator->mode, instruction) && binding->defs == 1 << IMPLICIT_MODE))
            return;
        if (binding->shape == SHAPE_UNSUPPORTED || (binding->flags & BINDING_CONTROL))
            settle_before_exit(translator);
        store_mode(translator);
    }

    const unsigned first = translator->block.count;
    translator->has_failed = by_reference;
    translator->temporaries = (struct ir_temporaries){
        .next = {[IR_SCALAR] = ROW_FIRST_TEMPORARY, [IR_VECTOR] = FIRST_VECTOR_TEMPORARY},
        .end = {[IR_SCALAR] = ROW_FIRST_CONSTANT, [IR_VECTOR] = FIRST_BACK_END_TEMPORARY},
    };
    if (!by_reference && instruction->count == 2)
        translate_dual(translator);
    else if (!by_reference)
        translate_single(translator, binding);
    if (translator->has_failed) {
        translator->block.count = first;
        translate_by_reference(translator);
    }
}

struct ir_op *translate_observer(struct translator *translator, unsigned opcode)
{
    store_mode(translator);
    struct ir_op *op = emit_op(translator, opcode);
    op->effects = IR_READS_ANY | IR_READS_MEMORY | IR_UNNAMED | EFFECT_SYNCHRONISES;
    return op;
}

void translate_block_end(struct translator *translator, uint64_t pc)
{
    if (has_exit(&translator->block))
        return;
    translator->pc = pc;
    settle_before_exit(translator);
    emit_op(translator, IR_FALL_THROUGH)->effects = IR_EXITS;
}
