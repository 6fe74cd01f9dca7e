#include "isa/amdgpu/print.h"

#include "isa/amdgpu/constants.h"
#include "isa/amdgpu/modifiers.h"
#include "isa/amdgpu/opcodes.h"

#include <ctype.h>
#include <inttypes.h>

enum { VALUE_TEXT_SIZE = 32 };

struct printer {
    const struct amdgpu_instruction *instruction;
    const struct amdgpu_operation *operation;
    const struct amdgpu_form *form;
    struct text *text;
    unsigned position; /* how many operands are printed */
};

static void print_registers(struct text *text, const char *file, unsigned first, unsigned count)
{
    if (count == 1)
        text_add(text, "%s%u", file, first);
    else
        text_add(text, "%s[%u:%u]", file, first, first + count - 1);
}

static const char *scalar_name(const struct amdgpu_operand *operand)
{
    switch (operand->index) {
    case SGPR_VCC_LO: return operand->count == 1 ? "vcc_lo" : "vcc";
    case SGPR_VCC_HI: return "vcc_hi";
    case SGPR_NULL: return "null";
    case SGPR_M0: return "m0";
    case SGPR_EXEC_LO: return operand->count == 1 ? "exec_lo" : "exec";
    case SGPR_EXEC_HI: return "exec_hi";
    case SOURCE_FLAT_SCRATCH_BASE_LO: return "src_flat_scratch_base_lo";
    case SOURCE_FLAT_SCRATCH_BASE_HI: return "src_flat_scratch_base_hi";
    case SOURCE_SHARED_BASE: return "src_shared_base";
    case SOURCE_SHARED_LIMIT: return "src_shared_limit";
    case SOURCE_PRIVATE_BASE: return "src_private_base";
    case SOURCE_PRIVATE_LIMIT: return "src_private_limit";
    case SOURCE_POPS_EXITING_WAVE_ID: return "src_pops_exiting_wave_id";
    case SOURCE_VCCZ: return "src_vccz";
    case SOURCE_EXECZ: return "src_execz";
    case SOURCE_SCC: return "src_scc";
    default: return NULL;
    }
}

/* The pairs that gfx8 and gfx9 have in place of general and trap registers. */
static const char *pair_name(const struct amdgpu_operand *operand, enum register_codes codes)
{
    if (codes > REGISTER_CODES_GFX9 || operand->count > 2)
        return NULL;
    switch (operand->index & ~1u) {
    case SGPR_FLAT_SCRATCH: return "flat_scratch";
    case SGPR_XNACK_MASK: return "xnack_mask";
    case SGPR_TBA: return codes == REGISTER_CODES_GFX8 ? "tba" : NULL;
    case SGPR_TBA + 2: return codes == REGISTER_CODES_GFX8 ? "tma" : NULL;
    default: return NULL;
    }
}

static void print_scalar(struct text *text, const struct amdgpu_operand *operand, enum register_codes codes)
{
    if (scalar_name(operand))
        text_add(text, "%s", scalar_name(operand));
    else if (pair_name(operand, codes))
        text_add(text, "%s%s", pair_name(operand, codes),
                 operand->count == 2  ? ""
                 : operand->index % 2 ? "_hi"
                                      : "_lo");
    else if (operand->index >= SGPR_TTMP0)
        print_registers(text, "ttmp", operand->index - SGPR_TTMP0, operand->count);
    else
        print_registers(text, "s", operand->index, operand->count);
}

void amdgpu_print_sgprs(const struct amdgpu_features *features, unsigned first, unsigned count, struct text *text)
{
    const struct amdgpu_operand operand = {.index = (uint16_t)first, .kind = OPERAND_SGPR, .count = (uint8_t)count};
    print_scalar(text, &operand, features->register_codes);
}

static void print_inline(struct text *text, unsigned code, enum amdgpu_value_type type)
{
    static const char *const floats[] = {"0.5", "-0.5", "1.0", "-1.0", "2.0", "-2.0", "4.0", "-4.0", "0.15915494"};
    if (code < CODE_INLINE_HALF)
        text_add(text, "%d", (int32_t)amdgpu_inline_value(code, VALUE_B32));
    else if (type == VALUE_B16)
        text_add(text, "0x%x", (uint32_t)amdgpu_inline_value(code, VALUE_F16));
    else if (code == CODE_INLINE_INVERSE_2PI && amdgpu_is_64_bit(type))
        text_add(text, "0.15915494309189532");
    else
        text_add(text, "%s", floats[code - CODE_INLINE_HALF]);
}

/* The inline constant that has this value, or 0. */
static unsigned inline_code_of(uint64_t value, const struct amdgpu_operand_form *form, bool splat)
{
    uint64_t mask = form->type == VALUE_F16 || form->type == VALUE_BF16 ? UINT16_MAX : UINT64_MAX;
    for (unsigned code = CODE_INLINE_ZERO; code <= CODE_INLINE_INVERSE_2PI; code++)
        if (amdgpu_is_inline_code(code) && (amdgpu_inline_operand(code, form->type, splat) & mask) == (value & mask))
            return code;
    return 0;
}

