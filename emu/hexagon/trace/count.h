/* Counting how often each opcode runs. */
#pragma once

#include "emu/hexagon/state/hooks.h"

struct opcode_counter {
    struct hooks hooks;
    struct thread *t;
    uint64_t *counts;
    struct counted_packet *newest; /* of those in the code cache */
};

/* The counts are complete once the hooks have been detached. */
void hexagon_count_opcodes(struct opcode_counter *counter, struct thread *t, uint64_t *counts);
