#include "emu/tools/fuzz/amdgpu/encoder.h"

#include "semantics/bits.h"

/* What the operands of one instruction have used up. */
struct operand_draw {
    struct encoder *encoder;
    const struct operand_rules *rules;
    struct fuzz_draw *draw;
    unsigned scalar_reads, spread_vgprs;
    bool has_dpp, is_spread;
};

static const struct amdgpu_form *form_of(const struct encoder *encoder) { return &amdgpu_forms[encoder->row->form]; }
static const struct amdgpu_format *format_of(const struct encoder *encoder)
{
    return &amdgpu_formats[encoder->row->format];
}
static uint32_t *following_words(struct encoder *encoder) { return encoder->words + format_of(encoder)->size / 4; }

enum fuzz_kind kind_of_type(enum amdgpu_value_type type)
{
    static const uint8_t kinds[] = {
        [VALUE_B32] = FUZZ_I32,      [VALUE_F32] = FUZZ_F32,    [VALUE_B16] = FUZZ_I16,    [VALUE_F16] = FUZZ_F16,
        [VALUE_BF16] = FUZZ_BF16,    [VALUE_B64] = FUZZ_I64,    [VALUE_I64] = FUZZ_I64,    [VALUE_F64] = FUZZ_F64,
        [VALUE_PK_B16] = FUZZ_I16,   [VALUE_PK_F16] = FUZZ_F16, [VALUE_PK_B32] = FUZZ_I32, [VALUE_PK_F32] = FUZZ_F32,
        [VALUE_PK_BF16] = FUZZ_BF16, [VALUE_MASK] = FUZZ_I32,
    };
    return kinds[type];
}

void encoder_set_bits(struct encoder *encoder, struct amdgpu_bits bits, uint32_t value)
{
    uint32_t mask = ((1u << bits.width) - 1) << bits.low % 32, *word = &encoder->words[bits.low / 32];
    *word = (*word & ~mask) | (value << bits.low % 32 & mask);
}

void encoder_set_opcode(struct encoder *encoder)
{
    const struct amdgpu_format *format = format_of(encoder);
    encoder_set_bits(encoder, format->opcode, encoder->row->number);
    encoder_set_bits(encoder, format->opcode_top, encoder->row->number >> format->opcode.width);
}

void encoder_use_row(struct encoder *encoder, const struct amdgpu_row *row)
{
    encoder->row = row;
    encoder->words[0] |= format_of(encoder)->match;
    for (unsigned i = 0; i < MAX_FORMAT_WORDS; i++)
        encoder->words[i] |= form_of(encoder)->preset[i];
    encoder_set_opcode(encoder);
}

static void set_optional_bit(struct encoder *encoder, unsigned bit, bool value)
{
    if (bit)
        encoder_set_bits(encoder, (struct amdgpu_bits){bit, 1}, value);
}

/* As this family's fields name it. */
static unsigned field_code(const struct amdgpu_features *features, const struct amdgpu_operand_form *form,
                           unsigned code)
{
    enum { GFX8_TTMP0 = 112 };
    if (code >= CODE_AGPR)
        return code - FIRST_AGPR;
    if (code == SGPR_NULL && !has_null_register(features))
        return form->off_code ? form->off_code : CODE_INLINE_ZERO;
    if (code == SGPR_NULL || code == SGPR_M0)
        return features->register_codes == REGISTER_CODES_GFX11 ? code : SGPR_NULL + SGPR_M0 - code;
    bool is_moved = features->register_codes == REGISTER_CODES_GFX8 && code >= SGPR_TTMP0 && code < SGPR_TBA;
    return is_moved ? code - SGPR_TTMP0 + GFX8_TTMP0 : code;
}

