#include "isa/amdgpu/modifiers.h"

#include "isa/amdgpu/constants.h"
#include "isa/amdgpu/waitcnt.h"

#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum { USUAL_BUFFER_FORMAT = 1 };

struct counter {
    const char *name;
    struct amdgpu_bits bits;
};

static unsigned piece_of(uint32_t value, unsigned low, unsigned width)
{
    return amdgpu_bits_of(&value, (struct amdgpu_bits){low, width});
}

static const char *value_name(enum amdgpu_style style, unsigned value, const struct amdgpu_features *features)
{
    for (size_t i = 0; i < amdgpu_named_value_count; i++) {
        const struct amdgpu_named_value *named = &amdgpu_named_values[i];
        if (named->style == style && named->value == value && is_in_families(features, named->families))
            return named->name;
    }
    return NULL;
}

static void print_name_or_number(struct text *text, const char *name, unsigned value)
{
    if (name)
        text_add(text, "%s", name);
    else
        text_add(text, "%u", value);
}

static void print_choice(struct text *text, const char *const *names, size_t count, unsigned value)
{
    print_name_or_number(text, value < count ? names[value] : NULL, value);
}

static void print_hwreg(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    unsigned number = piece_of(value, 0, 6), offset = piece_of(value, 6, 5), width = piece_of(value, 11, 5) + 1;
    text_add(text, "hwreg(");
    print_name_or_number(text, value_name(STYLE_HWREG, number, features), number);
    if (offset != 0 || width != 32)
        text_add(text, ", %u, %u", offset, width);
    text_add(text, ")");
}

static void print_message(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    const bool has_parts = features->message_operations;
    const unsigned number = piece_of(value, 0, has_parts ? 4 : 8), operation = has_parts ? piece_of(value, 4, 3) : 0;
    const unsigned stream = has_parts ? piece_of(value, 8, 2) : 0;
    /* The name of a message that has streams ends in that of the first. */
    const char *name = value_name(STYLE_MESSAGE, number | operation << 4, features);
    if (name && stream == 0)
        text_add(text, "sendmsg(%s)", name);
    else if (name && strstr(name, ", 0"))
        text_add(text, "sendmsg(%.*s%u)", (int)strlen(name) - 1, name, stream);
    else if (value == (number | operation << 4 | stream << 8))
        text_add(text, "sendmsg(%u, %u, %u)", number, operation, stream);
    else
        text_add(text, "%u", value);
}

static void print_version(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    static const char *const flags[] = {"W64", "W32", "MDP"};
    enum { FIRST_FLAG = 13 };
    if (piece_of(value, 8, FIRST_FLAG - 8)) {
        text_add(text, "0x%x", value);
        return;
    }
    int remaining = __builtin_popcount(value >> FIRST_FLAG);
    text_add(text, "%.*s", remaining ? remaining - 1 : 0, "((");
    print_name_or_number(text, value_name(STYLE_VERSION, (uint8_t)value, features), (uint8_t)value);
    for (unsigned i = 0; i < COUNT(flags); i++)
        if (piece_of(value, FIRST_FLAG + i, 1))
            text_add(text, "|UC_VERSION_%s_BIT%s", flags[i], --remaining ? ")" : "");
}

struct count {
    const char *name;
    unsigned value, most;
};

/* A counter at its maximum waits for nothing, and is left out unless all are. */
static void print_counts(struct text *text, const struct count *counts, size_t length)
{
    bool all_idle = true;
    for (size_t i = 0; i < length; i++)
        all_idle &= counts[i].value == counts[i].most;
    const char *separator = "";
    for (size_t i = 0; i < length; i++) {
        if (all_idle || counts[i].value != counts[i].most) {
            text_add(text, "%s%s(%u)", separator, counts[i].name, counts[i].value);
            separator = " ";
        }
    }
}

static void print_waitcnt(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    const struct amdgpu_waitcnt given = amdgpu_read_waitcnt(features, value);
    const struct amdgpu_waitcnt most = amdgpu_read_waitcnt(features, UINT32_MAX);
    const struct count counts[] = {
        {"vmcnt", given.vm, most.vm}, {"expcnt", given.export, most.export}, {"lgkmcnt", given.lgkm, most.lgkm}};
    print_counts(text, counts, COUNT(counts));
}

