/* Which loads are outstanding. Waves that run together share the work, so it is mostly done once for a gang. */
#pragma once

#include "emu/amdgpu/check/state.h"

/* `lanes` are those that it loads, by slot. */
void waits_issue(struct gang_shadow *gang, enum counter counter, slot_set slots, const struct checked_insn *insn,
                 const lane_set lanes[GANG_SLOTS]);
/* Lets no more than `limit` stay in a queue of loads. */
void waits_retire(struct gang_shadow *gang, enum counter counter, slot_set slots, unsigned limit);
/* Reports the first of the instruction's uses that an outstanding load has yet to write. */
void waits_check_uses(struct wave_shadow *wave, const struct checked_insn *insn);