static bool set_field(struct encoder *encoder, const struct amdgpu_operand_form *form, unsigned code)
{
    if (code == SGPR_NULL && !has_null_register(encoder->features) && !form->off_code &&
        !(form->classes & CLASS_INLINE))
        return false;
    set_optional_bit(encoder, form->acc_bit, code >= CODE_AGPR);
    set_optional_bit(encoder, form->scalar_bit, code < CODE_VGPR);
    set_optional_bit(encoder, form->explicit_bit, code != SGPR_VCC_LO);
    encoder_set_bits(encoder, form->bits, field_code(encoder->features, form, code) >> form->shift);
    return true;
}

bool encoder_set_operand(struct encoder *encoder, size_t member, unsigned code)
{
    const struct amdgpu_operand_form *form = &amdgpu_operand_forms[form_of(encoder)->first_operand];
    for (unsigned i = 0; i < form_of(encoder)->operand_count; i++, form++)
        if (form->member == member && form->origin == FROM_FIELD && !set_field(encoder, form, code))
            return false;
    return true;
}

static void set_pieces(struct encoder *encoder, const struct amdgpu_modifier_form *form, uint32_t value)
{
    for (unsigned i = 0; i < form->piece_count; i++) {
        encoder_set_bits(encoder, form->pieces[i], value);
        value >>= form->pieces[i].width;
    }
}

void encoder_set_modifier(struct encoder *encoder, size_t member, uint32_t value)
{
    const struct amdgpu_modifier_form *form = &amdgpu_modifier_forms[form_of(encoder)->first_modifier];
    for (unsigned i = 0; i < form_of(encoder)->modifier_count; i++, form++)
        if (form->member_size && form->member == member)
            set_pieces(encoder, form, value);
}

bool encoder_reaches_lds(const struct encoder *encoder)
{
    const struct amdgpu_modifier_form *form = &amdgpu_modifier_forms[form_of(encoder)->first_modifier];
    for (unsigned i = 0; i < form_of(encoder)->modifier_count; i++, form++)
        if (form->member_size && form->member == MEMBER(memory.lds))
            return amdgpu_modifier_value(encoder->words, form);
    return form_of(encoder)->flags & ROW_TO_LDS;
}

static enum amdgpu_operand_class class_of_code(unsigned code)
{
    if (code >= CODE_VGPR)
        return code >= CODE_AGPR ? CLASS_AGPR : CLASS_VGPR;
    return code == CODE_LITERAL                          ? CLASS_LITERAL
           : code < SGPR_FILE_SIZE || code == SOURCE_SCC ? CLASS_SCALAR
                                                         : CLASS_INLINE;
}

bool encoder_set_operands(struct encoder *encoder, const unsigned codes[MAX_PRINTED_OPERANDS], struct fuzz_draw *draw)
{
    const struct amdgpu_operand_form *form = &amdgpu_operand_forms[form_of(encoder)->first_operand];
    for (unsigned i = 0; i < form_of(encoder)->operand_count; i++, form++) {
        if (form->hidden)
            continue;
        unsigned code = *codes++;
        if (!(form->classes & class_of_code(code)) || (form->origin == FROM_VCC && code != SGPR_VCC_LO))
            return false;
        if (form->origin == FROM_FIELD && !set_field(encoder, form, code))
            return false;
        if (code == CODE_LITERAL)
            *following_words(encoder) = fuzz_value(draw, FUZZ_F32);
        set_optional_bit(encoder, form->high_for_high_bit, true);
    }
    return true;
}

bool encoder_takes_vgpr(const struct encoder *encoder, size_t member)
{
    const struct amdgpu_operand_form *form = &amdgpu_operand_forms[form_of(encoder)->first_operand];
    for (unsigned i = 0; i < form_of(encoder)->operand_count; i++, form++)
        if (form->member == member && form->origin == FROM_FIELD && !form->hidden)
            return form->classes & CLASS_VGPR;
    return false;
}