static void print_depctr(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    static const struct counter counters[] = {
        {"depctr_hold_cnt", {7, 1}}, {"depctr_sa_sdst", {0, 1}}, {"depctr_va_vdst", {12, 4}},
        {"depctr_va_sdst", {9, 3}},  {"depctr_va_ssrc", {8, 1}}, {"depctr_va_vcc", {1, 1}},
        {"depctr_vm_vsrc", {2, 3}},
    };
    struct count counts[COUNT(counters)];
    for (size_t i = 0; i < COUNT(counters); i++)
        counts[i] = (struct count){counters[i].name, amdgpu_bits_of(&value, counters[i].bits),
                                   (1u << counters[i].bits.width) - 1};
    const unsigned first = features->depctr_lacks_hold_count;
    if (piece_of(value, 5, 2 + first))
        text_add(text, "0x%x", value);
    else
        print_counts(text, counts + first, COUNT(counts) - first);
}

static void print_delay(struct text *text, uint32_t value)
{
    static const char *const causes[] = {
        "NO_DEP",        "VALU_DEP_1",    "VALU_DEP_2",        "VALU_DEP_3",   "VALU_DEP_4",   "TRANS32_DEP_1",
        "TRANS32_DEP_2", "TRANS32_DEP_3", "FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
    };
    static const char *const skips[] = {"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"};
    static const struct counter parts[] = {{"instid0", {0, 4}}, {"instskip", {4, 3}}, {"instid1", {7, 4}}};
    const char *separator = "";
    for (size_t i = 0; i < COUNT(parts); i++) {
        unsigned part = amdgpu_bits_of(&value, parts[i].bits);
        if (part == 0)
            continue;
        text_add(text, "%s%s(", separator, parts[i].name);
        print_choice(text, i == 1 ? skips : causes, i == 1 ? COUNT(skips) : COUNT(causes), part);
        text_add(text, ")");
        separator = " | ";
    }
    if (!*separator)
        text_add(text, "0");
}

static void print_lane_selects(struct text *text, uint32_t selects, unsigned count, unsigned width)
{
    for (unsigned i = 0; i < count; i++)
        text_add(text, i ? ",%u" : "%u", piece_of(selects, i * width, width));
}

static bool is_power_of_two(unsigned value) { return __builtin_popcount(value) == 1; }

static void print_bitmask_swizzle(struct text *text, uint32_t value)
{
    enum { LANE_BITS = 5, ALL = 31 };
    unsigned keep = piece_of(value, 0, LANE_BITS), set = piece_of(value, LANE_BITS, LANE_BITS);
    unsigned flip = piece_of(value, 2 * LANE_BITS, LANE_BITS), group = ALL - keep + 1;
    if (keep == ALL && set == 0 && is_power_of_two(flip)) {
        text_add(text, "swizzle(SWAP,%u)", flip);
    } else if (keep == ALL && set == 0 && flip > 0 && is_power_of_two(flip + 1)) {
        text_add(text, "swizzle(REVERSE,%u)", flip + 1);
    } else if (group > 1 && is_power_of_two(group) && set < group && flip == 0) {
        text_add(text, "swizzle(BROADCAST,%u,%u)", group, set);
    } else {
        unsigned of_zeros = set ^ flip, of_ones = (keep | set) ^ flip;
        text_add(text, "swizzle(BITMASK_PERM,\"");
        for (int bit = LANE_BITS - 1; bit >= 0; bit--)
            text_add(text, "%c", "0pi1"[2 * piece_of(of_zeros, bit, 1) + piece_of(of_ones, bit, 1)]);
        text_add(text, "\")");
    }
}

