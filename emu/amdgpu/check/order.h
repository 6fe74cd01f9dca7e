/* The events that order one wave's accesses with another's, and the barriers that waves fail to share. */
#pragma once

#include "emu/amdgpu/check/state.h"

void order_at_barrier(struct wave_shadow *wave, const struct checked_site *site);
void order_at_end(struct wave_shadow *wave, const struct checked_site *site);
/* For the queues of stores and transfers. */
void order_at_wait(struct wave_shadow *wave, const struct checked_site *site);
void order_at_invalidation(struct wave_shadow *wave);
/* Lets no more than `limit` stay in a queue of transfers. */
void order_retire_transfers(struct wave_shadow *wave, enum counter queue, unsigned limit);

/* The wave reads something that another may have signalled with. */
void order_hear(struct wave_shadow *wave, bool is_global);
/* The wave is about to write global memory, and may signal with that. */
void order_signal(struct wave_shadow *wave);
/* Before any access that follows a named or a cluster barrier. */
void order_wake(struct wave_shadow *wave);

/* An access by the wave, now. */
static inline struct record record_of(const struct wave_shadow *wave, enum touch touch)
{
    return (struct record){.site = wave->gang->site->number,
                           .workgroup = wave->group->number,
                           .phase = wave->phase,
                           .tick = wave->gang->check->clocks.now,
                           .wave = (uint8_t)wave->wave->number,
                           .touch = (uint8_t)touch};
}
