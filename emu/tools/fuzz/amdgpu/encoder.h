/* Encoding an instruction field by field, from its row in the tables. */
#pragma once

#include "emu/tools/fuzz/draw.h"
#include "isa/amdgpu/table.h"

#define MEMBER(name) offsetof(struct amdgpu_operation, name)

enum { CODE_AGPR = CODE_VGPR + FIRST_AGPR };

struct encoder {
    const struct amdgpu_features *features;
    uint32_t words[AMDGPU_MAX_INSTRUCTION_SIZE / 4 + 1];
    const struct amdgpu_row *row; /* the one being filled in; a pair has two in turn */
};

/* The registers of one case lie close together, so that they often overlap. */
struct operand_rules {
    const struct amdgpu_features *features;
    unsigned first_vgpr, first_sgpr;
    bool is_portable; /* keeps to what hardware defines, and clear of an emitted program's own registers */
};

/* A random operand starts at one of the first few registers, and even the widest end within the span. */
enum { RANDOM_VGPRS = 6, RANDOM_VGPR_SPAN = 80, RANDOM_SGPRS = 4, RANDOM_SGPR_SPAN = 20 };
enum { MAX_PRINTED_OPERANDS = 5 };

/* Adds the row's fixed bits to the words. */
void encoder_use_row(struct encoder *encoder, const struct amdgpu_row *row);
/* Only its number. */
void encoder_set_opcode(struct encoder *encoder);
/* Draws every operand and modifier of the row, and maybe a literal or DPP. */
void encoder_draw_fields(struct encoder *encoder, const struct operand_rules *rules, struct fuzz_draw *draw);
/* Switches on one of a VOP3 instruction's signs, its clamp or its omod. */
void encoder_draw_modifier(struct encoder *encoder, struct fuzz_draw *draw);
/* Negates an operand, by its place in the order of assembly: both halves of a packed one. */
void encoder_negate(struct encoder *encoder, unsigned operand);
/* Adds DPP, if the row allows it and src0 is this VGPR. No operand may be a literal. */
void encoder_draw_dpp(struct encoder *encoder, unsigned src0_code, struct fuzz_draw *draw);

/* `code` is as in a 9-bit source field of gfx11, or an AGPR's. These do nothing if the row lacks the member. The first
 * is false if the code is SGPR_NULL, and the field has no way to say that or zero. */
bool encoder_set_operand(struct encoder *encoder, size_t member, unsigned code);
void encoder_set_modifier(struct encoder *encoder, size_t member, uint32_t value);
void encoder_set_bits(struct encoder *encoder, struct amdgpu_bits bits, uint32_t value);
/* Whether the row or its `lds` bit makes an access go between memory and LDS. */
bool encoder_reaches_lds(const struct encoder *encoder);

/* Sets all operands, in the order of assembly, with no modifier. False if the row cannot take one of them. */
bool encoder_set_operands(struct encoder *encoder, const unsigned codes[MAX_PRINTED_OPERANDS], struct fuzz_draw *draw);
bool encoder_takes_vgpr(const struct encoder *encoder, size_t member);

static inline bool has_null_register(const struct amdgpu_features *features)
{
    return features->register_codes >= REGISTER_CODES_GFX10;
}
static inline bool takes_vector_registers(const struct amdgpu_operand_form *form)
{
    return form->classes & (CLASS_VGPR | CLASS_AGPR);
}

static inline struct encoder with_immediate(struct encoder encoder, uint32_t immediate)
{
    encoder_set_modifier(&encoder, MEMBER(immediate), immediate);
    return encoder;
}

/* The kind of value that suits an operand of this type. */
enum fuzz_kind kind_of_type(enum amdgpu_value_type type);
