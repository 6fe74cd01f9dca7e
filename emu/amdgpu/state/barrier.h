/* Barriers. A wave signals one and later waits for it; the two need not be adjacent. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* The numbers that instructions give barriers. Named ones count from 1. */
enum { BARRIER_ID_WORKGROUP = -1, BARRIER_ID_CLUSTER = -3 };

/* Each of the waves signals its own workgroup's barrier. */
void gang_signal_workgroups(struct gang *gang, slot_set slots);
/* Those of the waves whose barrier has not completed stop until it does. */
void gang_wait(struct gang *gang, slot_set slots, enum barrier_kind kind);
/* Ends the waves, so that no barrier waits for them. */
void gang_end_waves(struct gang *gang, slot_set slots);

/* As s_get_barrier_state gives it. */
uint32_t barrier_state(const struct barrier *barrier);

wave_step step_barrier, step_barrier_signal, step_barrier_wait;
wave_step step_barrier_init, step_barrier_join, step_barrier_leave, step_barrier_state;
