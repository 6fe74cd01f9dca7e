/* Fetching and decoding packets. */
#pragma once

#include "emu/hexagon/state/thread.h"

/* The packet holds until the next fetch. If it cannot be fetched or issued, fills in `t->fault` and gives NULL. */
const struct hex_packet *hexagon_fetch(struct thread *t, uint32_t address);
