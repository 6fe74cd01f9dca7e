/* A launch's trace, profile and watches.
 *
 * Only the packets that are traced and, under watches, those that store are left to the reference. A profile adds a
 * probe to each basic block. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/runtime/guest.h"

/* The name of the built-in routine at `t->pc`, or NULL where that is the guest's own code. */
typedef const char *routine_namer(const struct thread *t);

/* Attaches to the thread until hexagon_inspection_finish. */
struct thread_inspection *hexagon_inspection_start(struct thread *t, const struct run *run, routine_namer *routine_at,
                                                   hexwave_error *error);
/* False if memory ran out. */
bool hexagon_inspection_finish(struct thread_inspection *state);