static void print_swizzle(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    enum { QUAD = 0x8000, ROTATE = 0xc000, FFT = 0xe000 };
    if (value >= FFT && features->swizzle_fft_rotate) {
        text_add(text, "swizzle(FFT,%u)", piece_of(value, 0, 5));
    } else if (value >= ROTATE && features->swizzle_fft_rotate) {
        text_add(text, "swizzle(ROTATE,%u,%u)", piece_of(value, 10, 1), piece_of(value, 5, 5));
    } else if (value > QUAD + UINT8_MAX) {
        text_add(text, "%u", value);
    } else if (value >= QUAD) {
        text_add(text, "swizzle(QUAD_PERM,");
        print_lane_selects(text, value, 4, 2);
        text_add(text, ")");
    } else {
        print_bitmask_swizzle(text, value);
    }
}

static void print_gpr_index_mode(struct text *text, uint32_t value)
{
    static const char *const operands[] = {"SRC0", "SRC1", "SRC2", "DST"};
    if (value >> COUNT(operands)) {
        text_add(text, "0x%x", value);
        return;
    }
    text_add(text, "gpr_idx(");
    for (unsigned i = 0; i < COUNT(operands); i++)
        if (piece_of(value, i, 1))
            text_add(text, "%s%s", piece_of(value, 0, i) ? "," : "", operands[i]);
    text_add(text, ")");
}

/* A part that has its usual value is left out. */
static void print_split_format(struct text *text, uint32_t value, const struct amdgpu_features *features)
{
    const char *data = value % 16 == USUAL_BUFFER_FORMAT ? "" : value_name(STYLE_DATA_FORMAT, value % 16, features);
    const char *number = value < 16 ? "" : value_name(STYLE_NUMBER_FORMAT, value & ~15u, features);
    text_add(text, "[%s%s%s]", data, *data && *number ? "," : "", number);
}

void amdgpu_print_immediate(const struct amdgpu_instruction *instruction, const struct amdgpu_modifier_form *form,
                            struct text *text)
{
    static const char *const matrix_formats[] = {"MATRIX_FMT_FP8", "MATRIX_FMT_BF8", "MATRIX_FMT_FP6", "MATRIX_FMT_BF6",
                                                 "MATRIX_FMT_FP4"};
    static const char *const scale_formats[] = {"MATRIX_SCALE_FMT_E8", "MATRIX_SCALE_FMT_E5M3",
                                                "MATRIX_SCALE_FMT_E4M3"};
    static const char *const dimensions[] = {"1D",       "2D",       "3D",      "CUBE",
                                             "1D_ARRAY", "2D_ARRAY", "2D_MSAA", "2D_MSAA_ARRAY"};
    static const char *const selects[] = {"BYTE_0", "BYTE_1", "BYTE_2", "BYTE_3", "WORD_0", "WORD_1", "DWORD"};
    static const char *const unused[] = {"UNUSED_PAD", "UNUSED_SEXT", "UNUSED_PRESERVE"};
    uint32_t value = amdgpu_modifier_value(instruction->words, form);
    const char *name = NULL;
    switch (form->style) {
    case STYLE_HEX: text_add(text, (int32_t)value < 0 ? "-0x%x" : "0x%x", (int32_t)value < 0 ? -value : value); break;
    case STYLE_CONSTANT: text_add(text, value <= INLINE_INTEGER_MAX ? "%u" : "0x%x", value); break;
    case STYLE_TRUTH_TABLE: text_add(text, value <= 10 ? "%u" : "0x%x", value); break;
    case STYLE_MATRIX_FORMAT: print_choice(text, matrix_formats, COUNT(matrix_formats), value); break;
    case STYLE_SCALE_ROW: text_add(text, "MATRIX_SCALE_ROW%u", value); break;
    case STYLE_SCALE_FORMAT: print_choice(text, scale_formats, COUNT(scale_formats), value); break;
    case STYLE_BUFFER_FORMAT:
        name = value_name(STYLE_BUFFER_FORMAT, value, instruction->features);
        if (name)
            text_add(text, "[%s]", name);
        else
            text_add(text, "%u", value);
        break;
    case STYLE_SPLIT_FORMAT: print_split_format(text, value, instruction->features); break;
    case STYLE_SDWA_SELECT: print_choice(text, selects, COUNT(selects), value); break;
    case STYLE_SDWA_UNUSED: print_choice(text, unused, COUNT(unused), value); break;
    case STYLE_GPR_INDEX: print_gpr_index_mode(text, value); break;
    case STYLE_DIMENSION: text_add(text, "SQ_RSRC_IMG_%s", dimensions[value]); break;
    case STYLE_SWIZZLE: print_swizzle(text, value, instruction->features); break;
    case STYLE_HWREG: print_hwreg(text, value, instruction->features); break;
    case STYLE_MESSAGE: print_message(text, value, instruction->features); break;
    case STYLE_DEPCTR: print_depctr(text, value, instruction->features); break;
    case STYLE_DELAY: print_delay(text, value); break;
    case STYLE_WAITCNT: print_waitcnt(text, value, instruction->features); break;
    case STYLE_VERSION: print_version(text, value, instruction->features); break;
    default: text_add(text, "%d", (int32_t)value); break;
    }
}

