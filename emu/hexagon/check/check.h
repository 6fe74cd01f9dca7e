/* Checking Hexagon code as it runs. */
#pragma once

#include "emu/hexagon/state/thread.h"
#include "emu/runtime/guest.h"

/* The registers that hold something at the start, besides SP: a bit for each. */
struct given_registers {
    uint32_t general, vectors;
};

/* Attaches to a thread that is ready to run, until hexagon_check_finish. NULL if there is no memory. */
struct checker *hexagon_check_start(struct thread *t, const struct run *run, struct given_registers given);
/* Adds the findings that wait for the end of the run. */
void hexagon_check_finish(struct checker *check);
