/* Decoded instructions to IR operations, a basic block at a time. It knows nothing of what will run them. */
#pragma once

#include "emu/amdgpu/opcodes/waits.h"
#include "emu/amdgpu/translate/operations.h"
#include "emu/ir/liveness.h"

/* The caller sets the first group of members, `mode` and `stored_mode` alike, and the hint. The rest start as zero. */
struct translator {
    struct ir_block block;
    struct constant_pool *constants;
    enum ordering free_ordering; /* the strongest that the back end keeps with no fence */

    uint32_t mode;        /* constant changes of MODE are followed here */
    uint32_t stored_mode; /* and reach the register only before something reads it */
    bool owes_fence;
    bool has_private_buffer; /* a hint: scratch is there, and lies behind a buffer descriptor */

    /* For the instruction in hand. */
    uint64_t pc;
    const struct amdgpu_instruction *instruction;
    struct ir_temporaries temporaries;
    bool has_failed; /* what it has emitted will be dropped, and the reference will run it */
};

/* The block must have room for this many before each instruction. That covers its end too. */
enum { MAX_OPS_PER_INSTRUCTION = 64 };

/* `instruction` must last as long as the operations that are added. */
void translate_instruction(struct translator *translator, uint64_t pc, const struct amdgpu_instruction *instruction,
                           bool by_reference);
/* Appends an operation that may look at every register, and at memory. */
struct ir_op *translate_observer(struct translator *translator, unsigned opcode);
/* Gives the block an exit to `pc`, unless it has one. */
void translate_block_end(struct translator *translator, uint64_t pc);

static inline bool has_exit(const struct ir_block *block)
{
    return block->count && block->ops[block->count - 1].effects & IR_EXITS;
}

/* The passes that serve any back end: copy propagation, dead code, and the sharing of address guards. `gang` gives the
 * code that follows the block. */
void optimise_block(struct ir_block *block, const struct gang *gang, uint32_t last_mode);
/* False if it is not known what follows, or what that reads. */
bool summarise_instruction(const struct gang *gang, struct ir_place place, const struct amdgpu_instruction *instruction,
                           struct ir_summary *summary);
/* ir_prove_dead, for the end of a block. */
void prove_dead_after(struct ir_dead_registers *dead, const struct ir_block *block, const struct gang *gang,
                      uint32_t last_mode);
