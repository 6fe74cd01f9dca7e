/* How an opcode forms its address, read from its syntax, so that a case can be made to hit its memory. */
#pragma once

#include "isa/hexagon/packet.h"

enum address_mode {
    ADDRESS_NONE,
    ADDRESS_ABSOLUTE,
    ADDRESS_BASED,    /* base + offset + (index << shift), any increment coming afterwards */
    ADDRESS_SCALED,   /* (index << shift) + offset */
    ADDRESS_GLOBAL,   /* gp + offset, or absolute if extended */
    ADDRESS_REVERSED, /* base, with its low half's bits reversed */
    ADDRESS_CIRCULAR,
    ADDRESS_REGION, /* scatter and gather: the offsets in `index`, from base, up to the modifier's value */
    ADDRESS_COPY,   /* from index to base, with the length in the modifier */
};

/* Each member but `mode` is an operand's index or HEX_NO_OPERAND. */
struct addressing {
    uint8_t mode; /* enum address_mode */
    int8_t base, index, shift, offset, increment, modifier;
};

struct addressing hexagon_addressing(enum hex_opcode opcode);

/* The base of an ADDRESS_BASED instruction, also where it has no field. */
unsigned hexagon_base_register(const struct hex_instruction *instruction, const struct addressing *addressing);
/* The register that an indirect branch goes by. */
unsigned hexagon_target_register(const struct hex_instruction *branch);
/* Of a scatter or gather, whose offsets are words otherwise. */
bool hexagon_has_halfword_offsets(const struct hex_opcode_info *info, int index);
