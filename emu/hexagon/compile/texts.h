/* The rows' expressions as C text, generated from opcodes/rows. A `$`, a letter and a digit stand for an input: as a
 * word, a doubleword, or a vector's lane, pair, qfloat, register or address.
 * HVX rows may also name `t`, `part`, `length`, `version` and `is_extended`. */
#pragma once

#include "emu/hexagon/opcodes/op.h"

/* By operation. NULL for one whose handler is written by hand. */
extern const char *const hexagon_formula_texts[OP_HVX];

/* The first two give one part of each result at a time. */
enum row_result { ROW_GIVES_LANES, ROW_GIVES_QFLOATS, ROW_GIVES_WHOLE, ROW_GIVES_SCALAR };

struct row_text {
    const char *expression; /* NULL if the row has no kernel */
    uint8_t gives;          /* enum row_result */
    bool uses_qfloats;      /* and so may be too long to inline */
    uint8_t outputs[2];     /* for the value's `lo` and `hi` */
};

extern const struct row_text hvx_row_texts[HEX_OPCODE_COUNT];
