/* Checking Hexagon code as it runs. The interpreters call the hooks only where `t->check` is set. */
#pragma once

#include "emu/hexagon/opcodes/step.h"
#include "emu/runtime/guest.h"
#include "isa/hexagon/packet.h"

/* The registers that hold something at the start, besides SP: a bit for each. */
struct given_registers {
    uint32_t general, vectors;
};

/* hexagon_run for a launch, checked if that asks for it. */
bool hexagon_run_launch(struct thread *t, struct run *run, struct given_registers given, hexwave_error *error);

/* Makes `u`, which lies in the code cache, look at the state before a step. */
void check_prepare_look(struct thread *t, struct uop *u, const struct hex_packet *packet, const struct step *step);
/* Goes after the steps of a packet that writes SP. */
uop_handler check_look_at_stack;

/* For the reference, whose steps work on other cells than they name. `u` has those, or is NULL if the step is skipped.
 */
void check_reference_step(struct thread *t, const struct hex_packet *packet, const struct step *step, cell condition,
                          const struct uop *u);
void check_commit(struct thread *t, cell home, cell held_in);

/* The load `u` has found only its first `owned` bytes in a buffer. */
void check_load_past_end(struct thread *t, const struct uop *u, uint32_t owned);

/* Hears of each access through hexagon_access that is allowed. */
void check_hear_access(struct thread *t, uint32_t address, uint32_t size, enum access access);
