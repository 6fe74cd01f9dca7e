/* The code of a Hexagon case: a few packets, which may form a hardware loop, and whose branches all go forward. */
#pragma once

#include "emu/tools/fuzz/hexagon/opcode_pool.h"

enum { SEQUENCE_PACKETS = FUZZ_SHORT_CODE_BYTES / 16, SEQUENCE_EXITS = 4, MAX_LOOP_COUNT = 4 };

struct sequence {
    struct hex_packet packets[SEQUENCE_PACKETS];
    int count;
    uint32_t end;     /* the address after the last packet */
    bool starts_loop; /* its first packet sets up loop 0, which the state does otherwise */
};

bool hexagon_draw_sequence(const struct opcode_pool *pool, struct fuzz_draw *draw, enum hex_opcode opcode,
                           struct sequence *sequence);

/* Gives the packets up to the first that does not decode or fit. */
void hexagon_decode_sequence(const struct fuzz_case *test, struct sequence *sequence);
void hexagon_encode_sequence(const struct sequence *sequence, struct fuzz_case *test);

/* One of the places just past the code where a branch may leave it. */
uint32_t hexagon_draw_exit(const struct sequence *sequence, struct fuzz_draw *draw);
