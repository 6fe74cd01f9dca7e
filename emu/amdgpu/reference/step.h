/* The reference interpreter: decode one instruction, run it on one wave. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* Runs the instruction at wave->pc, which has been fetched, and moves the pc on. */
wave_step wave_execute;

/* Gives each runnable wave a turn. False if one fails. */
bool gang_take_reference_turn(struct gang *gang);
/* Fetches the wave's next instruction, and runs it as such a turn does. False if it fails. */
bool wave_take_step(struct wave *wave);