/* lit() and lit64() mark a literal that an assembler would otherwise encode more shortly. */
static void print_literal(const struct printer *printer, const struct amdgpu_operand_form *form,
                          const struct amdgpu_operand *operand)
{
    struct text *text = printer->text;
    const uint32_t *literal =
        printer->instruction->words + amdgpu_formats[amdgpu_rows[printer->operation->row].format].size / 4;
    if (operand->kind == OPERAND_LITERAL64) {
        uint64_t value =
            form->type == VALUE_F64 && literal[0] == 0 ? literal[1] : literal[0] | (uint64_t)literal[1] << 32;
        unsigned code = literal[1] && form->origin == FROM_FIELD ? inline_code_of(operand->value, form, false) : 0;
        if (code)
            print_inline(text, code, form->type);
        else
            text_add(text, literal[1] == 0 ? "lit64(0x%" PRIx64 ")" : "0x%" PRIx64, value);
        return;
    }
    bool is_cut = form->origin == FROM_FIELD && (form->type == VALUE_B16 || form->type == VALUE_F16);
    uint64_t value = form->type == VALUE_F64 ? operand->value : *literal;
    /* LLVM knows of the splat only in v_pk_fmac_f16. */
    unsigned code = inline_code_of(value, form, form->splat && printer->operation->opcode == OP_V_PK_FMAC_F16);
    bool is_multiplier_constant = form->origin == FROM_LITERAL && printer->operation->encoding != ENCODING_SOPK;
    if (!code || is_multiplier_constant)
        text_add(text, "0x%x", is_cut ? (uint16_t)*literal : *literal);
    else if ((form->classes & CLASS_INLINE) && form->type != VALUE_F64)
        text_add(text, "lit(0x%x)", *literal);
    else
        print_inline(text, code, form->type);
}

/* LLVM takes the addend of gfx11's WMMA for a double. */
static enum amdgpu_value_type printed_type(const struct printer *printer, const struct amdgpu_operand_form *form)
{
    return printer->instruction->features->wmma_256_bit && form->count > 2 ? VALUE_F64 : form->type;
}

static void print_value(const struct printer *printer, const struct amdgpu_operand_form *form,
                        const struct amdgpu_operand *operand)
{
    struct text *text = printer->text;
    switch (operand->kind) {
    case OPERAND_NONE: text_add(text, "off"); break;
    case OPERAND_VGPR:
        if ((form->classes & CLASS_AGPR) && operand->index >= FIRST_AGPR)
            print_registers(text, "a", operand->index - FIRST_AGPR, operand->count);
        else
            print_registers(text, "v", operand->index, operand->count);
        if (form->classes & CLASS_HALF)
            text_add(text, operand->high ? ".h" : ".l");
        break;
    case OPERAND_INLINE: print_inline(text, operand->index, printed_type(printer, form)); break;
    case OPERAND_LITERAL:
    case OPERAND_LITERAL64: print_literal(printer, form, operand); break;
    default: print_scalar(text, operand, printer->instruction->features->register_codes); break;
    }
}

static void print_with_signs(const struct printer *printer, const struct amdgpu_operand_form *form,
                             const struct amdgpu_operand *operand)
{
    enum amdgpu_encoding encoding = printer->operation->encoding;
    bool is_listed = (encoding == ENCODING_VOP3P || encoding == ENCODING_VOP3PX) && !form->abs_bit;
    bool neg = operand->neg && !is_listed;
    char value[VALUE_TEXT_SIZE];
    struct text value_text = text_in(value, sizeof value);
    struct printer value_printer = *printer;
    value_printer.text = &value_text;
    print_value(&value_printer, form, operand);
    if (amdgpu_optional_bit(printer->instruction->words, form->sext_bit))
        text_add(printer->text, "sext(%s)", value);
    else if (operand->abs)
        text_add(printer->text, "%s|%s|", neg ? "-" : "", value);
    else if (neg && (value[0] == '-' || isdigit((unsigned char)value[0]))) /* a minus would be part of the number */
        text_add(printer->text, "neg(%s)", value);
    else
        text_add(printer->text, "%s%s", neg ? "-" : "", value);
}

static void print_image_address_list(const struct printer *printer)
{
    for (unsigned i = 0; i < printer->operation->image_address_count; i++)
        text_add(printer->text, i ? ", v%u" : "[v%u", printer->operation->image_addresses[i]);
    text_add(printer->text, "]");
}

static void start_operand(struct printer *printer) { text_add(printer->text, printer->position++ ? ", " : " "); }

