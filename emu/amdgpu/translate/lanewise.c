/* Instructions that compute one value for each lane, or one for the wave. Each modifier becomes an operation of its
 * own, and the only reader of a temporary that it writes is the next step of the same instruction. */
#include "emu/amdgpu/reference/lanewise.h"
#include "emu/amdgpu/translate/builder.h"
#include "semantics/float_format.h"

#define SIGN_32 UINT32_C(0x80000000)
enum { SIGN_16 = 0x8000 };

/* The operation in hand. */
struct lanewise {
    struct translator *translator;
    const struct amdgpu_operation *operation;
    const struct binding *binding;
    struct alu_mode mode;
    struct subword result;
};

static struct ir_value typed(struct ir_value value, enum lane_type type, bool high)
{
    value.type = type | (high ? TYPE_HIGH : 0);
    return value;
}

/* Modes */

static bool rounds_to_nearest(enum lane_type type, struct alu_mode mode)
{
    switch (type) {
    case LANE_F32: return mode.rounding32 == ALU_NEAREST_EVEN;
    case LANE_BF16:
    case LANE_BF16X2: return mode.rounding32 == ALU_NEAREST_EVEN && mode.rounding16_64 == ALU_NEAREST_EVEN;
    case LANE_F16:
    case LANE_F16X2:
    case LANE_F64: return mode.rounding16_64 == ALU_NEAREST_EVEN;
    default: return true;
    }
}

/* Whether modifiers and a fix-up can make up for all that is unusual in the mode. */
static bool suits_mode(const struct binding *binding, struct alu_mode mode)
{
    if ((binding->flags & BINDING_USUAL_MODE) && !(mode.ieee && (mode.denormals16_64 & ALU_KEEP_DENORMAL_OUTPUTS)))
        return false;
    if (mode.rounding32 == ALU_NEAREST_EVEN && mode.rounding16_64 == ALU_NEAREST_EVEN)
        return true;
    bool suits = rounds_to_nearest(binding->result, mode);
    for (unsigned i = 0; i < binding->source_count; i++)
        suits &= rounds_to_nearest(binding->sources[i], mode);
    return suits && (!(binding->flags & BINDING_MIXED) || rounds_to_nearest(LANE_F16, mode));
}

unsigned rare_results(const struct binding *binding, struct alu_mode mode)
{
    const enum lane_type type = binding->result;
    unsigned rare = 0;
    if (mode.saturate_f16 && is_narrow_float(type))
        rare |= RARE_INFINITY;
    if ((binding->flags & BINDING_UNDERFLOWS) && is_flushed(type, ALU_KEEP_DENORMAL_OUTPUTS, binding, mode))
        rare |= RARE_LEAST_NORMAL;
    if (!mode.ieee && (type == LANE_F16 || type == LANE_F16X2 || type == LANE_F32) && !binding->has_flag &&
        binding->sources[0] != LANE_F64)
        rare |= RARE_NAN;
    return rare;
}

struct rare_bits rare_bits_of(const struct ir_op *op, unsigned half)
{
    const struct binding *binding = lanewise_binding(op);
    const enum lane_type type = binding->result;
    const unsigned rare = rare_results(binding, mode_of(op));
    const unsigned shift = (holds_two_halves(type, binding) ? half : op->out[0].type & TYPE_HIGH) ? 16 : 0;
    const struct float_format format = type == LANE_F32                         ? FORMAT_F32
                                       : type == LANE_F16 || type == LANE_F16X2 ? FORMAT_F16
                                                                                : FORMAT_BF16;
    const uint32_t infinity = (uint32_t)format_infinity(format) << shift;
    return (struct rare_bits){
        .magnitude = (uint32_t)format_magnitude_mask(format) << shift,
        .exactly = rare & RARE_LEAST_NORMAL ? 1u << format.fraction_bits << shift : UINT32_MAX,
        .above = rare & RARE_INFINITY ? infinity - 1
                 : rare & RARE_NAN    ? infinity
                                      : INT32_MAX,
    };
}

