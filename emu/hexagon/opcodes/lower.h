/* From a decoded packet to the steps that both interpreters run. */
#pragma once

#include "emu/hexagon/opcodes/step.h"
#include "isa/hexagon/packet.h"

enum { MAX_STEPS = 24, MAX_PACKET_CONSTANTS = 48 };

/* Steps that can fault, and those that write the same cell, take effect in this order. */
struct lowered {
    struct step steps[MAX_STEPS];
    unsigned count;
    unsigned scalar_temporaries, vector_temporaries; /* how many are taken */
    bool uses_control_views;                         /* control registers that are more than a cell */
};

/* Adds to the thread's constants, which must have room. On failure, fills in `t->fault`. */
bool hexagon_lower(struct thread *t, const struct hex_packet *packet, struct lowered *lowered);

/* Those of the `waiting` steps, a bit for each, that need wait for none of the others. Old values are not considered.
 */
uint32_t steps_ready(const struct lowered *lowered, uint32_t waiting);

/* A step with no operands yet. */
struct step step_of_kind(enum step_kind kind);
cell take_temporary(struct lowered *lowered, bool is_vector);

/* With room to spare for the reference, which must be able to lower a packet at any time. */
static inline bool constants_have_room(const struct thread *t)
{
    return t->constant_count + 2 * MAX_PACKET_CONSTANTS <= MAX_CONSTANTS;
}
cell constant_cell(struct thread *t, uint32_t value);
