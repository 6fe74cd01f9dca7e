/* The registers that cannot be drawn freely, because they hold addresses, branch targets or loop counts. */
#pragma once

#include "emu/tools/fuzz/hexagon/sequence.h"

struct pins {
    const struct repertoire *repertoire;
    const struct sequence *sequence;
    const struct hex_instruction *accesses[SEQUENCE_PACKETS * HEX_SLOTS];
    int access_count;
    uint32_t jump_registers;
    bool sets_loop[2];
};

/* False if a register would have to serve two ends, or the code overwrites it before its use. */
bool hexagon_find_pins(const struct repertoire *repertoire, const struct sequence *sequence, struct pins *pins);

/* Overwrites the pinned registers, and fills the memory if it is used. */
void hexagon_draw_pins(const struct pins *pins, struct fuzz_draw *draw, struct fuzz_case *test);
