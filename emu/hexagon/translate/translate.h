/* From guest code to IR that runs in order, for any back end. */
#pragma once

#include "emu/hexagon/opcodes/expand.h"

enum { MAX_SUPERBLOCK_PACKETS = 128, MAX_SUPERBLOCK_OPS = 1024 };

struct translated_packet {
    struct hex_packet packet;
    unsigned executed; /* the instructions of its superblock that come before it */
};

/* Packets that may run one after another, with one entry and an exit at each jump that is not followed. An exit's
 * immediate is the number of instructions that have run by then. The last operation always exits. */
struct superblock {
    struct ir_block block; /* the caller's, with room for MAX_SUPERBLOCK_OPS */
    /* The caller's too, and may be NULL. It ends the superblock before any packet but the first. */
    bool (*stops_at)(struct thread *t, uint32_t address);
    uint32_t end;     /* in writable memory, its code lies between its start and here */
    uint32_t effects; /* of its packets, with the one that it may leave to the reference */
    bool uses_hvx;
    struct translated_packet packets[MAX_SUPERBLOCK_PACKETS];
};

/* Whether the thread's constants have room for a superblock of this many operations, and for one packet more. */
bool hexagon_constants_suffice(const struct thread *t, unsigned op_count);

/* Starts at `t->pc`. Whatever cannot be translated, a packet that would fault at its fetch included, becomes OP_STEP.
 */
void hexagon_translate(struct thread *t, struct superblock *superblock);

/* Takes out copies, and sums that only feed addresses. `has_hidden_bits` is false if they will all be zero. */
void hexagon_optimise(struct thread *t, struct ir_block *block, bool has_hidden_bits);

/* The packet of an operation that is part of an instruction. */
static inline const struct translated_packet *superblock_packet_of(const struct superblock *superblock,
                                                                   const struct ir_op *op)
{
    ptrdiff_t bytes = (const char *)op->instruction - (const char *)superblock->packets;
    return &superblock->packets[(size_t)bytes / sizeof *superblock->packets];
}
