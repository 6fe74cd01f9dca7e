/* The encoding tables, as generated from formats.toml, encodings.txt and names.txt. Bits are numbered through the whole
 * instruction; no piece of a field crosses a dword. */
#pragma once

#include "isa/amdgpu/instruction.h"

#include <stddef.h>

struct amdgpu_bits {
    uint8_t low, width;
};

static inline uint32_t amdgpu_bits_of(const uint32_t *words, struct amdgpu_bits bits)
{
    return words[bits.low / 32] >> bits.low % 32 & ((1u << bits.width) - 1);
}

/* Bit 0 is never a modifier, so that it can stand for none. */
static inline bool amdgpu_optional_bit(const uint32_t *words, unsigned bit)
{
    return (bit != 0) & words[bit / 32] >> bit % 32;
}

/* The codes of a source field that are neither scalar registers nor special sources. */
enum {
    CODE_INLINE_ZERO = 128,
    CODE_INLINE_64 = 192,
    CODE_INLINE_MINUS_ONE = 193,
    CODE_INLINE_MINUS_16 = 208,
    CODE_DPP8 = 233,
    CODE_DPP8_FETCH_INACTIVE = 234,
    CODE_INLINE_HALF = 240,
    CODE_INLINE_INVERSE_2PI = 248,
    CODE_DPP16 = 250,
    CODE_LITERAL64 = 254,
    CODE_LITERAL = 255,
    CODE_VGPR = 256,
};

enum { VGPR_FIELD_COUNT = 256, VGPR_HIGH_HALF = 128, CACHE_RETURNS = 1 };

enum amdgpu_operand_origin {
    FROM_FIELD,
    FROM_VCC,
    FROM_EXEC,
    FROM_NULL,
    FROM_ZERO,
    FROM_LITERAL,
    FROM_SIGNED, /* SOPK's immediate */
    FROM_UNSIGNED,
};

enum amdgpu_operand_class {
    CLASS_VGPR = 1,
    CLASS_HALF = 2, /* with CLASS_VGPR */
    CLASS_SCALAR = 4,
    CLASS_INLINE = 8,
    CLASS_LITERAL = 16,
    CLASS_AGPR = 32,
};

struct amdgpu_operand_form {
    uint16_t member; /* its offset in amdgpu_operation */
    uint8_t origin;  /* amdgpu_operand_origin */
    struct amdgpu_bits bits;
    uint8_t shift;   /* of the field's value */
    uint8_t classes; /* amdgpu_operand_class */
    /* amdgpu_value_type. The second is how an inline constant is read, which corrections.txt may set apart. */
    uint8_t type, inline_type;
    uint8_t count, msb_field;
    /* Optional bits. A half with no `high_bit` is chosen by the top bit of its register number. */
    uint8_t neg_bit, abs_bit, high_bit, high_for_high_bit, neg_high_bit;
    uint8_t sext_bit, scalar_bit, acc_bit, explicit_bit; /* see formats.toml */
    uint8_t off_code;                                    /* optional too */
    bool splat;                                          /* an inline constant fills both halves */
    bool hidden;
};

static inline struct amdgpu_operand *amdgpu_operand_at(const struct amdgpu_operation *operation,
                                                       const struct amdgpu_operand_form *form)
{
    return (struct amdgpu_operand *)((const char *)operation + form->member);
}

enum amdgpu_style {
    STYLE_FLAG,
    STYLE_DECIMAL,
    STYLE_OPTIONAL, /* decimal, left out when zero */
    STYLE_HEX,
    STYLE_CONSTANT, /* decimal if it could be an inline constant */
    STYLE_TRUTH_TABLE,
    STYLE_LIST,
    STYLE_OMOD,
    STYLE_MATRIX_FORMAT,
    STYLE_SCALE_ROW,
    STYLE_SCALE_FORMAT,
    STYLE_CACHE_BITS,
    STYLE_SCC,
    STYLE_SC0,
    STYLE_LOAD,
    STYLE_STORE,
    STYLE_ATOMIC,
    STYLE_BUFFER_FORMAT,
    STYLE_SPLIT_FORMAT,
    STYLE_DATA_FORMAT,
    STYLE_NUMBER_FORMAT,
    STYLE_DIMENSION,
    STYLE_SWIZZLE,
    STYLE_HWREG,
    STYLE_MESSAGE,
    STYLE_DEPCTR,
    STYLE_DELAY,
    STYLE_WAITCNT,
    STYLE_VERSION,
    STYLE_GPR_INDEX,
    STYLE_SDWA_SELECT,
    STYLE_SDWA_UNUSED,
    STYLE_HIDDEN,
};