void encoder_draw_modifier(struct encoder *encoder, struct fuzz_draw *draw)
{
    const struct amdgpu_form *form = form_of(encoder);
    const struct amdgpu_operand_form *operand =
        &amdgpu_operand_forms[form->first_operand + fuzz_below(draw, form->operand_count)];
    if (operand->neg_bit)
        encoder_set_bits(encoder, (struct amdgpu_bits){fuzz_one_in(draw, 2) ? operand->neg_bit : operand->abs_bit, 1},
                         1);
    else
        encoder_set_modifier(encoder, fuzz_one_in(draw, 2) ? MEMBER(clamp) : MEMBER(omod), 1);
}

void encoder_negate(struct encoder *encoder, unsigned operand)
{
    const struct amdgpu_operand_form *form = &amdgpu_operand_forms[form_of(encoder)->first_operand + operand];
    set_optional_bit(encoder, form->neg_bit, true);
    set_optional_bit(encoder, form->neg_high_bit, true);
}

static unsigned draw_vgpr(struct operand_draw *state, const struct amdgpu_operand_form *form)
{
    unsigned number = state->rules->first_vgpr;
    if (state->is_spread) {
        /* Only MFMA has operands of 32 registers, and its factors have at most 8. */
        unsigned least = state->rules->features->matrix_core == NO_MATRIX_CORE ? 16 : 8;
        number += state->spread_vgprs;
        state->spread_vgprs += form->count > least ? form->count : least;
    } else {
        number += fuzz_below(state->draw, RANDOM_VGPRS);
    }
    if (form->count > 1 && state->rules->features->aligned_vgprs)
        number &= ~1u;
    if ((form->classes & CLASS_HALF) && !form->high_bit)
        number =
            number % VGPR_HIGH_HALF + VGPR_HIGH_HALF * fuzz_below(state->draw, state->draw->omits_modifiers ? 1 : 2);
    return (form->acc_bit && fuzz_one_in(state->draw, 3) ? CODE_AGPR : CODE_VGPR) + number;
}

static unsigned draw_sgpr(struct operand_draw *state, const struct amdgpu_operand_form *form)
{
    static const uint8_t named[] = {SGPR_VCC_LO,  SGPR_VCC_LO, SGPR_VCC_LO,        SGPR_EXEC_LO, SGPR_NULL,
                                    SGPR_M0,      SGPR_VCC_HI, SOURCE_SHARED_BASE, SOURCE_SCC,   SGPR_TTMP0,
                                    SGPR_EXEC_HI, SOURCE_VCCZ, SOURCE_EXECZ};
    enum { PORTABLE_NAMED = 5 };
    const struct amdgpu_features *features = state->rules->features;
    const unsigned count = form->type == VALUE_MASK && features->wave64 ? 2 : form->count;
    state->scalar_reads += form->member >= MEMBER(src) && form->type != VALUE_MASK;
    if (form->member == MEMBER(sdst) && fuzz_one_in(state->draw, 4)) /* compilers discard most carries */
        return has_null_register(features) ? SGPR_NULL : SGPR_VCC_LO;
    if (count <= 2 && fuzz_one_in(state->draw, 4)) {
        unsigned code = named[fuzz_below(state->draw, state->rules->is_portable ? PORTABLE_NAMED : sizeof named)];
        bool fits = code < SGPR_FILE_SIZE ? code % count == 0 : form->member >= MEMBER(src) && form->bits.width > 7;
        bool is_vector = format_of(state->encoder)->encoding >= ENCODING_SMEM;
        if (fits && (code != SGPR_NULL || has_null_register(features)) &&
            !(state->rules->is_portable && is_vector && code == SGPR_EXEC_LO))
            return code;
    }
    unsigned number = state->rules->first_sgpr + fuzz_below(state->draw, RANDOM_SGPRS);
    return number & -(count > 2 ? 4u : count);
}

static unsigned draw_inline(struct fuzz_draw *draw)
{
    switch (fuzz_below(draw, 4)) {
    case 0: return CODE_INLINE_HALF + fuzz_below(draw, CODE_INLINE_INVERSE_2PI - CODE_INLINE_HALF + 1);
    case 1: return fuzz_one_in(draw, 3) ? CODE_INLINE_MINUS_ONE : CODE_INLINE_ZERO + fuzz_below(draw, 3);
    default: return CODE_INLINE_ZERO + fuzz_below(draw, CODE_INLINE_MINUS_16 - CODE_INLINE_ZERO + 1);
    }
}

