#include "emu/amdgpu/check/happens_before.h"

#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/state/barrier.h"

static uint32_t tick(const struct wave_shadow *wave) { return take_tick(&wave->gang->check->clocks); }

static void release(const struct wave_shadow *wave)
{
    wave->gang->check->clocks.released[wave->group->number % RELEASE_BUCKETS] = tick(wave);
}

void order_observe(struct wave_shadow *wave, bool is_global)
{
    struct workgroup_clocks *clocks = &wave->group->clocks;
    clocks->observed = tick(wave);
    clocks->observed_globally = is_global ? clocks->observed : clocks->observed_globally;
    wave->order->has_observed |= is_global;
}

/* The invalidation that follows a barrier is that barrier's, and acquires nothing from other workgroups. */
void order_at_invalidation(struct wave_shadow *wave)
{
    if (wave->order->has_observed)
        wave->group->clocks.acquired = wave->group->clocks.observed_globally;
}

void order_signal(struct wave_shadow *wave)
{
    if (!wave->order->has_stores_outstanding)
        release(wave);
}

static void raise_to(uint32_t *clock, uint32_t time) { *clock = time > *clock ? time : *clock; }

void order_wake(struct wave_shadow *wave)
{
    struct workgroup_clocks *clocks = &wave->group->clocks;
    uint32_t signal = wave->gang->check->last_signal;
    raise_to(&clocks->observed, signal);
    if (wave->wave->workgroup->cluster_size > 1) {
        raise_to(&clocks->observed_globally, signal);
        raise_to(&clocks->acquired, signal);
    }
    wave->order->awaits_signal = false;
}

void order_retire_transfers(struct wave_shadow *wave, enum counter counter, unsigned limit)
{
    struct transfers *transfers = &wave->order->transfers[counter];
    if (transfers->issued - transfers->retired <= limit)
        return;
    transfers->retired = transfers->issued - limit;
    struct record done = record_of(wave, RECORD_WRITE);
    done.counter = (uint8_t)counter;
    for (uint32_t line = transfers->first_line; line < transfers->end_line; line++)
        history_complete(wave->group->history, &wave->group->lines[line], &done, transfers->retired);
    if (limit == 0)
        transfers->first_line = transfers->end_line = 0;
}

void order_at_wait(struct wave_shadow *wave, const struct checked_insn *insn)
{
    wave->order->has_stores_outstanding &= insn->wait_for[COUNTER_STORE] != 0;
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
        if (insn->wait_for[counter] != NO_WAIT)
            order_retire_transfers(wave, counter, insn->wait_for[counter]);
}

static void raise_floor(struct workgroup_shadow *group)
{
    uint32_t floor = UINT32_MAX;
    for (unsigned i = group->wave_count; i-- > 0 && floor > group->clocks.floor;)
        floor = group->waves[i]->waited < floor ? group->waves[i]->waited : floor;
    group->clocks.floor = floor;
}

static void arrive(struct wave_shadow *wave, const struct checked_insn *insn)
{
    struct workgroup_shadow *group = wave->group;
    struct arrival own = {insn, wave->wave->number};
    if (wave->gang->check->dispatch->is_cooperative)
        order_at_invalidation(wave);
    wave->order->has_stored = wave->order->has_observed = false;
    if (++wave->order->phase > group->phases) {
        group->phases = wave->order->phase;
        group->first_arrival = own;
        if (group->early_end.insn)
            report_barrier(wave, own, group->early_end);
        group->early_end.insn = NULL;
    } else if (wave->order->phase == group->phases && insn->pc != group->first_arrival.insn->pc) {
        report_barrier(wave, group->first_arrival, own);
    }
}

/* A wave does nothing more until its wait is over, so it may count as over already. */
void order_at_barrier(struct wave_shadow *wave, const struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    bool does_both = operation->opcode == OP_S_BARRIER, waits = operation->opcode == OP_S_BARRIER_WAIT;
    int32_t id = waits ? (int16_t)operation->immediate : (int32_t)operand_constant(&operation->src[0]);
    if (!does_both && id != BARRIER_ID_WORKGROUP) {
        wave->order->awaits_signal |= waits;
        if (!waits) {
            release(wave);
            wave->gang->check->last_signal = tick(wave);
        }
        return;
    }
    if (!waits)
        arrive(wave, insn);
    if (waits || does_both) {
        wave->order->waited = wave->order->phase;
        raise_floor(wave->group);
    }
}

/* The hardware stops counting a wave that ends, and kernels rely on that to send idle waves away early. A wave that has
 * stored results, though, was at work while the others waited for it. */
void order_at_end(struct wave_shadow *wave, const struct checked_insn *insn)
{
    struct workgroup_shadow *group = wave->group;
    struct arrival own = {insn, wave->wave->number};
    for (unsigned counter = 0; counter < COUNTER_COUNT; counter++)
        order_retire_transfers(wave, counter, 0);
    if (wave->order->has_stored && wave->order->phase < group->phases)
        report_barrier(wave, group->first_arrival, own);
    else if (wave->order->has_stored)
        group->early_end = own;
    wave->order->waited = UINT32_MAX;
}
