/* The tables generated from opcodes/rows/scalar. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* How a row names a value. */
enum term_kind {
    TERM_NONE,
    TERM_OPERAND,        /* `value` is its index, as for the next two */
    TERM_VECTORS,        /* an immediate that counts vectors, in bytes */
    TERM_CIRCULAR_START, /* the CS register that goes with an M operand */
    TERM_REGISTER,
    TERM_LITERAL,
    TERM_TEMPORARY,
    TERM_PC,
    TERM_NEXT_PC,
    TERM_GP, /* zero where the instruction is extended */
};

enum { ROW_TEMPORARIES = 2 };

struct term {
    uint8_t kind; /* enum term_kind */
    bool is_new, is_high;
    uint32_t value;
};

/* An operation, with indexes into hexagon_terms for its values. */
struct op_template {
    uint16_t opcode, effects;
    bool negated;
    uint8_t out[UOP_OUTPUTS], in[UOP_INPUTS], mask, immediate;
};

struct scalar_row {
    uint16_t first; /* in hexagon_op_templates */
    uint8_t count;
    bool exists;
};

extern const struct term hexagon_terms[];
extern const struct op_template hexagon_op_templates[];
extern const struct scalar_row hexagon_scalar_rows[HEX_OPCODE_COUNT];
extern uop_handler *const hexagon_formula_handlers[]; /* by operation */