static unsigned draw_literal(struct operand_draw *state, const struct amdgpu_operand_form *form)
{
    uint32_t *literal = following_words(state->encoder);
    uint64_t value = fuzz_value(state->draw, kind_of_type(form->type));
    bool may_be_long =
        state->rules->features->literals_64_bit && format_of(state->encoder)->size == 4 && form->count == 2;
    bool is_long = may_be_long && (form->origin == FROM_LITERAL || fuzz_one_in(state->draw, 2));
    state->scalar_reads++;
    literal[0] = form->type == VALUE_F64 && !is_long ? value >> 32 : value;
    if (may_be_long)
        literal[1] = value >> 32;
    return is_long ? CODE_LITERAL64 : CODE_LITERAL;
}

static unsigned draw_source(struct operand_draw *state, const struct amdgpu_operand_form *form)
{
    unsigned classes = form->classes | (takes_vector_registers(form) ? CLASS_VGPR : 0);
    bool is_src0 = form->member == MEMBER(src[0]), is_portable = state->rules->is_portable;
    if (state->has_dpp || form->count > 2 || format_of(state->encoder)->encoding == ENCODING_VOPD3)
        classes &= ~CLASS_LITERAL;
    /* A packed pair from scalar registers is defined for some op_sel only. */
    if (is_portable && form->type == VALUE_PK_F32)
        classes &= CLASS_VGPR;
    /* One scalar source is within every opcode's limit. */
    if (is_portable && state->scalar_reads > 0)
        classes &= classes & CLASS_VGPR ? CLASS_VGPR | CLASS_INLINE : ~CLASS_LITERAL;
    if ((classes & CLASS_VGPR) && ((state->has_dpp && (is_src0 || is_portable)) || !fuzz_one_in(state->draw, 3)))
        return draw_vgpr(state, form);
    unsigned choice = fuzz_below(state->draw, classes & CLASS_VGPR ? 4 : 7);
    if (choice == 0 && (classes & CLASS_LITERAL))
        return draw_literal(state, form);
    if (choice <= 1 && (classes & CLASS_INLINE))
        return draw_inline(state->draw);
    return classes & CLASS_SCALAR ? draw_sgpr(state, form) : draw_vgpr(state, form);
}

static void draw_optional_bit(struct operand_draw *state, unsigned bit, unsigned odds)
{
    if (bit && fuzz_one_in(state->draw, odds))
        set_optional_bit(state->encoder, bit, true);
}

static uint32_t draw_dpp16_control(const struct encoder *encoder, struct fuzz_draw *draw)
{
    static const uint16_t shifts[] = {DPP_ROW_SHL, DPP_ROW_SHR, DPP_ROW_ROR};
    static const uint16_t wave_wide[] = {DPP_WAVE_SHL, DPP_WAVE_ROL,    DPP_WAVE_SHR,
                                         DPP_WAVE_ROR, DPP_ROW_BCAST15, DPP_ROW_BCAST31};
    const struct amdgpu_features *features = encoder->features;
    unsigned amount = fuzz_below(draw, 16), choice = fuzz_below(draw, 8);
    if (form_of(encoder)->flags & ROW_DPP64)
        return DPP_ROW_SHARE + amount;
    if (features->dpp_wave_patterns && (choice == 2 || choice == 3 || (choice == 1 && !features->dpp_row_newbcast)))
        return DRAW_FROM(draw, wave_wide);
    switch (choice) {
    case 0: return DPP_ROW_MIRROR + amount % 2;
    case 1: return DPP_ROW_SHARE + amount;
    case 2: return DPP_ROW_XMASK + amount;
    case 3:
    case 4: return DPP_QUAD_PERM + fuzz_below(draw, DPP_ROW_SHL);
    default: return shifts[fuzz_below(draw, ARRAY_LEN(shifts))] + (amount ? amount : 1);
    }
}

