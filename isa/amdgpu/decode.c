#include "isa/amdgpu/decode.h"

#include "isa/amdgpu/constants.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/amdgpu/table.h"
#include "isa/amdgpu/widths.h"

#include <string.h>

enum { TTMP_END = SGPR_NULL };

struct decoder {
    const uint32_t *words;
    const struct amdgpu_features *features;
    unsigned format_words;
    /* What follows the format's own dwords: a DPP control, or a literal that all operands share. */
    unsigned extra_words;
    bool has_dpp;
};

static bool is_short_vector(enum amdgpu_encoding encoding)
{
    return encoding == ENCODING_VOP1 || encoding == ENCODING_VOP2 || encoding == ENCODING_VOPC;
}

static bool is_special_source(unsigned code, const struct amdgpu_features *features)
{
    if (code == SOURCE_FLAT_SCRATCH_BASE_LO || code == SOURCE_FLAT_SCRATCH_BASE_HI)
        return features->globally_addressable_scratch;
    if (code >= SOURCE_SHARED_BASE && code <= SOURCE_POPS_EXITING_WAVE_ID)
        return features->register_codes != REGISTER_CODES_GFX8;
    return code >= SOURCE_VCCZ && code <= SOURCE_SCC;
}

/* The low bits of a tuple's number are ignored. It must lie within one group of registers. */
static bool decode_sgpr(unsigned code, struct amdgpu_operand *operand)
{
    unsigned count = operand->count;
    operand->index = code;
    if (code == SGPR_NULL) {
        operand->kind = OPERAND_NULL;
        return true;
    }
    operand->kind = OPERAND_SGPR;
    if (code >= TTMP_END || code == SGPR_VCC_LO || code == SGPR_VCC_HI)
        return count == 1 || (count == 2 && code % 2 == 0);
    operand->index = code & -(count > 2 ? 4 : count);
    return operand->index + count <= (code < SGPR_TTMP0 ? SGPR_GENERAL_COUNT : TTMP_END);
}

/* The number that instruction.h gives a scalar register's code. */
static unsigned sgpr_of_code(unsigned code, enum register_codes codes)
{
    enum { OLD_M0 = 124, OLD_NULL = 125, GFX8_TTMP0 = 112, CODE_RESERVED = 209 };
    if (codes == REGISTER_CODES_GFX11 || code < SGPR_TTMP0 || code >= SGPR_EXEC_LO)
        return code;
    if (code == OLD_M0)
        return SGPR_M0;
    if (code == OLD_NULL)
        return codes == REGISTER_CODES_GFX10 ? SGPR_NULL : CODE_RESERVED;
    if (codes == REGISTER_CODES_GFX8)
        return code >= GFX8_TTMP0 ? code - GFX8_TTMP0 + SGPR_TTMP0 : code - SGPR_TTMP0 + SGPR_TBA;
    return code;
}

static bool decode_literal(struct decoder *decoder, bool is_long, struct amdgpu_operand *operand)
{
    const uint32_t *literal = decoder->words + decoder->format_words;
    if (decoder->has_dpp)
        return false;
    decoder->extra_words = is_long || decoder->extra_words == 2 ? 2 : 1;
    operand->kind = is_long ? OPERAND_LITERAL64 : OPERAND_LITERAL;
    operand->value = is_long ? literal[0] | (uint64_t)literal[1] << 32 : amdgpu_literal_value(*literal, operand->type);
    if (is_long && !amdgpu_is_64_bit(operand->type) && operand->count == 1)
        operand->value = literal[0];
    return true;
}