/* MODE, with the denormal fields that an omod gives this operation. */
static uint64_t immediate_with(const struct lanewise *lanewise, struct lane_fields fields)
{
    const uint32_t denormals = lanewise->mode.denormals32 << MODE_DENORMALS32_SHIFT | lanewise->mode.denormals16_64
                                                                                          << MODE_DENORMALS16_64_SHIFT,
                   others = lanewise->translator->mode & ~(low_bits(4) << MODE_DENORMALS32_SHIFT);
    return (union immediate){.mode = others | denormals, .fields = fields}.bits;
}

/* Lane masks */

static bool splits_masks(const struct lanewise *lanewise)
{
    return lanewise->binding->shape == SHAPE_VECTOR && lanewise->translator->instruction->features->wave64;
}

static struct ir_value split_mask(struct translator *translator, const struct amdgpu_operand *operand)
{
    const struct ir_value pair = source_value(translator, operand, 2);
    return emit_unary(translator, IR_SPLIT_MASK, new_temporary(translator, IR_SCALAR, 1), pair)->out[0];
}

static void join_masks(const struct lanewise *lanewise, struct ir_value halves)
{
    const struct amdgpu_operation *operation = lanewise->operation;
    if (operation->sdst.kind == OPERAND_SGPR)
        emit_unary(lanewise->translator, IR_JOIN_MASK, ir_scalar(operation->sdst.index, 2), halves);
    if (operation->writes_exec)
        emit_unary(lanewise->translator, IR_JOIN_MASK, exec_mask(), halves);
}

/* Sources */

static struct ir_op *modify(struct translator *translator, unsigned opcode, struct ir_value value, uint64_t immediate)
{
    struct ir_value result = new_temporary(translator, value.file, value.count);
    result.type = value.type;
    struct ir_op *op = emit_unary(translator, opcode, result, value);
    op->immediate = immediate;
    return op;
}

static uint64_t sign_masks(uint32_t cleared, uint32_t flipped)
{
    return (union immediate){.masks = {~cleared, flipped}}.bits;
}

static struct ir_value arrange_halves(struct translator *translator, struct ir_value value, bool low_from_high,
                                      bool high_from_high, uint64_t masks)
{
    struct ir_op *op = modify(translator, IR_HALVES, value, masks);
    op->in[0] = typed(value, LANE_B16, low_from_high);
    op->in[1] = typed(value, LANE_B16, high_from_high);
    op->accepts[value.file] = 3;
    return op->out[0];
}

static struct ir_value flush_source(const struct lanewise *lanewise, struct ir_value value)
{
    return is_flushed(type_of(value), ALU_KEEP_DENORMAL_INPUTS, lanewise->binding, lanewise->mode)
               ? modify(lanewise->translator, IR_FLUSH, value, UINT32_MAX)->out[0]
               : value;
}

static struct ir_value apply_signs(struct translator *translator, struct ir_value value,
                                   const struct amdgpu_operand *operand)
{
    if (!operand->abs && !operand->neg)
        return value;
    const uint32_t sign = is_16_bit(type_of(value)) && !operand->high ? SIGN_16 : SIGN_32;
    return modify(translator, IR_SIGNS, value, sign_masks(operand->abs ? sign : 0, operand->neg ? sign : 0))->out[0];
}

/* A half that v_fma_mix reads as an f32. */
static struct ir_value widen(const struct lanewise *lanewise, struct ir_value value, bool high)
{
    if (lanewise->binding->flags & BINDING_MIXED_BF16)
        return arrange_halves(lanewise->translator, value, false, high, sign_masks(UINT16_MAX, 0));
    struct ir_op *op = modify(lanewise->translator, IR_WIDEN, flush_source(lanewise, typed(value, LANE_F16, high)), 0);
    op->out[0].type = LANE_F32;
    return op->out[0];
}

