/* The routines that compiled code calls unasked, carried out by the host for a function of an object. */
#pragma once

#include "emu/hexagon/state/thread.h"

/* Each has a word of the machine's built-in range. These two come first. */
enum { BUILTIN_RETURN, BUILTIN_THREAD_LOOKUP };
enum { BUILTIN_BYTES = 4 };

unsigned hexagon_builtin_count(void);
/* The name of the one at `t->pc`, or NULL where that is the guest's own code. */
const char *hexagon_builtin_at(const struct thread *t);
/* -1 if there is none. */
int hexagon_find_builtin(const char *name);

enum outcome hexagon_call_builtin(struct thread *t, unsigned index, hexwave_error *error);
