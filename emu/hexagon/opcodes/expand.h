/* From a decoded packet to operations. This is the one statement of what an instruction reads, writes and does: the
 * reference runs it, and the translator, the checks and the traces go by it. */
#pragma once

#include "emu/hexagon/opcodes/op.h"
#include "emu/ir/passes.h"

enum { MAX_PACKET_OPS = 24, MAX_PACKET_CONSTANTS = 48 };

/* No packet takes so many temporaries as to reach the last, which is left to back ends. */
enum { SPARE_SCALAR = SCALAR_INDEX(scalar_temporaries[SCALAR_TEMPORARIES - 1]) };

/* A bundle as emu/ir/passes.h has it. */
struct bundle {
    struct ir_op ops[MAX_PACKET_OPS];
    unsigned count;
    struct ir_temporaries temporaries;
    uint32_t effects;        /* of all its operations */
    bool uses_control_views; /* control registers that are more than storage */
};

/* The operations point into `packet`. Adds to the thread's constants, which must have room. On failure, fills in
 * `t->fault`. */
bool hexagon_expand(struct thread *t, const struct hex_packet *packet, struct bundle *bundle);

static inline struct ir_value bundle_temporary(struct bundle *bundle, enum ir_file file)
{
    return (struct ir_value){bundle->temporaries.next[file]++, 1, file};
}

static inline const struct hex_instruction *op_instruction(const struct ir_op *op) { return op->instruction; }