/* Moves `width` bits from one offset to another. Above them come copies of their sign, or else nothing. */
static uint64_t subword_move(unsigned from, unsigned to, struct subword part)
{
    const uint32_t mask = (uint32_t)(low_bits(part.rest == SDWA_SIGN_EXTEND ? 32 : part.width) << to);
    union immediate immediate = {0};
    immediate.move.mask = mask;
    immediate.move.left = (uint8_t)(32 - part.width - from);
    immediate.move.right = (uint8_t)(32 - part.width - to);
    return immediate.bits;
}

static struct ir_value translate_source(const struct lanewise *lanewise, struct amdgpu_operand *operand,
                                        enum lane_type type, struct subword part)
{
    struct translator *translator = lanewise->translator;
    const struct binding *binding = lanewise->binding;
    const unsigned count = is_64_bit(type) ? 2 : 1;
    if (type == LANE_MASK && splits_masks(lanewise))
        return typed(split_mask(translator, operand), type, false);
    if (operand_is_constant(operand)) {
        const uint64_t bits = prepare_source(operand_constant(operand), operand, part, type, binding, lanewise->mode);
        return typed(constant_value(translator, bits, count), type, false);
    }
    struct ir_value value = typed(source_value(translator, operand, count), type, false);
    if (part.width == 16 && is_16_bit(type) && !holds_two_halves(type, binding))
        operand->high = part.offset;
    else if (part.width < 32)
        value = modify(translator, IR_SUBWORD, value, subword_move(part.offset, 0, part))->out[0];
    if (holds_two_halves(type, binding)) {
        const uint64_t masks = sign_masks(operand->abs ? SIGN_16 | SIGN_32 : 0,
                                          (operand->neg ? SIGN_16 : 0) | (operand->neg_high ? SIGN_32 : 0));
        const bool is_plain = !operand->high && operand->high_for_high && masks == sign_masks(0, 0);
        return flush_source(lanewise,
                            is_plain ? value
                                     : arrange_halves(translator, value, operand->high, operand->high_for_high, masks));
    }
    if ((binding->flags & BINDING_MIXED) && operand->high_for_high)
        return apply_signs(translator, widen(lanewise, value, operand->high), operand);
    return flush_source(lanewise,
                        apply_signs(translator, typed(value, type, is_16_bit(type) && operand->high), operand));
}

/* Moves a source into a temporary, and returns the mask of the lanes that the operation is to write. */
static struct ir_value translate_dpp(struct translator *translator, struct amdgpu_operation *operation)
{
    struct amdgpu_operand *source = &operation->src[operation->dpp.source];
    const struct ir_value moved = new_temporary(translator, IR_VECTOR, source->count),
                          written = new_temporary(translator, IR_SCALAR, 1);
    translator->has_failed |= source->kind != OPERAND_VGPR;
    for (unsigned i = 0; i < source->count; i++) {
        struct ir_op *op = emit_op(translator, IR_DPP);
        op->effects = EFFECT_CROSS_LANE;
        op->out[0] = ir_vector(moved.index + i, 1);
        op->out[1] = written;
        op->in[0] = ir_vector(source->index + i, 1);
        op->mask = exec_mask();
    }
    source->index = moved.index;
    const struct lane_permutation permutation = dpp_permutation(&operation->dpp);
    return permutation.zero_fill && permutation.enabled == WHOLE_MASK ? exec_mask() : written;
}

/* Results */

static void modify_result(struct translator *translator, const struct ir_op *kernel, unsigned opcode,
                          struct ir_value result, uint64_t immediate)
{
    struct ir_op *op = emit_unary(translator, opcode, result, result);
    op->effects = IR_MERGES;
    op->mask = kernel->mask;
    op->immediate = immediate;
}