enum { SCOPE_DEVICE = 2, SCOPE_SYSTEM = 3 };

static void print_temporal_hint(struct text *text, enum amdgpu_style style, unsigned hint, unsigned scope)
{
    static const char *const atomics[] = {NULL,         "RETURN",     "NT",         "NT_RETURN",
                                          "CASCADE_RT", "CASCADE_RT", "CASCADE_NT", "CASCADE_NT"};
    static const char *const loads[] = {NULL, "NT", "HT", "LU", "NT_RT", "RT_NT", "NT_HT", NULL};
    static const char *const stores[] = {NULL, "NT", "HT", "WB", "NT_RT", "RT_NT", "NT_HT", "NT_WB"};
    enum { BYPASS = 3, CASCADE = 4 };
    const char *name = (style == STYLE_ATOMIC ? atomics : style == STYLE_LOAD ? loads : stores)[hint];
    if (style != STYLE_ATOMIC && hint == BYPASS && scope == SCOPE_SYSTEM)
        name = "BYPASS";
    if (style == STYLE_ATOMIC && (hint & CASCADE) && scope < SCOPE_DEVICE)
        text_add(text, " th:TH_ATOMIC_0x%x", hint);
    else if (name)
        text_add(text, " th:TH_%s_%s", style == STYLE_ATOMIC ? "ATOMIC" : style == STYLE_LOAD ? "LOAD" : "STORE", name);
    else if (hint)
        text_add(text, " th:0x%x", hint);
}

static void print_cache_policy(struct text *text, enum amdgpu_style style, uint32_t value)
{
    static const char *const scopes[] = {"", " scope:SCOPE_SE", " scope:SCOPE_DEV", " scope:SCOPE_SYS"};
    unsigned scope = piece_of(value, 3, 2);
    print_temporal_hint(text, style, piece_of(value, 0, 3), scope);
    text_add(text, "%s%s", scopes[scope], piece_of(value, 5, 1) ? " nv" : "");
}

/* op_sel_hi is all ones by default, except on v_fma_mix*, whose sources are not packed. */
static void print_list(const struct amdgpu_instruction *instruction, const struct amdgpu_modifier_form *form,
                       struct text *text)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    const struct amdgpu_form *row_form = &amdgpu_forms[amdgpu_rows[operation->row].form];
    bool is_mixed = amdgpu_operand_forms[row_form->first_operand + 1].abs_bit;
    unsigned usual = strcmp(form->name, "op_sel_hi") == 0 && !is_mixed;
    bool is_usual = true;
    for (unsigned i = 0; i < form->piece_count; i++)
        is_usual &= amdgpu_bits_of(instruction->words, form->pieces[i]) == usual;
    if (is_usual)
        return;
    /* A compare's last entry stands for its result, and is left out under DPP. */
    unsigned count = form->piece_count - (operation->dpp.kind && operation->sdst.kind && form->piece_count == 3);
    text_add(text, " %s:[", form->name);
    for (unsigned i = 0; i < count; i++)
        text_add(text, i ? ",%u" : "%u", amdgpu_bits_of(instruction->words, form->pieces[i]));
    text_add(text, "]");
}

