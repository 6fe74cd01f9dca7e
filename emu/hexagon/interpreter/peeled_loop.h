/* A loop whose first and last trips have code of their own, so that the trips between need not keep every register as
 * the guest has it:
 *
 *                    .------------------------v
 *     enter  first  turn  steady  repeat     last  join  plain  end
 *       |                 ^---------'               '-----------^
 *       '------------------------------------------------^
 *
 * Each of the first three asks whether the coming trip will go round again. A hardware loop's count says so. Where a
 * jump closes the loop, a forecast runs a copy of the few scalar operations that decide it. */
#pragma once

#include "emu/hexagon/interpreter/handlers.h"

enum { MOST_FORECAST_OPS = 8 };

struct loop {
    unsigned length; /* the operations before its end */
    struct ir_op forecast[MOST_FORECAST_OPS];
    unsigned forecast_length;
    struct ir_op test; /* what entering, turning and repeating have in common */
};

/* False if no loop starts at `t->pc`, if anything in it could tell the trips apart, if its last trip cannot be
 * foreseen, or if there is no room to peel it. */
bool hexagon_find_peelable_loop(const struct thread *t, const struct ir_block *block, struct loop *loop);

/* The first trip finds every register as the guest has it, and the last leaves them so. */
enum trip { STEADY_TRIP = 0, FIRST_TRIP = 1, LAST_TRIP = 2, ONLY_TRIP = FIRST_TRIP | LAST_TRIP };

typedef void trip_writer(const void *context, enum trip trip, struct ir_block *out);

/* Appends all that comes before the plain body. */
void hexagon_peel_loop(const struct loop *loop, trip_writer *write, const void *context, struct ir_block *out);

struct loop_labels {
    struct uop *enter, *turn, *join;
};

/* Call this for each micro-op of a superblock in turn, once it is resolved. */
void hexagon_link_peeled_loop(struct loop_labels *labels, const struct thread *t, const struct ir_op *op,
                              struct uop *u);

uop_handler hexagon_enter_peeled_loop, hexagon_turn_peeled_loop, hexagon_repeat_peeled_loop, hexagon_join_peeled_loop;
