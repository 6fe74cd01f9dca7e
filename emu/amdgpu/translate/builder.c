#include "emu/amdgpu/translate/builder.h"

struct ir_op *emit_op(struct translator *translator, unsigned opcode)
{
    struct ir_op *op = &translator->block.ops[translator->block.count++];
    *op = (struct ir_op){(uint16_t)opcode, .pc = translator->pc, .instruction = translator->instruction};
    return op;
}

struct ir_op *emit_unary(struct translator *translator, unsigned opcode, struct ir_value out, struct ir_value in)
{
    struct ir_op *op = emit_op(translator, opcode);
    op->out[0] = out;
    op->in[0] = in;
    op->accepts[in.file] = 1;
    if (out.file == IR_VECTOR)
        op->mask = exec_mask();
    return op;
}

void emit_set(struct translator *translator, unsigned row, uint32_t value)
{
    struct ir_op *op = emit_op(translator, IR_SET);
    op->out[0] = ir_scalar(row, 1);
    op->immediate = value;
}

struct ir_value new_temporary(struct translator *translator, enum ir_file file, unsigned count)
{
    struct ir_temporaries *temporaries = &translator->temporaries;
    temporaries->next[file] += count;
    translator->has_failed |= temporaries->next[file] > temporaries->end[file];
    return (struct ir_value){temporaries->next[file] - count, count, file};
}

struct ir_value constant_value(struct translator *translator, uint64_t bits, unsigned count)
{
    struct constant_pool *pool = translator->constants;
    const uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    for (unsigned i = 0; i + count <= pool->count; i++)
        if (pool->words[i] == words[0] && pool->words[i + count - 1] == words[count - 1])
            return ir_constant(i, count);
    if (pool->count + count <= ARRAY_LEN(pool->words)) {
        memcpy(&pool->words[pool->count], words, count * sizeof *words);
        pool->count += count;
        return ir_constant(pool->count - count, count);
    }
    struct ir_value value = new_temporary(translator, IR_SCALAR, count);
    for (unsigned i = 0; i < count; i++)
        emit_set(translator, value.index + i, words[i]);
    return value;
}

struct ir_value source_value(struct translator *translator, const struct amdgpu_operand *operand, unsigned count)
{
    if (operand_is_constant(operand))
        return constant_value(translator, operand_constant(operand), count > 1 ? 2 : 1);
    const bool is_special = operand->kind == OPERAND_SPECIAL;
    translator->has_failed |= is_special ? operand->index != SOURCE_SCC || count > 1 : count > operand->count;
    return operand->kind == OPERAND_VGPR ? ir_vector(operand->index, count)
                                         : ir_scalar(is_special ? ROW_SCC : operand->index, count);
}

void broadcast_source(struct translator *translator, struct amdgpu_operand *operand)
{
    if (operand->kind == OPERAND_VGPR)
        return;
    const struct ir_value copy = new_temporary(translator, IR_VECTOR, operand->count),
                          source = source_value(translator, operand, operand->count);
    for (unsigned i = 0; i < copy.count && !translator->has_failed; i++)
        emit_unary(translator, IR_COPY, ir_vector(copy.index + i, 1),
                   i < source.count ? (struct ir_value){source.index + i, 1, source.file}
                                    : constant_value(translator, 0, 1));
    operand->kind = OPERAND_VGPR;
    operand->index = copy.index;
}

static void add_input(struct ir_op *op, unsigned *next, struct ir_value value)
{
    for (unsigned i = 0; i < *next; i++)
        if (ir_same(op->in[i], value))
            return;
    if (*next < IR_INPUTS)
        op->in[(*next)++] = value;
    else
        op->effects |= IR_READS_ANY;
}

void describe_operation(struct ir_op *op, unsigned first_input, const struct amdgpu_features *features,
                        const struct amdgpu_operation *operation)
{
    struct effects effects;
    effects_of(features, operation, &effects);
    op->effects = effects.flags | (effects.flags & IR_UNNAMED ? EFFECT_SYNCHRONISES : 0);
    op->mask = effects.mask;
    for (unsigned i = 0; i < effects.write_count; i++)
        op->out[i] = effects.writes[i].value;
    for (unsigned i = 0; i < effects.read_count; i++)
        add_input(op, &first_input, effects.reads[i].value);
    add_input(op, &first_input, ir_scalar(ROW_MODE, 1)); /* which the reference decodes by, should it step in */
}

struct ir_op *emit_instruction(struct translator *translator, unsigned opcode, const struct amdgpu_operation *operation)
{
    struct ir_value sources[AMDGPU_MAX_SOURCES] = {0};
    for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
        if (operation->src[i].kind != OPERAND_NONE)
            sources[i] = source_value(translator, &operation->src[i], operation->src[i].count);
    struct ir_op *op = emit_op(translator, opcode);
    memcpy(op->in, sources, sizeof sources);
    op->immediate = (union immediate){.mode = translator->mode}.bits;
    describe_operation(op, AMDGPU_MAX_SOURCES, translator->instruction->features, operation);
    return op;
}
