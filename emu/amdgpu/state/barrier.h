/* Barriers. A wave signals one and later waits for it; the two need not be adjacent. */
#pragma once

#include "emu/amdgpu/state/wave.h"

/* The numbers that instructions give barriers. Named ones count from 1. */
enum { BARRIER_ID_WORKGROUP = -1, BARRIER_ID_CLUSTER = -3 };

void gang_signal_each_workgroup(struct gang *gang, slot_set slots);

/* Each of the waves signals its own workgroup's barrier. Waves in lockstep all come at once, and need no counting. */
static inline void gang_signal_workgroups(struct gang *gang, slot_set slots)
{
    if (slots == gang->live && gang->has_whole_workgroups && !gang->signalled)
        gang->completed[BARRIER_WORKGROUP] |= slots;
    else
        gang_signal_each_workgroup(gang, slots);
}

/* Those of the waves whose barrier has not completed stop until it does. */
static inline void gang_wait(struct gang *gang, slot_set slots, enum barrier_kind kind)
{
    gang->waiting[kind] |= slots & ~gang->completed[kind];
    gang->completed[kind] &= ~slots;
}

/* Ends the waves, so that no barrier waits for them. */
void gang_end_waves(struct gang *gang, slot_set slots);
/* Each lets the waiting waves go, if its barrier has become complete. `first` is a cluster's first workgroup. */
void try_cluster_barrier(struct workgroup *first);
void try_named_barrier(struct workgroup *workgroup, unsigned id);

/* Makes the given waves live, with fresh barriers and no turn taken. */
void gang_reset_scheduling(struct gang *gang, slot_set live);
void workgroup_reset_barriers(struct workgroup *workgroup);