static void finish_result(const struct lanewise *lanewise, const struct ir_op *kernel)
{
    struct translator *translator = lanewise->translator;
    const struct ir_value result = kernel->out[0];
    const enum lane_type type = type_of(result);
    const bool is_pair = holds_two_halves(type, lanewise->binding), is_high = result.type & TYPE_HIGH;
    const struct lane_fields fields = {.omod = effective_omod(lanewise->operation, lanewise->binding, lanewise->mode),
                                       .clamp = lanewise->operation->clamp};
    if ((fields.omod || fields.clamp) && is_narrow_float(type)) {
        const enum lane_type half = type == LANE_F16 || type == LANE_F16X2 ? LANE_F16 : LANE_BF16;
        for (unsigned high = 0; high < 2; high++)
            if (is_pair || high == is_high)
                modify_result(translator, kernel, IR_FINISH, typed(result, half, high),
                              immediate_with(lanewise, fields));
    } else if ((fields.omod || fields.clamp) && (type == LANE_F32 || type == LANE_F64)) {
        modify_result(translator, kernel, IR_FINISH, result, immediate_with(lanewise, fields));
    }
    /* An omod leaves no denormal. */
    if (!fields.omod && is_flushed(type, ALU_KEEP_DENORMAL_OUTPUTS, lanewise->binding, lanewise->mode))
        modify_result(translator, kernel, IR_FLUSH, result,
                      is_pair ? UINT32_MAX : (uint32_t)UINT16_MAX << 16 * is_high);
}

/* A fix-up needs the sources that the result overwrites. */
static void keep_sources(struct translator *translator, struct ir_op *kernel)
{
    for (struct ir_value *source = kernel->in; source < kernel->in + MAX_LANE_SOURCES; source++)
        if (ir_writes(kernel, *source))
            *source = modify(translator, IR_COPY, *source, 0)->out[0];
}

static void emit_fixup(struct translator *translator, const struct ir_op *kernel)
{
    struct ir_op *fixup = ir_append(&translator->block, kernel);
    fixup->opcode += IR_FIXUP - IR_LANEWISE;
    fixup->in[MAX_LANE_SOURCES] = kernel->out[0];
    fixup->out[1] = (struct ir_value){0};
}

/* A kernel can write a whole register, or a 16-bit result to either half. Anything else goes by a temporary. */
static bool needs_inserting(const struct lanewise *lanewise)
{
    const struct subword part = lanewise->result;
    return part.width < 32 && !(part.width == 16 && part.rest != SDWA_SIGN_EXTEND &&
                                is_16_bit(lanewise->binding->result) && !(lanewise->binding->flags & BINDING_PACKED));
}

static void insert_result(const struct lanewise *lanewise, struct ir_value result)
{
    struct ir_op *op =
        emit_unary(lanewise->translator, IR_SUBWORD, ir_vector(lanewise->operation->dst.index, 1), result);
    op->effects = lanewise->result.rest == SDWA_PRESERVE ? IR_MERGES : 0;
    op->immediate = subword_move(0, lanewise->result.offset, lanewise->result);
}

/* Operations */

static struct ir_value destination_of(const struct amdgpu_operand *operand)
{
    return operand->kind == OPERAND_VGPR   ? ir_vector(operand->index, operand->count)
           : operand->kind == OPERAND_SGPR ? ir_scalar(operand->index, operand->count)
                                           : (struct ir_value){0};
}

static bool is_temporary(struct ir_value value)
{
    return ir_is_register(value) &&
           value.index >= (value.file == IR_VECTOR ? FIRST_VECTOR_TEMPORARY : ROW_FIRST_TEMPORARY);
}

