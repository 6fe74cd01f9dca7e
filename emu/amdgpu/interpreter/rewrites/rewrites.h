/* The interpreter's own rewrites of a block. Each makes fewer or cheaper micro-ops of the same operations. */
#pragma once

#include "emu/amdgpu/interpreter/host_interpreter.h"
#include "emu/amdgpu/translate/translate.h"

enum {
    IR_PROBE = IR_FIRST_BACK_END_OPCODE, /* `immediate` points at a struct probe */
    IR_FOLDED_LOAD, /* an access that may leave its outputs unwritten, since their readers have TYPE_FOLDED */

    /* A group is one of these and the members that follow it. Each keeps its operands, and all make one micro-op. */
    IR_FMA_CHAIN, /* f32 multiply-adds into one accumulator */
    IR_FMA_TILE,  /* chains of equal length, column by column */
    IR_ROW_LOADS, /* 16-byte loads with one guard */
    IR_MEMBER,
};

/* A factor that the latest folded load of its register may have left in memory. */
enum { TYPE_FOLDED = FIRST_FREE_TYPE_BIT };

enum { MAX_TERMS = 256, TILE_ROWS = 4, MAX_TILE_COLUMNS = 2 };

static inline unsigned group_size(const struct ir_op *first)
{
    unsigned size = 1;
    while (first[size].opcode == IR_MEMBER)
        size++;
    return size;
}

/* Whether a chain can take it: at most its factors are negated, and the host's arithmetic suits its mode. */
bool is_chainable(const struct ir_op *op);

static inline bool is_flushing(const struct ir_op *term) { return immediate_of(term).fields.flushes; }
static inline bool is_subtracted(const struct ir_op *term) { return __builtin_parity(immediate_of(term).fields.neg); }

static inline bool has_folded_factor(const struct ir_op *term)
{
    return (term->in[0].type | term->in[1].type) & TYPE_FOLDED;
}

/* In a tile, a row's chains share one factor of each term and a column's the other. A scalar factor is a row's. */
static inline struct ir_value tile_factor(const struct ir_op *term, bool of_row)
{
    return term->in[(term->in[1].file != IR_VECTOR) == of_row];
}

struct rewriter {
    struct ir_block *block;
    const struct constant_pool *constants;
    const struct host_interpreter *host;
    const struct gang *gang; /* for the code that follows the block */
    uint32_t last_mode;
};

/* Runs these in turn, with optimise_block after the first. */
void rewrite_block(const struct rewriter *rewriter);

typedef void rewrite(const struct rewriter *rewriter);
rewrite fold_modifiers, reduce_strength, rename_accumulators, fold_loads, chain_fmas, tile_chains, group_row_loads;
