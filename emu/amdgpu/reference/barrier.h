/* The barrier instructions. */
#pragma once

#include "emu/amdgpu/state/barrier.h"

reference_handler execute_barrier, execute_barrier_signal, execute_barrier_wait;
reference_handler execute_barrier_init, execute_barrier_join, execute_barrier_leave, execute_barrier_state;

/* As s_get_barrier_state gives it. */
uint32_t barrier_state(const struct barrier *barrier);
