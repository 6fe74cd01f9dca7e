/* The registers that cannot be drawn freely, because they hold addresses, branch targets or loop counts. */
#pragma once

#include "emu/tools/fuzz/hexagon/sequence.h"

struct constraints {
    const struct opcode_pool *pool;
    const struct sequence *sequence;
    const struct hex_instruction *accesses[SEQUENCE_PACKETS * HEX_SLOTS];
    int access_count;
    uint32_t jump_registers;
    bool sets_loop[2];
};

/* False if a register would have to meet two constraints, or the code overwrites it before its use. */
bool hexagon_find_constraints(const struct opcode_pool *pool, const struct sequence *sequence,
                              struct constraints *constraints);

/* Overwrites the constrained registers, and fills the memory if it is used. */
void hexagon_draw_constraints(const struct constraints *constraints, struct fuzz_draw *draw, struct fuzz_case *test);
