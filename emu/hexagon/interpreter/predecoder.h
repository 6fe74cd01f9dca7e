/* From a superblock's IR to micro-ops. */
#pragma once

#include "emu/hexagon/interpreter/own_constants.h"
#include "emu/hexagon/interpreter/qfloat_chains.h"
#include "emu/hexagon/interpreter/rewrites.h"
#include "emu/hexagon/translate/translate.h"

enum {
    MAX_SUPERBLOCK_UOPS = MAX_EXPANSION * MAX_SUPERBLOCK_OPS,
    ROOM_FOR_SUPERBLOCK = 2 + MAX_SUPERBLOCK_UOPS + ROOM_FOR_OWN_CONSTANTS, /* in the code cache, in micro-ops */
};

/* What predecoding works in. It is too large for the stack. */
struct predecoder {
    struct superblock superblock;
    struct ir_op ops[2][MAX_SUPERBLOCK_UOPS]; /* each rewrite goes from one to the other */
    struct chain_plan chains;
    const struct variant *variants[MAX_SUPERBLOCK_UOPS];
};

/* Adds the superblock that starts at `t->pc` to the code cache, which it may have to flush first. */
struct cached_block *hexagon_predecode(struct thread *t);
