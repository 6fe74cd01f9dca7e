/* The barrier instructions. */
#pragma once

#include "emu/amdgpu/state/barrier.h"

wave_step step_barrier, step_barrier_signal, step_barrier_wait;
wave_step step_barrier_init, step_barrier_join, step_barrier_leave, step_barrier_state;

/* As s_get_barrier_state gives it. */
uint32_t barrier_state(const struct barrier *barrier);
