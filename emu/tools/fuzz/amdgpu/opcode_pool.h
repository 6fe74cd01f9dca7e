/* A target's opcodes, sorted by how they may stand in a case. */
#pragma once

#include "emu/tools/fuzz/draw.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/target.h"

enum opcode_class {
    OPCODE_ABSENT,
    OPCODE_PLAIN,  /* registers in and out: it may stand beside any other */
    OPCODE_MATRIX, /* the same, but slow */
    OPCODE_MEMORY,
    OPCODE_BRANCH,   /* to an offset in its immediate */
    OPCODE_JUMP,     /* to an address in its source */
    OPCODE_FORK,     /* forks and joins, which keep a stack in the first SGPRs */
    OPCODE_RELATIVE, /* M0 moves its registers */
    OPCODE_INDEXING, /* lets M0 move the registers of the instructions that follow */
    OPCODE_BARRIER,
    OPCODE_CONTROL, /* waits, hints, messages and hardware registers */
};

enum opcode_class amdgpu_opcode_class(const struct target *target, uint32_t opcode);

enum { MAX_OPCODE_ROWS = 6, MAX_NAMED_KINDS = 3 };

struct pooled_opcode {
    uint16_t rows[MAX_OPCODE_ROWS];
    uint8_t row_count, plain_row_count; /* the plain ones come first: they are neither SDWA nor transfers to LDS */
    uint8_t class;
    uint8_t named_kinds[MAX_NAMED_KINDS], named_kind_count; /* the types in its mnemonic, last first */
};

struct number_list {
    uint16_t numbers[AMDGPU_OPCODE_COUNT];
    uint32_t count;
};

struct opcode_pool {
    struct pooled_opcode opcodes[AMDGPU_OPCODE_COUNT]; /* by mnemonic */
    uint16_t mnemonics[AMDGPU_OPCODE_COUNT];           /* what this family calls each opcode */
    struct number_list plain, matrix, cross_lane, loads_and_stores;
    struct number_list common;          /* the plain ones that compilers emit most */
    struct number_list half_rows[2][2]; /* of VOPD and VOPD3, for X and for Y */
};

/* Start from {0}. */
void opcode_pool_fill(struct opcode_pool *pool, const struct target *target, unsigned wave_size);

static inline const struct pooled_opcode *opcode_pool_find(const struct opcode_pool *pool, uint32_t opcode)
{
    return &pool->opcodes[pool->mnemonics[opcode]];
}
static inline bool opcode_pool_has(const struct opcode_pool *pool, uint32_t opcode)
{
    return opcode_pool_find(pool, opcode)->class != OPCODE_ABSENT;
}

static inline void number_list_add(struct number_list *list, unsigned number) { list->numbers[list->count++] = number; }
static inline unsigned number_list_draw(const struct number_list *list, struct fuzz_draw *draw)
{
    return list->numbers[fuzz_below(draw, list->count)];
}
