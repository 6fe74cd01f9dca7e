/* The reference interpreter: decode one instruction, run it on one wave. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* Runs the instruction at wave->pc, which has been fetched, and moves the pc on. */
reference_handler wave_execute;

/* Executes the instruction at `pc` on each of the waves, uncounted and unseen by the step's hooks. The interpreter's
 * handlers leave faults and rare cases to this. Of an access that goes by halves, they may leave a single half. */
bool gang_execute_by_reference(struct gang *gang, slot_set slots, uint64_t pc);

/* Gives each runnable wave a turn. False if one fails. */
bool gang_take_reference_turn(struct gang *gang);
/* Fetches the wave's next instruction, and runs it as such a turn does. False if it fails. */
bool wave_step(struct wave *wave);