/* Moves src0's register into the DPP dword, and gives the code that takes its place. */
static unsigned draw_dpp(struct operand_draw *state, unsigned vgpr_code)
{
    enum { FETCH_INACTIVE = 1 << 18, BOUND_CONTROL = 1 << 19, MASKS_SHIFT = 24 };
    uint32_t *word = following_words(state->encoder), bits = fuzz_bits(state->draw);
    const bool is_gcn = state->encoder->features->dpp_wave_patterns;
    if (!is_gcn && fuzz_one_in(state->draw, 3)) {
        *word = bits << 8 | (uint8_t)vgpr_code;
        return bits >> 31 ? CODE_DPP8 : CODE_DPP8_FETCH_INACTIVE;
    }
    uint32_t masks = fuzz_one_in(state->draw, 2) ? UINT8_MAX : bits >> MASKS_SHIFT;
    *word = masks << MASKS_SHIFT | (bits & (is_gcn ? BOUND_CONTROL : BOUND_CONTROL | FETCH_INACTIVE)) |
            draw_dpp16_control(state->encoder, state->draw) << 8 | (uint8_t)vgpr_code;
    return CODE_DPP16;
}

void encoder_draw_dpp(struct encoder *encoder, unsigned src0_code, struct fuzz_draw *draw)
{
    if ((form_of(encoder)->flags & ROW_DPP) && src0_code >= CODE_VGPR)
        encoder_set_operand(encoder, MEMBER(src[0]),
                            draw_dpp(&(struct operand_draw){encoder, .draw = draw}, src0_code));
}

/* A short format's signs lie after it, where only DPP16 has room for them. */
static bool has_room_for(const struct operand_draw *state, unsigned bit)
{
    return bit < 8u * format_of(state->encoder)->size ||
           amdgpu_bits_of(state->encoder->words, (struct amdgpu_bits){0, 9}) == CODE_DPP16;
}

static void draw_operand(struct operand_draw *state, const struct amdgpu_operand_form *form, bool is_plain)
{
    if (form->origin == FROM_LITERAL)
        draw_literal(state, form);
    if (form->origin != FROM_FIELD || form->hidden)
        return;
    unsigned code = draw_source(state, form);
    if (state->has_dpp && form->member == MEMBER(src[0]))
        code = draw_dpp(state, code);
    set_field(state->encoder, form, code);
    if (is_plain)
        return;
    if (has_room_for(state, form->neg_bit))
        draw_optional_bit(state, form->neg_bit, 3);
    if (has_room_for(state, form->abs_bit))
        draw_optional_bit(state, form->abs_bit, 3);
    if (format_of(state->encoder)->is_sdwa)
        draw_optional_bit(state, form->sext_bit, 2);
    if (form->classes & CLASS_HALF)
        draw_optional_bit(state, form->high_bit, 2);
}

static uint32_t draw_number(struct operand_draw *state, const struct amdgpu_modifier_form *form, uint32_t bits)
{
    enum { PROBE_KINDS = 8 };
    enum amdgpu_encoding encoding = format_of(state->encoder)->encoding;
    if (form->member == MEMBER(immediate))
        return encoding == ENCODING_SMEM ? bits % PROBE_KINDS : fuzz_value(state->draw, FUZZ_I16);
    if (state->draw->omits_modifiers && encoding < ENCODING_DS && encoding != ENCODING_SMEM &&
        form->member != MEMBER(truth_table))
        return 0;
    /* Most of MFMA's broadcasts are for blocks that an opcode lacks. */
    bool is_broadcast = form->member == MEMBER(matrix.cbsz) || form->member == MEMBER(matrix.abid);
    if (form->member_size && (is_broadcast || form->member == MEMBER(matrix.blgp)))
        return state->rules->is_portable || fuzz_one_in(state->draw, 2) ? 0 : bits % (is_broadcast ? 5 : 8);
    /* An offset into a buffer may not be negative. */
    bool may_be_buffer = encoding == ENCODING_BUFFER || (encoding == ENCODING_SMEM && state->rules->is_portable);
    return form->is_signed && may_be_buffer ? bits & low_bits(form->pieces[0].width - 1) : bits;
}

