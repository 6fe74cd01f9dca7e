/* The fast interpreter. */
#pragma once

#include "emu/hexagon/state/thread.h"

/* Runs predecoded traces from `t->pc` until the budget is spent, or something needs the caller. */
void hexagon_run_chain(struct thread *t);
