/* The reference interpreter. */
#pragma once

#include "emu/hexagon/state/thread.h"

/* Decodes and runs the packet at `t->pc`, or the built-in routine there. After a fault nothing has changed. */
void hexagon_step(struct thread *t);