static uint32_t draw_modifier(struct operand_draw *state, const struct amdgpu_modifier_form *form, bool is_plain)
{
    enum { MATRIX_FORMATS = 5, SCALE_FORMATS = 3 };
    uint32_t bits = fuzz_bits(state->draw);
    /* MFMA's are hidden behind cbsz and blgp, so their style does not tell. */
    if (form->member == MEMBER(matrix.a_format) || form->member == MEMBER(matrix.b_format))
        return bits % MATRIX_FORMATS;
    switch (form->style) {
    case STYLE_FLAG:
    case STYLE_OMOD: return !is_plain && fuzz_one_in(state->draw, 3) ? bits | (form->style == STYLE_FLAG) : 0;
    case STYLE_LIST:
        if (!is_plain && fuzz_one_in(state->draw, 2))
            return bits;
        return strcmp(form->name, "op_sel_hi") == 0 ? UINT32_MAX : 0;
    case STYLE_SCALE_FORMAT: return is_plain ? 0 : bits % SCALE_FORMATS;
    case STYLE_SDWA_SELECT: return bits % (SDWA_DWORD + 3) < SDWA_DWORD ? bits % (SDWA_DWORD + 3) : SDWA_DWORD;
    case STYLE_SDWA_UNUSED: return bits % (SDWA_PRESERVE + 1);
    case STYLE_CACHE_BITS:
    case STYLE_SCC:
    case STYLE_SC0:
    case STYLE_ATOMIC: return bits & CACHE_RETURNS;
    case STYLE_LOAD:
    case STYLE_STORE: return 0;
    default: return draw_number(state, form, bits);
    }
}

void encoder_draw_fields(struct encoder *encoder, const struct operand_rules *rules, struct fuzz_draw *draw)
{
    const struct amdgpu_form *form = form_of(encoder);
    const struct amdgpu_operand_form *operands = &amdgpu_operand_forms[form->first_operand];
    struct operand_draw state = {encoder, rules, draw};
    /* The fastest handlers are for instructions with no modifier at all. */
    bool is_plain = fuzz_one_in(draw, 2) || draw->omits_modifiers;
    state.has_dpp = (form->flags & ROW_DPP) && fuzz_one_in(draw, 6) && !draw->omits_dpp;
    /* Hardware does not let the operands of a matrix operation or a long conversion overlap. */
    for (unsigned i = 0; i < form->operand_count; i++) {
        state.is_spread |= operands[i].count > 2 && takes_vector_registers(&operands[i]);
        /* Before gfx10 there is one scalar source at most, which a lane mask or a fixed constant takes. */
        state.scalar_reads += !has_null_register(rules->features) && operands[i].member >= MEMBER(src) &&
                              (operands[i].type == VALUE_MASK || operands[i].origin == FROM_LITERAL);
    }
    state.is_spread &= rules->is_portable || !fuzz_one_in(draw, 3);

    const struct amdgpu_modifier_form *modifiers = &amdgpu_modifier_forms[form->first_modifier];
    for (unsigned i = 0; i < form->modifier_count; i++)
        set_pieces(encoder, &modifiers[i], draw_modifier(&state, &modifiers[i], is_plain));
    for (unsigned i = 0; i < form->operand_count; i++)
        draw_operand(&state, &operands[i], is_plain);
    if (state.is_spread && form->source_count > 2 && fuzz_one_in(draw, 3) && operands[0].count == operands[3].count &&
        !operands[3].hidden && operands[3].member == MEMBER(src[2]) && operands[3].origin == FROM_FIELD)
        encoder_set_bits(encoder, operands[3].bits, CODE_VGPR + amdgpu_bits_of(encoder->words, operands[0].bits));
}
