/* The opcodes that a generator may use, sorted for the parts that they can play in a packet. */
#pragma once

#include "emu/tools/fuzz/guest.h"
#include "emu/tools/fuzz/hexagon/addressing.h"

enum role {
    ROLE_SCALAR,
    ROLE_SCALAR_MEMORY,
    ROLE_BRANCH,
    ROLE_VECTOR,
    ROLE_VECTOR_MEMORY,
    ROLE_SUBINSTRUCTION,
    /* An opcode also has one of those above. */
    ROLE_PREDICATE_PRODUCER,
    ROLE_SCALAR_PRODUCER,
    ROLE_VECTOR_PRODUCER,
    ROLE_CONDITIONAL, /* but no branch */
    ROLE_QFLOAT,
    ROLE_COUNT
};

struct opcode_pool {
    const struct fuzz_layout *layout;
    enum fuzz_purpose purpose;
    struct addressing addressing[HEX_OPCODE_COUNT];
    uint16_t opcodes[ROLE_COUNT][HEX_OPCODE_COUNT];
    uint16_t counts[ROLE_COUNT];
};

unsigned hexagon_fuzz_weight(const struct target *target, uint32_t opcode, enum fuzz_purpose purpose);

/* The pool arrives zeroed. */
void hexagon_fill_pool(struct opcode_pool *pool, const struct fuzz_layout *layout, enum fuzz_purpose purpose);
enum hex_opcode hexagon_draw_opcode(const struct opcode_pool *pool, enum role role, struct fuzz_draw *draw);