static bool decode_scalar(struct decoder *decoder, const struct amdgpu_operand_form *form, unsigned code,
                          struct amdgpu_operand *operand)
{
    if (code < SGPR_FILE_SIZE)
        return (form->classes & (code == SGPR_NULL ? CLASS_SCALAR | CLASS_INLINE : CLASS_SCALAR)) &&
               decode_sgpr(code, operand);
    if (amdgpu_is_inline_code(code)) {
        operand->kind = OPERAND_INLINE;
        enum amdgpu_value_type type = form->inline_type == form->type ? operand->type : form->inline_type;
        operand->value = amdgpu_inline_operand(code, type, form->splat);
        return form->classes & CLASS_INLINE;
    }
    if (code == CODE_LITERAL || (code == CODE_LITERAL64 && decoder->features->literals_64_bit))
        return (form->classes & CLASS_LITERAL) && decode_literal(decoder, code == CODE_LITERAL64, operand);
    /* A special source cannot be written, so naming one as a destination drops the result. */
    bool is_written = form->member <= offsetof(struct amdgpu_operation, sdst);
    operand->kind = is_written ? OPERAND_NULL : OPERAND_SPECIAL;
    return (form->classes & CLASS_SCALAR) && operand->count <= 2 && is_special_source(code, decoder->features);
}

/* What an operand names, as a code of a 9-bit source field. */
static unsigned source_code(const struct decoder *decoder, const struct amdgpu_operand_form *form)
{
    switch (form->origin) {
    case FROM_FIELD: break;
    case FROM_VCC: return SGPR_VCC_LO;
    case FROM_EXEC: return SGPR_EXEC_LO;
    case FROM_NULL: return SGPR_NULL;
    case FROM_ZERO: return CODE_INLINE_ZERO;
    default: return form->type == VALUE_F64 ? CODE_LITERAL64 : CODE_LITERAL;
    }
    const uint32_t *words = decoder->words;
    unsigned code = amdgpu_bits_of(words, form->bits) << form->shift;
    if (decoder->has_dpp && form->member == offsetof(struct amdgpu_operation, src[0]))
        return CODE_VGPR + (uint8_t)words[decoder->format_words];
    if (form->bits.width < 9 && (form->classes & (CLASS_VGPR | CLASS_AGPR)) &&
        !amdgpu_optional_bit(words, form->scalar_bit))
        return CODE_VGPR + code;
    if (form->explicit_bit && !amdgpu_optional_bit(words, form->explicit_bit))
        return SGPR_VCC_LO;
    return form->off_code && code == form->off_code ? SGPR_NULL : sgpr_of_code(code, decoder->features->register_codes);
}

static bool is_packed(enum amdgpu_value_type type) { return type >= VALUE_PK_B16 && type <= VALUE_PK_F32; }

static bool decode_operand(struct decoder *decoder, const struct amdgpu_operand_form *form, bool has_signs,
                           struct amdgpu_operand *operand)
{
    const uint32_t *words = decoder->words;
    unsigned code = source_code(decoder, form);
    *operand = (struct amdgpu_operand){
        .index = code % CODE_VGPR,
        .kind = OPERAND_VGPR,
        .type = form->type,
        .count = form->type == VALUE_MASK && decoder->features->wave64 ? 2 : form->count,
        .msb_field = form->msb_field,
        .high = amdgpu_optional_bit(words, form->high_bit),
        .neg = has_signs && amdgpu_optional_bit(words, form->neg_bit),
        .abs = has_signs && amdgpu_optional_bit(words, form->abs_bit),
        .high_for_high =
            form->high_for_high_bit ? amdgpu_optional_bit(words, form->high_for_high_bit) : is_packed(form->type),
        .neg_high = amdgpu_optional_bit(words, form->neg_high_bit),
    };
    /* Only v_fma_mix* has both of these bits. There, op_sel_hi chooses between 16 and 32 bits. */
    if (form->high_for_high_bit && form->abs_bit && !operand->high_for_high)
        operand->type = VALUE_F32;

