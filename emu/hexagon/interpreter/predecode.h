/* Building traces. */
#pragma once

#include "emu/hexagon/opcodes/uop.h"

/* Adds the trace that starts at `t->pc` to the cache, which it may have to clear first. Whatever cannot be predecoded,
 * a packet that would fault included, is left to the reference. */
struct uop *hexagon_predecode(struct thread *t);
