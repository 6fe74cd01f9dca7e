#include "emu/amdgpu/system/worker.h"

#include "emu/amdgpu/check/check.h"
#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/support/error.h"
#include "emu/support/pages.h"
#include "isa/amdgpu/opcodes.h"

#include <stdlib.h>

enum { MAX_WAVES_REPORTED = 20 };

struct worker *worker_create(enum host host)
{
    struct worker *worker = pages_allocate(sizeof *worker);
    if (!worker || host == HOST_scalar)
        return worker;
    worker->code = code_cache_create(host);
    if (worker->code)
        return worker;
    worker_destroy(worker);
    return NULL;
}

void worker_destroy(struct worker *worker)
{
    if (!worker)
        return;
    batch_free(&worker->batches[0]);
    code_cache_destroy(worker->code);
    pages_free(worker, sizeof *worker);
}

bool worker_begin(struct worker *worker, struct job *job, bool count_opcodes)
{
    bool fast = worker->code && !job->dispatch->observe;
    worker->take_turn = fast ? worker->code->host->take_turn : gang_take_reference_turn;
    worker->uncharged = worker->next_unit = worker->end_unit = 0;
    worker->batch_count = 1;
    if (!batch_prepare(&worker->batches[0], worker, job))
        return false;
    worker->opcode_counts = count_opcodes ? calloc(AMDGPU_OPCODE_COUNT, sizeof(uint64_t)) : NULL;
    if (count_opcodes && !worker->opcode_counts)
        return false;
    if (worker->code)
        code_cache_count_into(worker->code, worker->opcode_counts);
    worker->job = job;
    residency_join(worker);
    return true;
}

void worker_end(struct worker *worker, uint64_t *opcode_counts)
{
    if (worker->code)
        code_cache_count_into(worker->code, NULL);
    for (uint32_t opcode = 0; opcode_counts && opcode < AMDGPU_OPCODE_COUNT; opcode++)
        opcode_counts[opcode] += worker->opcode_counts[opcode];
    free(worker->opcode_counts);
    worker->opcode_counts = NULL;
    while (worker->batch_count > 1)
        batch_free(&worker->batches[--worker->batch_count]);
    if (worker->inspector.inspection)
        inspector_detach(worker);
    worker->job = NULL;
}

bool worker_start_next(struct worker *worker, struct batch *batch)
{
    struct job *job = worker->job;
    if (worker->next_unit == worker->end_unit) {
        if (atomic_load_explicit(&job->next_unit, memory_order_relaxed) >= job->unit_count)
            return false;
        const uint64_t claim = worker->batch_count > 1 ? job->plan.units_per_batch : job->units_per_claim;
        uint64_t first = atomic_fetch_add_explicit(&job->next_unit, claim, memory_order_relaxed);
        if (first >= job->unit_count)
            return false;
        worker->next_unit = first;
        worker->end_unit = job->unit_count - first < claim ? job->unit_count : first + claim;
    }
    uint64_t left = worker->end_unit - worker->next_unit;
    uint32_t count = left < job->plan.units_per_batch ? (uint32_t)left : job->plan.units_per_batch;
    batch_start(batch, worker->next_unit, count);
    worker->next_unit += count;
    return !job->dispatch->check || check_start(batch);
}

static bool fail_deadlock(struct worker *worker, const struct batch *batch)
{
    fail(&worker->error, HEXWAVE_TRAPPED, "deadlock: these waves wait at a barrier that cannot complete");
    unsigned count = 0;
    for (const struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++)
        for (slot_set rest = gang->live; rest; count++) {
            const struct wave *wave = &gang->waves[take_slot(&rest)];
            if (count < MAX_WAVES_REPORTED)
                wave_add_place(wave, wave->pc - sizeof(uint32_t), NO_LANE); /* it stands after the wait */
        }
    if (count > MAX_WAVES_REPORTED)
        error_add(&worker->error, "\n  and %u more", count - MAX_WAVES_REPORTED);
    return false;
}

void gang_add_place(const struct gang *gang)
{
    const struct wave *wave = &gang->waves[__builtin_ctz(gang_runnable(gang) ? gang_runnable(gang) : gang->live)];
    wave_add_place(wave, wave->pc, NO_LANE);
}

bool worker_charge(struct worker *worker, const struct gang *gang)
{
    uint64_t instructions = worker->uncharged;
    worker->uncharged = 0;
    if (limits_charge(worker->job->limits, instructions, &worker->error))
        return true;
    if (gang && gang->live)
        gang_add_place(gang);
    return false;
}

/* Gives each of a live batch's gangs a turn, and adds to `*done`. */
static bool run_round(struct worker *worker, struct batch *batch, uint64_t *slice, uint64_t *done)
{
    const uint64_t done_before = *done;
    bool ran = false;
    worker->polls = 0;
    for (struct gang *gang = batch->gangs; gang < batch->gangs + batch->gang_count; gang++) {
        if (!gang_runnable(gang))
            continue;
        ran = true;
        uint64_t before = worker->uncharged;
        if (!worker->take_turn(gang))
            return false;
        *done += worker->uncharged - before;
        if (worker->uncharged >= *slice) {
            if (!worker_charge(worker, gang))
                return false;
            *slice = limits_slice(worker->job->limits);
        }
    }
    if (!ran)
        return fail_deadlock(worker, batch);
    residency_note_round(worker, batch, *done - done_before, worker->polls);
    return true;
}

static bool run_batches(struct worker *worker, uint64_t allowance, bool *more)
{
    uint64_t slice = limits_slice(worker->job->limits), done = 0;
    while (*more && done < allowance && !atomic_load_explicit(&worker->job->first_to_fail, memory_order_relaxed)) {
        *more = false;
        for (uint32_t i = 0; i < worker->batch_count; i++) {
            struct batch *batch = &worker->batches[i];
            if (!batch_is_live(batch) && !worker_start_next(worker, batch))
                continue;
            *more = true;
            if (!run_round(worker, batch, &slice, &done))
                return false;
        }
        if (!*more)
            residency_leave(worker);
        else if (!residency_review(worker))
            return false;
    }
    return worker_charge(worker, NULL);
}

bool worker_run(struct worker *worker, uint64_t allowance)
{
    bool more = true;
    if (!run_batches(worker, allowance, &more)) {
        struct worker *none = NULL;
        atomic_compare_exchange_strong(&worker->job->first_to_fail, &none, worker);
    }
    return more && !atomic_load(&worker->job->first_to_fail);
}
