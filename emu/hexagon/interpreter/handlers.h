/* The handlers that only the fast interpreter has. */
#pragma once

#include "emu/hexagon/interpreter/frequent_names.h"
#include "emu/hexagon/interpreter/register_caching.h"
#include "emu/hexagon/opcodes/step.h"

/* Generated from superinstructions.txt. A fused handler runs its own micro-op and the next; NULL where there is none. */
extern uop_handler *const hexagon_alone[FREQUENT_COUNT];
extern uop_handler *const hexagon_fused[FREQUENT_COUNT][FREQUENT_COUNT];

/* Takes an exit whose cost has been charged, by returning. */
uop_handler hexagon_return_at_exit;
/* The end of loop 0 while a software pipeline fills, or of either loop when its start has changed. */
uop_handler hexagon_end_loop0_slowly, hexagon_end_loop1_slowly;
/* A scalar access has such an offset taken from its window's base, so that it need not add it each time. */
static inline bool has_constant_offset(const struct uop *u) { return u->in[IN_INDEX] >= CELL_OF(constants); }
/* Puts the window of a scalar load around its address and gives `u`, or else carries the load out and gives the next
 * micro-op. NULL on a fault. */
struct uop *hexagon_move_window(struct thread *t, struct uop *u);
/* For an access outside its window: faults, or moves the window and runs the micro-op again. */
uop_handler hexagon_retry_load, hexagon_retry_store;
/* Does a vector access that lies outside its window and may span regions, and moves the window. False on a fault. */
bool hexagon_access_vector_slowly(struct thread *t, struct uop *u, enum access access);

/* Leaves the trace, and runs the packet at `exit.address` by the reference. */
uop_handler hexagon_step_by_reference;
uop_handler hexagon_count_run, hexagon_observe_packet, hexagon_clear_hidden_bits;

/* A vector host's accesses for one vector length. */
struct vector_moves {
    const struct form *load[ELEMENT_COUNT][2], *store[ELEMENT_COUNT][2]; /* the second also increments the base */
    uop_handler *copy, *copy_with_hidden_bits;
    uop_handler *const *relays; /* by enum frequent: the same micro-op but passing on what is held, or NULL */
};

const struct vector_moves *hexagon_vector_moves(const struct machine *machine);
