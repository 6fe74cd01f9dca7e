/* The interpreter's own rewrites of a superblock's IR, in the order in which they run. Each appends to an empty `out`.
 */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"

/* Together they leave at most this many micro-ops for an operation, with those that register caching adds. */
enum { MAX_EXPANSION = 5 };

/* A bit for each. */
static inline uint64_t vectors_among(const struct ir_value *values, int count)
{
    uint64_t vectors = 0;
    for (int i = 0; i < count; i++)
        if (values[i].file == IR_VECTOR)
            vectors |= UINT64_C(1) << values[i].index;
    return vectors;
}

typedef void block_rewrite(struct thread *t, const struct ir_block *in, struct ir_block *out);

/* Forms chains of qfloat operations, and peels a loop where that makes longer ones. */
block_rewrite hexagon_chain_qfloats;
/* Moves the user of a vector result up to follow it, while that is still cached. */
block_rewrite hexagon_schedule;
/* Adds the OP_CLEAR_HIDDEN that the other handlers leave to it. */
block_rewrite hexagon_place_hidden_bit_clears;
/* Joins a comparison and the jump that it decides. It works in place, and leaves IR_NOTHING. */
void hexagon_fuse_comparisons(struct ir_block *block);
/* Turns masks into selects, skips and conditional jumps. What a skip passes over keeps its mask. */
block_rewrite hexagon_lower_conditions;
