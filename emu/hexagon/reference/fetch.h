/* Fetching and decoding packets. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "isa/hexagon/encode.h"

/* A packet that was found legal. It is used again only while memory holds the same bytes. */
struct fetched {
    struct hex_packet packet;
    uint8_t bytes[HEX_MAX_PACKET_BYTES];
};

enum { FETCHED_PACKETS = 64 };

/* The packet holds until the next fetch. If it cannot be fetched or issued, fills in `t->fault` and gives NULL. */
const struct hex_packet *hexagon_fetch(struct thread *t, uint32_t address);
