/* Drawing legal packets. */
#pragma once

#include "emu/tools/fuzz/hexagon/repertoire.h"

/* The choices that hold for all of a case's code. */
struct composer {
    const struct repertoire *repertoire;
    struct fuzz_draw *draw;
    unsigned favourite; /* most registers are among the four from this one, so that they overlap */
    bool is_in_loop;
};

/* Adds an instruction with drawn operands, and whatever it needs beside it. False leaves the packet as it was. Branch
 * targets are left for the caller to set. */
bool hexagon_add_to_packet(const struct composer *composer, struct hex_packet *packet, enum hex_opcode opcode);

/* Replaces the packet by what its encoding decodes to, if that is legal, has its slots in order, and has one meaning.
 */
bool hexagon_settle_packet(struct hex_packet *packet, const struct target *target);
