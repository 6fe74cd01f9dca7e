/* What the Hexagon interpreters do for a trace, a profile and watches.
 *
 * The fast interpreter leaves to the reference only the packets that are traced and, under watches, those that store.
 * A profile adds a micro-op to each run of packets without an exit. */
#pragma once

#include "emu/hexagon/opcodes/lower.h"
#include "emu/runtime/guest.h"

/* Sets `t->inspector` until the detach. Nothing below is called without one. */
bool hexagon_inspector_attach(struct thread *t, const struct run *run, hexwave_error *error);
/* False if memory ran out. */
bool hexagon_inspector_detach(struct thread *t);

/* Has `step` run the packet or routine at `t->pc`. */
void hexagon_inspect_step(struct thread *t, void (*step)(struct thread *t));
/* Before memory is written, which is then read once the step is done. */
void hexagon_inspect_store(struct thread *t, uint32_t address, uint32_t size, const uint8_t *host);

bool hexagon_inspector_must_see(const struct thread *t, const struct hex_packet *packet, const struct lowered *lowered);
/* NULL without a profile. */
struct block_counters *hexagon_inspector_counters(const struct thread *t);
