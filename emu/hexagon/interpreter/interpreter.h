/* The interpreter: the back end that runs micro-ops. */
#pragma once

#include "emu/hexagon/state/thread.h"

/* Runs superblocks from `t->pc` until the budget is spent, or something needs the caller. */
void hexagon_run_chain(struct thread *t);