static void add_vector_results(const struct lanewise *lanewise, struct ir_op *kernel)
{
    const struct amdgpu_operation *operation = lanewise->operation;
    const struct binding *binding = lanewise->binding;
    if (needs_inserting(lanewise)) {
        kernel->out[0] = typed(new_temporary(lanewise->translator, IR_VECTOR, 1), binding->result, false);
    } else {
        kernel->effects = lanewise->result.rest == SDWA_PRESERVE ? IR_MERGES : 0;
        kernel->out[0] = typed(destination_of(&operation->dst), binding->result, lanewise->result.offset);
    }
    kernel->out[1] = binding->has_flag && splits_masks(lanewise) ? new_temporary(lanewise->translator, IR_SCALAR, 1)
                                                                 : destination_of(&operation->sdst);
    /* The result is finished after the flag is written, and must not see that in EXEC. */
    lanewise->translator->has_failed |= binding->result != LANE_NONE && ir_overlap(kernel->out[1], kernel->mask);
    if (operation->opcode == OP_V_MAD_U64_U32 || operation->opcode == OP_V_MAD_CO_U64_U32) {
        kernel->out[0].count = 1;
        kernel->out[OUT_HIGH_WORD] = ir_vector(operation->dst.index + 1, 1);
    }
    if (operation->opcode == OP_V_MOV_B32 && !is_temporary(kernel->in[0])) /* which would gain more readers */
        kernel->opcode = IR_COPY;
}

static void add_scalar_results(const struct lanewise *lanewise, struct ir_op *kernel)
{
    const struct binding *binding = lanewise->binding;
    lanewise->translator->has_failed |= lanewise->operation->clamp || lanewise->operation->omod;
    kernel->out[0] = typed(destination_of(&lanewise->operation->dst), binding->result, false);
    if (binding->has_flag || (binding->flags & BINDING_NONZERO))
        kernel->out[1] = ir_scalar(ROW_SCC, 1);
}

/* The result goes to EXEC, and the destination gets the old EXEC or the new. */
static void emit_exec_update(const struct lanewise *lanewise, struct ir_op *kernel)
{
    struct translator *translator = lanewise->translator;
    const struct ir_value dst = kernel->out[0],
                          exec = ir_scalar(SGPR_EXEC_LO, is_64_bit(lanewise->binding->result) ? 2 : 1);
    kernel->out[0] = exec;
    struct ir_op bundle[] = {*kernel,
                             {IR_COPY, .new_inputs = !(lanewise->binding->flags & BINDING_SAVEEXEC), .out = {dst},
                              .in = {exec}, .pc = kernel->pc, .instruction = kernel->instruction}};
    translator->has_failed |=
        !ir_sequence_bundle(&translator->block, bundle, dst.file == IR_NONE ? 1 : 2, &translator->temporaries);
}

static void translate_operation(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct binding *binding = binding_of_operation(operation);
    const struct amdgpu_features *features = translator->instruction->features;
    const struct lanewise lanewise = {translator, operation, binding,
                                      operation_mode(operation, binding, alu_mode_of(translator->mode, features)),
                                      result_subword(features, operation, binding)};
    translator->has_failed |=
        !is_lanewise(binding) || (binding->flags & BINDING_SERIAL) || !suits_mode(binding, lanewise.mode);
    if (translator->has_failed)
        return;

    const struct lane_fields fields = {operation->truth_table, operation->op_sel, operation->byte_select,
                                       binding->flags & BINDING_SIGNEDNESS ? signedness_of(operation) : 0,
                                       .clamp = operation->clamp};
    const uint8_t all_sources = (uint8_t)low_bits(binding->source_count);
    struct ir_op kernel = {
        IR_LANEWISE + operation->opcode,
        .accepts = {[IR_SCALAR] = all_sources, [IR_VECTOR] = all_sources, [IR_CONSTANT] = all_sources},
        .immediate = immediate_with(&lanewise, fields), .pc = translator->pc, .instruction = translator->instruction};
    if (binding->shape == SHAPE_VECTOR)
        kernel.mask = operation->dpp.kind == DPP_NONE ? exec_mask() : translate_dpp(translator, operation);
    struct amdgpu_operand sources[MAX_LANE_SOURCES];
    collect_sources(features, operation, binding, sources);
    for (unsigned i = 0; i < binding->source_count; i++)
        kernel.in[i] =
            translate_source(&lanewise, &sources[i], binding->sources[i], source_subword(operation, binding, i));
    (binding->shape == SHAPE_VECTOR ? add_vector_results : add_scalar_results)(&lanewise, &kernel);

    if (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC)) {
        emit_exec_update(&lanewise, &kernel);
        return;
    }
    const bool has_result = kernel.out[0].file != IR_NONE,
               needs_fixup = has_result && rare_results(binding, lanewise.mode);
    if (needs_fixup)
        keep_sources(translator, &kernel);
    ir_append(&translator->block, &kernel);
    if (needs_fixup)
        emit_fixup(translator, &kernel);
    if (has_result)
        finish_result(&lanewise, &kernel);
    if (binding->shape == SHAPE_VECTOR && needs_inserting(&lanewise))
        insert_result(&lanewise, kernel.out[0]);
    if (binding->has_flag && splits_masks(&lanewise))
        join_masks(&lanewise, kernel.out[1]);
}