    if (form->origin == FROM_SIGNED || form->origin == FROM_UNSIGNED) {
        operand->kind = OPERAND_LITERAL;
        operand->value = form->origin == FROM_SIGNED ? (uint32_t)(int16_t)words[0] : (uint16_t)words[0];
        return true;
    }
    if (code < CODE_VGPR)
        return decode_scalar(decoder, form, code, operand);
    if ((form->classes & CLASS_HALF) && !form->high_bit) {
        operand->high = operand->index >= VGPR_HIGH_HALF;
        operand->index %= VGPR_HIGH_HALF;
    }
    if (form->acc_bit ? amdgpu_optional_bit(words, form->acc_bit) : form->classes & CLASS_AGPR)
        operand->index += FIRST_AGPR;
    return form->classes & (CLASS_VGPR | CLASS_AGPR);
}

static bool is_dpp16_control(unsigned control, const struct amdgpu_features *features)
{
    bool is_shift = control > DPP_ROW_SHL && control < DPP_ROW_ROR + 16 && control % 16 != 0;
    if (control < DPP_ROW_SHL || is_shift || control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR)
        return true;
    if (!features->dpp_wave_patterns)
        return control >= DPP_ROW_SHARE && control < DPP_ROW_XMASK + 16;
    return (control >= DPP_WAVE_SHL && control <= DPP_WAVE_ROR && control % 4 == 0) || control == DPP_ROW_BCAST15 ||
           control == DPP_ROW_BCAST31 || (features->dpp_row_newbcast && control / 16 == DPP_ROW_SHARE / 16);
}

static bool decode_dpp(struct decoder *decoder, enum amdgpu_encoding encoding, unsigned flags, struct amdgpu_dpp *dpp)
{
    const bool has_dpp8 = !decoder->features->dpp_wave_patterns;
    unsigned code = amdgpu_bits_of(decoder->words, (struct amdgpu_bits){is_short_vector(encoding) ? 0 : 32, 9});
    const uint32_t *word = decoder->words + decoder->format_words;
    if (code == CODE_DPP16) {
        *dpp = (struct amdgpu_dpp){
            .kind = DPP_16,
            .control = amdgpu_bits_of(word, (struct amdgpu_bits){8, 9}),
            .fetch_inactive = has_dpp8 && amdgpu_optional_bit(word, 18),
            .bound_control = amdgpu_optional_bit(word, 19),
            .bank_mask = amdgpu_bits_of(word, (struct amdgpu_bits){24, 4}),
            .row_mask = amdgpu_bits_of(word, (struct amdgpu_bits){28, 4}),
        };
    } else if (has_dpp8 && (code == CODE_DPP8 || code == CODE_DPP8_FETCH_INACTIVE)) {
        *dpp = (struct amdgpu_dpp){
            .kind = DPP_8,
            .control = *word >> 8,
            .fetch_inactive = code == CODE_DPP8_FETCH_INACTIVE,
            .bank_mask = 0xf,
            .row_mask = 0xf,
        };
    } else {
        return true;
    }
    decoder->has_dpp = true;
    decoder->extra_words = 1;
    if ((flags & ROW_DPP64) && dpp->control / 16 != DPP_ROW_SHARE / 16)
        return false;
    return dpp->kind == DPP_8 || is_dpp16_control(dpp->control, decoder->features);
}

/* Completes what the modifiers have set. False if a selection is reserved. */
static bool decode_sdwa(const uint32_t *words, const struct amdgpu_form *form, struct amdgpu_operation *operation)
{
    struct amdgpu_sdwa *sdwa = &operation->sdwa;
    const struct amdgpu_operand_form *operand = &amdgpu_operand_forms[form->first_operand];
    for (unsigned i = 0; i < form->operand_count; i++, operand++)
        if (amdgpu_optional_bit(words, operand->sext_bit))
            sdwa->sign_extends[amdgpu_operand_at(operation, operand) - operation->src] = true;
    return sdwa->source_selects[0] <= SDWA_DWORD && sdwa->source_selects[1] <= SDWA_DWORD &&
           sdwa->dst_select <= SDWA_DWORD && sdwa->dst_unused <= SDWA_PRESERVE;
}

