/* The events that order one wave's accesses with another's, and the barriers that waves fail to share. */
#pragma once

#include "emu/amdgpu/check/state.h"

void order_at_barrier(struct wave_shadow *wave, const struct checked_insn *insn);
void order_at_end(struct wave_shadow *wave, const struct checked_insn *insn);
/* For the counters of stores and transfers. */
void order_at_wait(struct wave_shadow *wave, const struct checked_insn *insn);
void order_at_invalidation(struct wave_shadow *wave);
/* Lets no more than `limit` stay in a counter of transfers. */
void order_retire_transfers(struct wave_shadow *wave, enum counter counter, unsigned limit);

/* The wave reads something that another may have signalled with. */
void order_observe(struct wave_shadow *wave, bool is_global);
/* The wave is about to write global memory, and may signal with that. */
void order_signal(struct wave_shadow *wave);
/* Before any access that follows a named or a cluster barrier. */
void order_wake(struct wave_shadow *wave);

/* An access by the wave, now. */
static inline struct record record_of(const struct wave_shadow *wave, enum record_kind kind)
{
    return (struct record){.insn = wave->gang->insn->number,
                           .workgroup = wave->group->number,
                           .phase = wave->order->phase,
                           .tick = wave->gang->check->clocks.now,
                           .wave = (uint8_t)wave->wave->number,
                           .kind = (uint8_t)kind};
}