/* Stand-ins with the raw operands are put in order, and each is then expanded with its modifiers. */
void translate_pair(struct translator *translator, struct amdgpu_operation pair[2])
{
    struct ir_op bundle[2], ordered[2 + AMDGPU_MAX_SOURCES];
    struct ir_block sequence = {ordered, 0, ARRAY_LEN(ordered)};
    for (unsigned half = 0; half < 2; half++) {
        bundle[half] = (struct ir_op){IR_LANEWISE, .out = {destination_of(&pair[half].dst)}, .immediate = half,
                                      .pc = translator->pc, .instruction = translator->instruction};
        for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
            if (pair[half].src[i].kind == OPERAND_VGPR)
                bundle[half].in[i] = ir_vector(pair[half].src[i].index, pair[half].src[i].count);
    }
    translator->has_failed |= !ir_sequence_bundle(&sequence, bundle, 2, &translator->temporaries);
    for (const struct ir_op *op = ordered; op < ordered + sequence.count; op++) {
        if (op->opcode == IR_COPY) {
            ir_append(&translator->block, op);
            continue;
        }
        for (unsigned i = 0; i < AMDGPU_MAX_SOURCES; i++)
            if (op->in[i].file == IR_VECTOR)
                pair[op->immediate].src[i].index = op->in[i].index;
        translate_operation(translator, &pair[op->immediate]);
    }
}

/* One of the two 32-bit operations that a packed one, or a 64-bit move, stands for. */
static struct amdgpu_operation dword_of(const struct amdgpu_features *features, const struct amdgpu_operation *whole,
                                        bool upper)
{
    struct amdgpu_operation part = *whole;
    part.dst.index += upper;
    part.dst.count = 1;
    for (unsigned i = 0; i < part.source_count; i++)
        part.src[i] = packed_dword(features, whole->src[i], upper && whole->opcode != OP_V_PK_MOV_B32);
    switch (whole->opcode) {
    case OP_V_PK_ADD_F32: part.opcode = OP_V_ADD_F32; break;
    case OP_V_PK_MUL_F32: part.opcode = OP_V_MUL_F32; break;
    case OP_V_PK_FMA_F32: part.opcode = OP_V_FMA_F32; break;
    case OP_V_PK_MOV_B32:
        part.opcode = OP_V_MOV_B32;
        part.src[0] = part.src[upper];
        part.src[1] = (struct amdgpu_operand){0};
        break;
    case OP_V_MOV_B64:
        part.opcode = OP_V_MOV_B32;
        part.src[0].index += upper;
        part.src[0].value = (uint32_t)(part.src[0].value >> 32 * upper);
        break;
    default: break;
    }
    return part;
}

void translate_lanewise(struct translator *translator, struct amdgpu_operation *operation)
{
    const struct binding *binding = binding_of(operation->opcode);
    const struct amdgpu_features *features = translator->instruction->features;
    if (has_two_dwords(binding) || operation->opcode == OP_V_PK_MOV_B32 ||
        (operation->opcode == OP_V_MOV_B64 && operation->dpp.kind == DPP_NONE &&
         operation->src[0].kind != OPERAND_SPECIAL))
        translate_pair(translator, (struct amdgpu_operation[]){dword_of(features, operation, false),
                                                               dword_of(features, operation, true)});
    else
        translate_operation(translator, operation);
}
