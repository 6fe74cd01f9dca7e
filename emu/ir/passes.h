/* The passes over a block. None changes what a program can observe, but a register that nothing will read may be left
 * with another value. */
#pragma once

#include "emu/ir/registers.h"

/* A bundle is operations that all read before any writes, new inputs aside: a Hexagon packet, a VOPD pair, the halves
 * of a packed operation. Those that may fault, that exit, or that write one register take effect in the order listed.
 * Exits come last, and before them what may write any register. Memory is not protected: list loads before stores. */
enum { IR_MAX_BUNDLE = 32 };

/* Those of the `waiting` operations, a bit for each, that need wait for none of the others. Old values are not
 * considered. */
uint32_t ir_bundle_ready(const struct ir_op *bundle, uint32_t waiting);

/* The next free registers of each file, by enum ir_file. */
struct ir_temporaries {
    uint16_t next[IR_FILE_COUNT], end[IR_FILE_COUNT];
};

/* Appends the bundle's operations in an order in which they can run one by one, with a copy of each old value that is
 * still wanted when it is overwritten. It changes `bundle`. False, with the block as it was, if new inputs form a
 * circle or the temporaries or the block run out. */
bool ir_sequence_bundle(struct ir_block *block, struct ir_op *bundle, unsigned count,
                        struct ir_temporaries *temporaries);

/* Has each input that accepts it read the source of a copy in the copy's place, and folds sums into the immediates of
 * operations with IR_OFFSETS_INPUT. Returns how many inputs it changed. */
unsigned ir_propagate_copies(struct ir_block *block);

/* What nothing reads after a block's last operation, wherever that leads. At an earlier exit every register is live. */
struct ir_dead_registers {
    struct ir_registers wholly;
    /* In the lanes that `mask` has set where the block ends. */
    struct ir_registers under_mask;
    struct ir_value mask;
};

/* Drops the operations that have no effect but on outputs that nothing reads, and sets the others' unused_outputs. */
void ir_remove_dead_code(struct ir_block *block, const struct ir_dead_registers *afterwards);
/* Takes out the operations that are IR_NOTHING. */
void ir_compact(struct ir_block *block);

/* Whether two operations must stay in their order. */
bool ir_depends(const struct ir_op *later, const struct ir_op *earlier);