static void decode_modifiers(const uint32_t *words, const struct amdgpu_form *form, struct amdgpu_operation *operation)
{
    const struct amdgpu_modifier_form *modifier = &amdgpu_modifier_forms[form->first_modifier];
    for (unsigned i = 0; i < form->modifier_count; i++, modifier++) {
        if (modifier->member_size == 0)
            continue;
        uint32_t value = amdgpu_modifier_value(words, modifier);
        uint8_t *member = (uint8_t *)operation + modifier->member;
        if (modifier->member_size == 1)
            *member = value;
        else
            memcpy(member, &value, sizeof value);
    }
    if (operation->encoding == ENCODING_VOP3P || (operation->encoding == ENCODING_VOP3 && !operation->sdst.kind))
        operation->op_sel =
            amdgpu_bits_of(words, (struct amdgpu_bits){11, operation->encoding == ENCODING_VOP3 ? 4 : 3});
}

static bool has_possible_results(const struct amdgpu_memory_fields *memory, unsigned flags)
{
    return !(memory->lds && memory->tfe) && !((flags & ROW_NEVER_RETURNS) && (memory->cache_policy & CACHE_RETURNS));
}

static bool is_valid_tuple(const struct amdgpu_operand *operand, bool must_align)
{
    return operand->kind != OPERAND_VGPR || operand->count == 1 ||
           (operand->index % FIRST_AGPR + operand->count <= VGPR_FIELD_COUNT && !(must_align && operand->index % 2));
}

static bool has_valid_tuples(const struct amdgpu_operation *operation, const struct amdgpu_features *features)
{
    const bool must_align = features->enforces_vgpr_alignment && operation->mnemonic != OP_DS_READ_B96_TR_B6;
    return features->vgpr_msb ||
           (is_valid_tuple(&operation->dst, must_align) && is_valid_tuple(&operation->src[0], must_align) &&
            is_valid_tuple(&operation->src[1], must_align) && is_valid_tuple(&operation->src[2], must_align));
}

static bool decode_operation(struct decoder *decoder, unsigned row_number, struct amdgpu_operation *operation)
{
    const struct amdgpu_row *row = &amdgpu_rows[row_number];
    const struct amdgpu_form *form = &amdgpu_forms[row->form];
    const struct amdgpu_format *format = &amdgpu_formats[row->format];
    enum amdgpu_encoding encoding = format->encoding;
    static const struct amdgpu_operation empty;
    *operation = empty;
    operation->mnemonic = row->opcode;
    operation->opcode = row->meaning;
    operation->encoding = encoding;
    operation->source_count = form->source_count;
    operation->row = row_number;
    operation->writes_exec = form->flags & ROW_EXEC;
    operation->memory.lds = form->flags & ROW_TO_LDS;
    if (format->is_sdwa)
        operation->sdwa = (struct amdgpu_sdwa){true, {SDWA_DWORD, SDWA_DWORD}, SDWA_DWORD};

    uint32_t stray_bits = 0;
    for (unsigned i = 0; i < MAX_FORMAT_WORDS; i++)
        stray_bits |= (decoder->words[i] ^ form->preset[i]) & form->checked[i];
    if (stray_bits || ((form->flags & ROW_DPP) && !decode_dpp(decoder, encoding, form->flags, &operation->dpp)))
        return false;
    operation->dpp.source = decoder->has_dpp && (form->flags & ROW_DPP_SRC1);
    if (encoding == ENCODING_IMAGE)
        decoder->extra_words = amdgpu_bits_of(decoder->words, format->address_words);

    bool has_signs = !is_short_vector(encoding) || operation->dpp.kind == DPP_16 || format->is_sdwa;
    const struct amdgpu_operand_form *operands = &amdgpu_operand_forms[form->first_operand];
    for (unsigned i = 0; i < form->operand_count; i++)
        if (!decode_operand(decoder, &operands[i], has_signs, amdgpu_operand_at(operation, &operands[i])))
            return false;
    decode_modifiers(decoder->words, form, operation);
    if ((encoding >= ENCODING_VOP3P || encoding == ENCODING_SMEM) && !(form->flags & ROW_GRAPHICS))
        amdgpu_settle_widths(decoder->words, decoder->features, operation);
    return format->is_sdwa ? decode_sdwa(decoder->words, form, operation)
                           : has_possible_results(&operation->memory, form->flags);
}