enum { MAX_FIELD_PIECES = 4, MODIFIER_FOLLOWS = 0xff };

struct amdgpu_modifier_form {
    char name[20];
    /* Least significant first. A list has a piece for each entry, of no width if the entry is always zero. */
    struct amdgpu_bits pieces[MAX_FIELD_PIECES];
    uint8_t piece_count;
    bool is_signed;
    uint8_t style;       /* amdgpu_style */
    uint8_t position;    /* among the printed operands, or MODIFIER_FOLLOWS */
    uint8_t member_size; /* 0 if no member of amdgpu_operation receives it */
    uint16_t member;
    bool is_added; /* by corrections.txt: LLVM 22 lacks it */
};

static inline uint32_t amdgpu_modifier_value(const uint32_t *words, const struct amdgpu_modifier_form *form)
{
    uint32_t value = 0;
    unsigned width = 0;
    for (unsigned i = 0; i < form->piece_count; i++) {
        value |= amdgpu_bits_of(words, form->pieces[i]) << width;
        width += form->pieces[i].width;
    }
    return form->is_signed && width && value >> (width - 1) ? value - (1u << width) : value;
}

enum amdgpu_row_flag {
    ROW_E32 = 1,
    ROW_E64 = 2,
    ROW_DPP = 4,
    ROW_ATOMIC = 8,
    ROW_COORDINATES = 16,
    ROW_LEVEL = 32,
    ROW_GRAPHICS = 64,
    ROW_DPP_SRC1 = 128,
    ROW_SDWA = 256,
    ROW_DPP64 = 512,
    ROW_EXEC = 1024,
    ROW_TO_LDS = 2048,
    ROW_NEVER_RETURNS = 4096,
};

enum { MAX_FORMAT_WORDS = 4 };

/* What many rows have in common: all but the opcode. */
struct amdgpu_form {
    uint32_t preset[MAX_FORMAT_WORDS];  /* the bits outside its fields, as LLVM encodes them */
    uint32_t checked[MAX_FORMAT_WORDS]; /* those of them that must be so */
    uint16_t first_operand, first_modifier;
    uint8_t operand_count, modifier_count, source_count;
    uint16_t flags; /* amdgpu_row_flag */
};

/* Rows are in the order of their opcodes. */
struct amdgpu_row {
    uint16_t opcode, meaning, number, form;
    uint8_t format;
    amdgpu_family_set families;
};

struct amdgpu_format {
    uint32_t mask, match; /* of the first dword */
    struct amdgpu_bits opcode, opcode_top;
    struct amdgpu_bits address_words; /* how many more dwords list an image's address registers */
    uint8_t encoding, size;
    uint8_t address_enable_bit; /* optional */
    bool is_second_half;        /* of VOPD; it follows the first half's format */
    bool is_sdwa;
    /* Where amdgpu_row_index lists its opcodes, by family and `wave64`. */
    uint16_t first_index[AMDGPU_FAMILY_COUNT][2];
};

enum { FORMAT_PREFIX_BITS = 9, NO_ROW = 0xffff };

extern const struct amdgpu_format amdgpu_formats[];
extern const struct amdgpu_row amdgpu_rows[];
extern const size_t amdgpu_format_count, amdgpu_row_count;
extern const struct amdgpu_form amdgpu_forms[];
extern const struct amdgpu_operand_form amdgpu_operand_forms[];
extern const struct amdgpu_modifier_form amdgpu_modifier_forms[];
extern const uint16_t amdgpu_row_index[];
/* The first format that an instruction with these top bits may have. */
extern const uint8_t amdgpu_first_format[AMDGPU_FAMILY_COUNT][1 << FORMAT_PREFIX_BITS];

struct amdgpu_named_value {
    amdgpu_family_set families;
    uint8_t style, value;
    char name[58];
};

extern const struct amdgpu_named_value amdgpu_named_values[];
extern const size_t amdgpu_named_value_count;