static const struct amdgpu_modifier_form *modifier_at(const struct printer *printer, unsigned index)
{
    return &amdgpu_modifier_forms[printer->form->first_modifier + index];
}

/* Prints the immediates that stand at the next position. */
static void print_immediates(struct printer *printer)
{
    for (unsigned i = 0; i < printer->form->modifier_count; i++) {
        const struct amdgpu_modifier_form *modifier = modifier_at(printer, i);
        if (modifier->position != printer->position)
            continue;
        if (modifier->style == STYLE_OPTIONAL && printer->operation->immediate == 0)
            continue;
        start_operand(printer);
        amdgpu_print_immediate(printer->instruction, modifier, printer->text);
    }
}

/* SMEM's offset, unless it always stands among the operands. */
static const struct amdgpu_modifier_form *scalar_memory_offset(const struct printer *printer)
{
    for (unsigned i = 0; printer->operation->encoding == ENCODING_SMEM && i < printer->form->modifier_count; i++)
        if (modifier_at(printer, i)->style == STYLE_HEX && modifier_at(printer, i)->position == MODIFIER_FOLLOWS)
            return modifier_at(printer, i);
    return NULL;
}

static bool has_register_offset_alone(const struct printer *printer)
{
    return !printer->instruction->features->prints_zero_smem_offset && printer->operation->memory.offset == 0;
}

static bool is_left_out(const struct printer *printer, const struct amdgpu_operand_form *form)
{
    const struct amdgpu_operation *operation = printer->operation;
    const struct amdgpu_operand *operand = amdgpu_operand_at(operation, form);
    if (operation->encoding == ENCODING_TENSOR)
        return operand >= &operation->src[2] && operation->src[2].kind == OPERAND_NULL &&
               operation->src[3].kind == OPERAND_NULL;
    bool is_optional =
        operand == &operation->dst || (operand == &operation->base && operation->encoding == ENCODING_FLAT);
    return form->hidden || (operand->kind == OPERAND_NONE && is_optional);
}

static void print_operand(struct printer *printer, const struct amdgpu_operand_form *form)
{
    const struct amdgpu_operation *operation = printer->operation;
    const struct amdgpu_operand *operand = amdgpu_operand_at(operation, form);
    const struct amdgpu_modifier_form *offset = scalar_memory_offset(printer);
    start_operand(printer);

    if (offset && operand == &operation->scalar_offset && !has_register_offset_alone(printer)) {
        if (operand->kind != OPERAND_NULL) {
            print_value(printer, form, operand);
            text_add(printer->text, " offset:");
        }
        amdgpu_print_immediate(printer->instruction, offset, printer->text);
    } else if (operand == &operation->address && operation->image_address_count > operand->count) {
        print_image_address_list(printer);
    } else if (operand == &operation->base && operation->opcode == OP_TENSOR_SAVE && operand->kind == OPERAND_NONE) {
        text_add(printer->text, "null");
    } else {
        print_with_signs(printer, form, operand);
    }
}

static const char *suffix_of(const struct amdgpu_operation *operation, unsigned flags)
{
    if (operation->dpp.kind == DPP_NONE)
        return flags & ROW_E32 ? "_e32" : flags & ROW_E64 ? "_e64" : flags & ROW_SDWA ? "_sdwa" : "";
    if (operation->encoding == ENCODING_VOPC || operation->source_count == 0)
        return "";
    return operation->encoding >= ENCODING_VOP3 ? "_e64_dpp" : "_dpp";
}

static void print_operation(const struct amdgpu_instruction *instruction, const struct amdgpu_operation *operation,
                            struct text *text)
{
    const struct amdgpu_form *form = &amdgpu_forms[amdgpu_rows[operation->row].form];
    struct printer printer = {instruction, operation, form, text, 0};
    text_add(text, "%s%s", amdgpu_opcodes[operation->mnemonic].name, suffix_of(operation, form->flags));
    for (unsigned i = 0; i < form->operand_count; i++) {
        const struct amdgpu_operand_form *operand = &amdgpu_operand_forms[form->first_operand + i];
        print_immediates(&printer);
        if (!is_left_out(&printer, operand))
            print_operand(&printer, operand);
    }
    print_immediates(&printer);
    for (unsigned i = 0; i < form->modifier_count; i++) {
        const struct amdgpu_modifier_form *modifier = modifier_at(&printer, i);
        if (modifier->position == MODIFIER_FOLLOWS && modifier != scalar_memory_offset(&printer))
            amdgpu_print_modifier(instruction, modifier, text);
    }
    if (operation->dpp.kind != DPP_NONE)
        amdgpu_print_dpp(instruction->features, &operation->dpp, text);
}

void amdgpu_print(const struct amdgpu_instruction *instruction, struct text *text)
{
    for (unsigned i = 0; i < instruction->count; i++) {
        text_add(text, "%s", i ? " :: " : "");
        print_operation(instruction, &instruction->operations[i], text);
    }
}
