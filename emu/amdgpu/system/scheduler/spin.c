#include "emu/amdgpu/system/scheduler/spin.h"

#include "emu/amdgpu/reference/memory/place.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/amdgpu/state/host_thread.h"

enum {
    HASHED_BYTES_PER_INSTRUCTION = 4096, /* what hashing costs of the budget */
    WAITING_ROUNDS = 8,
    WAITING_INSTRUCTIONS = 1 << 11,
};

struct hash {
    uint64_t value, bytes;
};

/* `size` is a multiple of four. */
static void hash_add(struct hash *hash, const void *data, size_t size)
{
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t word = 0;
        if (size - at >= sizeof word)
            memcpy(&word, (const uint8_t *)data + at, sizeof word);
        else
            memcpy(&word, (const uint8_t *)data + at, sizeof(uint32_t));
        hash->value = (hash->value ^ word) * UINT64_C(0x9e3779b97f4a7c15);
        hash->value ^= hash->value >> 32;
    }
    hash->bytes += size;
}

static void hash_gang(struct hash *hash, const struct gang *gang)
{
    hash_add(hash, gang->rows, (ROW_MODE + 1) * sizeof gang->rows[0]);
    hash_add(hash, &gang->live, sizeof gang->live);
    hash_add(hash, gang->waiting, sizeof gang->waiting);
    hash_add(hash, gang->completed, sizeof gang->completed);
    hash_add(hash, &gang->signalled, sizeof gang->signalled);
    for (slot_set rest = gang->live; rest;) {
        const struct wave *wave = &gang->waves[take_lowest(&rest)];
        hash_add(hash, wave, sizeof *wave);
        hash_add(hash, wave->vgprs, gang_vgprs_in_use(gang) * sizeof(vreg));
        hash_add(hash, wave->scratch, wave->scratch_dirty);
    }
}

static struct hash hash_batch(const struct batch *batch)
{
    struct hash hash = {0};
    for (uint32_t i = 0; i < batch->gang_count; i++)
        hash_gang(&hash, &batch->gangs[i]);
    hash_add(&hash, batch->workgroups, plan_workgroups(&batch->plan) * sizeof *batch->workgroups);
    return hash;
}

/* Runs each wave until it jumps back or must wait, so that most loops repeat after one round. */
static bool run_round(const struct batch *batch, int64_t *budget)
{
    for (struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++) {
        for (slot_set rest = lower_slots(gang, gang_runnable(gang)); rest;) {
            struct wave *wave = &gang->waves[take_lowest(&rest)];
            for (uint64_t before = 0; wave->pc > before && gang_runnable(gang) >> wave->slot & 1 && *budget > 0;
                 --*budget) {
                before = wave->pc;
                if (!wave_step(wave))
                    return false;
            }
        }
    }
    return true;
}

/* By Brent's method: a state is kept for twice as many rounds as the one before it. */
static enum spin_verdict find_cycle(const struct batch *batch, int64_t budget)
{
    uint64_t kept = 0;
    for (uint64_t round = 1;; round++) {
        const int64_t before = budget;
        if (!run_round(batch, &budget))
            return SPIN_FAILED;
        if (batch->gangs->thread->has_changed_memory || budget == before || budget <= 0)
            return SPIN_UNPROVEN;
        const struct hash hash = hash_batch(batch);
        if (round > 1 && hash.value == kept)
            return SPIN_PROVEN;
        kept = (round & (round - 1)) == 0 ? hash.value : kept;
        budget -= (int64_t)(hash.bytes / HASHED_BYTES_PER_INSTRUCTION);
    }
}

enum spin_verdict probe_for_spin(const struct batch *batch, int64_t budget)
{
    struct host_thread *thread = batch->gangs->thread;
    thread->notes_changes = true;
    thread->has_changed_memory = false;
    const enum spin_verdict verdict = find_cycle(batch, budget);
    thread->notes_changes = false;
    return verdict;
}

/* A sum, since the order in which waves leave a barrier is of no account. */
static struct place note_address(struct wave *wave, struct place place, uint64_t size, unsigned access,
                                 const void *from)
{
    struct host_thread *thread = wave->gang->thread;
    thread->address_sum += place.address + 1;
    thread->has_reached_host |= place.kind == PLACE_GLOBAL && !hexwave_address_is_emulated(place.address);
    const struct reference_hooks *outer = thread->outer_hooks;
    return outer->before_access ? outer->before_access(wave, place, size, access, from) : place;
}

/* A poll may come only every few rounds, between barriers or loops that sleep. */
static bool find_repeated_polls(const struct batch *batch, bool *is_waiting)
{
    struct host_thread *thread = batch->gangs->thread;
    uint64_t sums[WAITING_ROUNDS];
    int64_t budget = WAITING_INSTRUCTIONS;
    for (unsigned round = 0; round < WAITING_ROUNDS && budget > 0 && !*is_waiting; round++) {
        const uint64_t polls = thread->polls;
        thread->address_sum = 0;
        if (!run_round(batch, &budget))
            return false;
        if (thread->has_changed_memory)
            break;
        sums[round] = thread->address_sum;
        for (unsigned earlier = 0; earlier < round; earlier++)
            *is_waiting |= thread->polls > polls && sums[earlier] == sums[round];
    }
    return true;
}

bool probe_for_waiting(const struct batch *batch, bool *is_waiting)
{
    struct host_thread *thread = batch->gangs->thread;
    const struct reference_hooks hooks = thread->hooks;
    thread->outer_hooks = &hooks;
    thread->hooks.before_access = note_address;
    thread->notes_changes = true;
    thread->has_changed_memory = *is_waiting = false;
    const bool has_run = find_repeated_polls(batch, is_waiting);
    thread->notes_changes = false;
    thread->hooks = hooks;
    thread->outer_hooks = NULL;
    return has_run;
}
