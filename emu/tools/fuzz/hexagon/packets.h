/* Drawing legal packets. */
#pragma once

#include "emu/tools/fuzz/hexagon/opcode_pool.h"
#include "isa/hexagon/registers.h"

/* The choices that hold for all of a case's code. */
struct packetizer {
    const struct opcode_pool *pool;
    struct fuzz_draw *draw;
    unsigned first_hot; /* most registers are among the four from this one, so that they overlap */
    bool is_in_loop;

    /* In a block, accesses go by registers that are known to suit. Elsewhere these are zero. */
    uint32_t pointers;
    unsigned index;
    struct hex_register_set reserved;
};

struct packetizer hexagon_start_packetizer(const struct opcode_pool *pool, struct fuzz_draw *draw);

/* The number of one of the set bits. */
unsigned hexagon_draw_member(struct fuzz_draw *draw, uint32_t members);
/* Aligned for any scalar, and amid the memory. */
uint32_t hexagon_draw_near_address(struct fuzz_draw *draw);
/* Branch targets are left for the caller to set. */
struct hex_instruction hexagon_draw_instruction(const struct packetizer *packetizer, enum hex_opcode opcode);

/* These add an instruction, and whatever it needs beside it. False leaves the packet as it was. */
bool hexagon_add_instruction(const struct packetizer *packetizer, struct hex_packet *packet,
                             struct hex_instruction instruction);
bool hexagon_add_to_packet(const struct packetizer *packetizer, struct hex_packet *packet, enum hex_opcode opcode);

/* False if the packet cannot end them. */
bool hexagon_end_loops(const struct packetizer *packetizer, struct hex_packet *packet, bool loop0, bool loop1);

/* Replaces the packet by what its encoding decodes to, if that is legal, has its slots in order, and has one meaning.
 */
bool hexagon_settle_packet(struct hex_packet *packet, const struct target *target);
