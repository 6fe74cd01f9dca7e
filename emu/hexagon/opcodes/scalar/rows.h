/* The tables generated from the rows in bindings/. */
#pragma once

#include "emu/hexagon/interpreter/frequent_names.h"
#include "emu/hexagon/opcodes/step.h"

enum place_kind {
    PLACE_NONE,
    PLACE_OPERAND,        /* `value` is its index, as for the next two */
    PLACE_VECTORS,        /* an immediate that counts vectors, in bytes */
    PLACE_CIRCULAR_START, /* the CS register that goes with an M operand */
    PLACE_CELL,
    PLACE_LITERAL,
    PLACE_TEMPORARY,
    PLACE_PC,
    PLACE_NEXT_PC,
    PLACE_GP, /* zero where the instruction is extended */
};

enum { ROW_TEMPORARIES = 2 };

struct place {
    uint8_t kind; /* enum place_kind */
    bool is_new, is_high;
    uint32_t value;
};

/* A step, with indexes into hexagon_places for its cells. */
struct step_row {
    uint8_t kind, element, flags;
    bool negated;
    uint16_t handler;
    uint8_t out[UOP_OUTPUTS], in[STEP_INPUTS];
};

struct opcode_row {
    uint16_t first_step;
    uint8_t step_count;
    bool is_bound;
};

struct scalar_handler {
    uop_handler *reference, *fast;
    uint8_t frequent; /* enum frequent */
};

extern const struct place hexagon_places[];
extern const struct step_row hexagon_step_rows[];
extern const struct opcode_row hexagon_opcode_rows[HEX_OPCODE_COUNT];
extern const struct scalar_handler hexagon_scalar_handlers[];