static void print_cache_bits(struct text *text, enum amdgpu_style style, uint32_t value)
{
    static const char *const names[][3] = {{"glc", "slc", "dlc"}, {"glc", "slc", "scc"}, {"sc0", "nt", "sc1"}};
    for (unsigned i = 0; i < COUNT(*names); i++)
        if (piece_of(value, i, 1))
            text_add(text, " %s", names[style - STYLE_CACHE_BITS][i]);
}

static bool is_usual_value(enum amdgpu_style style, uint32_t value)
{
    switch (style) {
    case STYLE_DIMENSION:
    case STYLE_SDWA_SELECT:
    case STYLE_SDWA_UNUSED: return false;
    case STYLE_BUFFER_FORMAT:
    case STYLE_SPLIT_FORMAT: return value == USUAL_BUFFER_FORMAT;
    default: return value == 0;
    }
}

void amdgpu_print_modifier(const struct amdgpu_instruction *instruction, const struct amdgpu_modifier_form *form,
                           struct text *text)
{
    static const char *const output_modifiers[] = {"", " mul:2", " mul:4", " div:2"};
    uint32_t value = amdgpu_modifier_value(instruction->words, form);
    switch (form->style) {
    case STYLE_FLAG: text_add(text, "%s%s", value ? " " : "", value ? form->name : ""); break;
    case STYLE_LIST: print_list(instruction, form, text); break;
    case STYLE_OMOD: text_add(text, "%s", output_modifiers[value]); break;
    case STYLE_CACHE_BITS:
    case STYLE_SCC:
    case STYLE_SC0: print_cache_bits(text, form->style, value); break;
    case STYLE_HIDDEN: break;
    case STYLE_LOAD:
    case STYLE_STORE:
    case STYLE_ATOMIC: print_cache_policy(text, form->style, value); break;
    default:
        if (!is_usual_value(form->style, value)) {
            text_add(text, " %s:", form->name);
            amdgpu_print_immediate(instruction, form, text);
        }
        break;
    }
}

static void print_dpp16_control(struct text *text, uint32_t control, const struct amdgpu_features *features)
{
    static const char *const names[] = {"row_shl", "row_shr", "row_ror", NULL, NULL, "row_share", "row_xmask"};
    static const char *const wave_names[] = {"wave_shl", "wave_rol", "wave_shr", "wave_ror"};
    if (control < DPP_ROW_SHL) {
        text_add(text, " quad_perm:[");
        print_lane_selects(text, control, 4, 2);
        text_add(text, "]");
    } else if (control == DPP_ROW_MIRROR || control == DPP_ROW_HALF_MIRROR) {
        text_add(text, control == DPP_ROW_MIRROR ? " row_mirror" : " row_half_mirror");
    } else if (control >= DPP_WAVE_SHL && control <= DPP_WAVE_ROR) {
        text_add(text, " %s:1", wave_names[(control - DPP_WAVE_SHL) / 4]);
    } else if (control == DPP_ROW_BCAST15 || control == DPP_ROW_BCAST31) {
        text_add(text, " row_bcast:%u", control == DPP_ROW_BCAST15 ? 15 : 31);
    } else if (control >= DPP_ROW_SHARE && features->dpp_row_newbcast) {
        text_add(text, " row_newbcast:%u", control % 16);
    } else {
        text_add(text, " %s:%u", names[(control - DPP_ROW_SHL) / 16], control % 16);
    }
}

void amdgpu_print_dpp(const struct amdgpu_features *features, const struct amdgpu_dpp *dpp, struct text *text)
{
    if (dpp->kind == DPP_8) {
        text_add(text, " dpp8:[");
        print_lane_selects(text, dpp->control, 8, 3);
        text_add(text, "]");
    } else {
        print_dpp16_control(text, dpp->control, features);
        text_add(text, " row_mask:0x%x bank_mask:0x%x%s", dpp->row_mask, dpp->bank_mask,
                 dpp->bound_control ? " bound_ctrl:1" : "");
    }
    if (dpp->fetch_inactive)
        text_add(text, " fi:1");
}
