/* The reference interpreter. */
#pragma once

#include "emu/hexagon/opcodes/step.h"

/* Decodes and runs the packet at `t->pc`, or the built-in routine there. After a fault nothing has changed. */
void hexagon_step(struct thread *t);

/* Runs one micro-op by itself. False if it faults. */
bool hexagon_call_handler(struct thread *t, const struct uop *u);

/* The load or store that `u` describes, wherever its bytes lie. Leaves the base register alone. */
bool hexagon_load_scalar(struct thread *t, const struct uop *u);
bool hexagon_load_vector(struct thread *t, const struct uop *u);
bool hexagon_store_vector(struct thread *t, const struct uop *u);

static inline uint32_t access_address(struct thread *t, const struct uop *u)
{
    uint32_t address = *word_at(t, u->in[IN_BASE]) + (*word_at(t, u->in[IN_INDEX]) << u->shift);
    return is_vector_element(u->element) && u->element != ELEMENT_UNALIGNED ? address & -t->machine.vector_bytes
                                                                            : address;
}

/* A step's operands as a micro-op. */
static inline struct uop uop_of_step(struct thread *t, const struct step *step)
{
    struct uop u = {.run = step->run, .element = step->element, .negated = step->negated};
    memcpy(u.out, step->out, sizeof u.out);
    memcpy(u.in, step->in, sizeof u.in);
    if ((step->kind == STEP_LOAD || step->kind == STEP_STORE) && step->in[IN_SHIFT] != NO_CELL)
        u.shift = *word_at(t, step->in[IN_SHIFT]);
    return u;
}
