/* What may be read after a block. Code is translated a block at a time, so this looks ahead along every path, for a
 * bounded distance. */
#pragma once

#include "emu/ir/passes.h"

struct ir_place {
    uint64_t pc;
    uint32_t mode; /* whatever else decides what the code there means */
};

/* What the search needs of one instruction. */
struct ir_summary {
    struct ir_op ops[2]; /* a bundle; only values, masks and effects count */
    unsigned count;
    bool falls_through, jumps; /* neither, if the program ends and its registers with it */
    struct ir_place next, target;
};

/* False if anything may be read from there on, as at an indirect jump. */
typedef bool ir_summariser(const void *context, struct ir_place place, struct ir_summary *summary);

/* `dead` brings the registers in question, and keeps those that are proved dead at `start`. */
void ir_prove_dead(struct ir_dead_registers *dead, struct ir_place start, ir_summariser *summarise,
                   const void *context);
