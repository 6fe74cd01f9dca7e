/* Builds the code of a block case packet by packet. It knows which registers point into the case's memory, and sets
 * up those that a drawn packet needs, so that an access faults only if the state makes it. */
#pragma once

#include "emu/tools/fuzz/hexagon/packets.h"
#include "emu/tools/fuzz/hexagon/values.h"

/* No drawn instruction writes r8 to r15. */
enum block_register {
    BLOCK_ROOT = 8, /* two addresses from the state, from which every pointer is derived */
    BLOCK_INDEX = 10,
    BLOCK_SCRATCH,
    BLOCK_CHECKSUM,
    BLOCK_CURSOR, /* one for each of two nested loops */
    BLOCK_COUNTER = 15,
};

enum {
    BLOCK_RESERVED = 0xff << BLOCK_ROOT,
    BLOCK_ROOTS = 3 << BLOCK_ROOT,
    BLOCK_FARTHEST = 3 * VREG_BYTES, /* of a pointer from its root */
};

struct block_builder {
    /* Its `pointers` are aligned for any scalar, and its `reserved` are not to be written. */
    struct packetizer packetizer;
    uint16_t distances[GENERAL_REGISTERS]; /* bounds on how far the pointers are from their roots */
    struct hex_span last_result;
    struct sources sources;
    struct fuzz_case *test;
    bool fills_packets; /* as far as it can, so that a superblock has the most operations */
    bool has_failed;    /* the code is too long, or a target too far */
};

void hexagon_start_block(struct block_builder *b, const struct opcode_pool *pool, struct fuzz_draw *draw,
                         struct fuzz_case *test);
static inline uint32_t hexagon_next_address(const struct block_builder *b) { return CASE_CODE + b->test->code_size; }
static inline uint32_t hexagon_draw_index(struct fuzz_draw *draw) { return fuzz_below(draw, 4) * WIDEST_ACCESS; }

/* These two append what they are given, and nothing else. */
void hexagon_append_packet(struct block_builder *b, struct hex_packet *packet);
#define APPEND(b, opcode, ...) hexagon_append_instruction(b, HEX_##opcode, (uint32_t[HEX_MAX_OPERANDS]){__VA_ARGS__})
void hexagon_append_instruction(struct block_builder *b, enum hex_opcode opcode,
                                const uint32_t operands[HEX_MAX_OPERANDS]);

/* Appends a drawn packet after what it needs. Any branch in it is unresolved. False if it is empty, writes what is
 * reserved, or returns through a frame. */
bool hexagon_append_drawn(struct block_builder *b, struct hex_packet *packet);
/* Makes `number` a pointer, by a copy of another or a sum. */
void hexagon_derive_pointer(struct block_builder *b, unsigned number);

/* Gives the next address, and forgets what does not hold on every path to it. */
uint32_t hexagon_place_label(struct block_builder *b);
/* Resolves the branches between two addresses. */
void hexagon_resolve_branches(struct block_builder *b, uint32_t start, uint32_t end, uint32_t target);
