#include "emu/amdgpu/state/barrier.h"

/* Starts the barrier's next round if this one is complete. */
static bool completes(struct barrier *barrier)
{
    if (barrier->signals == 0 || barrier->signals < barrier->members)
        return false;
    barrier->signals = 0;
    return true;
}

static void release(struct gang *gang, slot_set slots, enum barrier_kind kind)
{
    gang->completed[kind] |= slots & ~gang->waiting[kind];
    gang->waiting[kind] &= ~slots;
}

static void try_workgroup_barrier(struct workgroup *workgroup)
{
    if (!completes(&workgroup->barrier))
        return;
    for (unsigned i = 0; i < workgroup->gang_count; i++) {
        release(&workgroup->first_gang[i], workgroup->slots[i], BARRIER_WORKGROUP);
        workgroup->first_gang[i].signalled &= ~workgroup->slots[i];
    }
}

void try_cluster_barrier(struct workgroup *first)
{
    if (!completes(&first->cluster_barrier))
        return;
    for (struct workgroup *workgroup = first; workgroup < first + first->cluster_size; workgroup++)
        for (unsigned i = 0; i < workgroup->gang_count; i++)
            release(&workgroup->first_gang[i], workgroup->slots[i], BARRIER_CLUSTER);
}

void try_named_barrier(struct workgroup *workgroup, unsigned id)
{
    if (!completes(&workgroup->named_barriers[id]))
        return;
    for (unsigned i = 0; i < workgroup->gang_count; i++) {
        struct gang *gang = &workgroup->first_gang[i];
        for (slot_set rest = lower_slots(gang, workgroup->slots[i]); rest;) {
            const struct wave *wave = &gang->waves[take_lowest(&rest)];
            if (wave->joined_barrier == id)
                release(gang, wave_slots(wave), BARRIER_NAMED);
        }
    }
}

/* Removes from `slots` those of one workgroup, and returns them. */
static slot_set take_workgroup(struct gang *gang, slot_set *slots, struct workgroup **workgroup)
{
    const struct wave *wave = &gang->waves[__builtin_ctz(*slots)];
    slot_set taken = *slots & wave->peers;
    *slots &= ~taken;
    *workgroup = wave->workgroup;
    return taken;
}

void gang_signal_each_workgroup(struct gang *gang, slot_set slots)
{
    gang->signalled |= slots;
    while (slots) {
        struct workgroup *workgroup;
        slot_set taken = take_workgroup(gang, &slots, &workgroup);
        workgroup->barrier.signals += count_waves(gang, taken);
        try_workgroup_barrier(workgroup);
    }
}

void gang_end_waves(struct gang *gang, slot_set slots)
{
    gang->live &= ~slots;
    while (slots) {
        struct workgroup *workgroup;
        slot_set taken = take_workgroup(gang, &slots, &workgroup);
        workgroup->barrier.members -= count_waves(gang, taken);
        if (taken & gang->signalled)
            workgroup->barrier.signals -= count_waves(gang, taken & gang->signalled);
        try_workgroup_barrier(workgroup);
        if (workgroup->barrier.members == 0) {
            struct workgroup *first = workgroup - workgroup->rank;
            first->cluster_barrier.members--;
            try_cluster_barrier(first);
        }
    }
}

void gang_reset_scheduling(struct gang *gang, slot_set live)
{
    gang->live = live;
    gang->signalled = gang->yielded = 0;
    memset(gang->waiting, 0, sizeof gang->waiting);
    memset(gang->completed, 0, sizeof gang->completed);
}

void workgroup_reset_barriers(struct workgroup *workgroup)
{
    workgroup->barrier = (struct barrier){.members = (uint8_t)workgroup->wave_count};
    workgroup->cluster_barrier = (struct barrier){.members = (uint8_t)workgroup->cluster_size};
    memset(workgroup->named_barriers, 0, sizeof workgroup->named_barriers);
}
