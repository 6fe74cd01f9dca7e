/* Ordering a packet's steps so that each can write its registers at once. */
#pragma once

#include "emu/hexagon/opcodes/lower.h"

enum { MAX_SCHEDULED_STEPS = 2 * MAX_STEPS };

struct schedule {
    struct step steps[MAX_SCHEDULED_STEPS];
    unsigned count;
};

/* Whatever reads an old value goes before what overwrites it; where no order allows that, the value is first copied to
 * a temporary. `lowered` is used up. False if the steps wait for each other. */
bool hexagon_schedule(struct lowered *lowered, struct schedule *schedule);