/* Y's field lacks its lowest bit, which is the opposite of X's. */
static void complete_y_destination(const struct amdgpu_operation *x, struct amdgpu_operation *y)
{
    unsigned low_bit = ~x->dst.index & 1;
    y->dst.index |= low_bit;
    if (y->src[2].kind == OPERAND_VGPR && y->src[2].msb_field == MSB_DST)
        y->src[2].index |= low_bit;
}

static unsigned find_row(const struct decoder *decoder, const struct amdgpu_format *format)
{
    unsigned number = amdgpu_bits_of(decoder->words, format->opcode) |
                      amdgpu_bits_of(decoder->words, format->opcode_top) << format->opcode.width;
    return amdgpu_row_index[format->first_index[decoder->features->family][decoder->features->wave64] + number];
}

static bool decode_as(struct decoder *decoder, const struct amdgpu_format *format, struct amdgpu_instruction *result)
{
    bool is_pair = format->encoding == ENCODING_VOPD || format->encoding == ENCODING_VOPD3;
    result->count = is_pair ? 2 : 1;
    decoder->format_words = format->size / 4;
    decoder->extra_words = 0;
    decoder->has_dpp = false;
    for (unsigned half = 0; half < result->count; half++) {
        struct amdgpu_operation *operation = &result->operations[half];
        unsigned row = find_row(decoder, format + half);
        if (row == NO_ROW || !decode_operation(decoder, row, operation) ||
            !has_valid_tuples(operation, decoder->features))
            return false;
    }
    if (format->encoding == ENCODING_VOPD)
        complete_y_destination(&result->operations[0], &result->operations[1]);
    result->size = 4 * (decoder->format_words + decoder->extra_words);
    return true;
}

bool amdgpu_decode(const struct amdgpu_features *features, const uint8_t *code, size_t size,
                   struct amdgpu_instruction *instruction)
{
    /* With room for a literal that is looked at before it is found not to fit. */
    uint32_t words[MAX_FORMAT_WORDS + 2] = {0};
    if (size >= AMDGPU_MAX_INSTRUCTION_SIZE)
        memcpy(words, code, AMDGPU_MAX_INSTRUCTION_SIZE);
    else if (size >= sizeof *words)
        memcpy(words, code, size);

    struct decoder decoder = {.words = words, .features = features};
    instruction->features = features;
    for (size_t i = amdgpu_first_format[features->family][words[0] >> (32 - FORMAT_PREFIX_BITS)];
         i < amdgpu_format_count; i++) {
        const struct amdgpu_format *format = &amdgpu_formats[i];
        if ((words[0] & format->mask) != format->match || format->is_second_half ||
            !decode_as(&decoder, format, instruction))
            continue;
        for (unsigned word = 0; word < AMDGPU_MAX_INSTRUCTION_SIZE / 4; word++)
            instruction->words[word] = 4 * word < instruction->size ? words[word] : 0;
        return instruction->size <= size && instruction->size <= AMDGPU_MAX_INSTRUCTION_SIZE;
    }
    return false;
}

bool amdgpu_accumulates(const struct amdgpu_operation *operation)
{
    const struct amdgpu_form *form = &amdgpu_forms[amdgpu_rows[operation->row].form];
    const struct amdgpu_operand_form *first = &amdgpu_operand_forms[form->first_operand];
    for (const struct amdgpu_operand_form *operand = first; operand < first + form->operand_count; operand++)
        if (amdgpu_operand_at(operation, operand) == &operation->src[2])
            return operand->hidden && operand->origin == FROM_FIELD;
    return false;
}
