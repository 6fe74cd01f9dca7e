#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"

/* Runs the gang's waves, in lockstep where they can, until none is runnable or its turn is up. False if one fails. */
bool HOST_NAME(gang_take_turn)(struct gang *gang);

ALWAYS_INLINE void gang_note_exec_of(struct gang *gang, slot_set active, bool is_wave64)
{
    vec *own = (vec *)gang->rows[ROW_SLOT_EXEC];
    const vec *low = (vec *)gang->rows[SGPR_EXEC_LO], *high = (vec *)gang->rows[SGPR_EXEC_HI];
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++)
        own[part] = UNLIKELY(is_wave64) ? own_halves(gang, part, low[part], high[part]) : low[part];
    gang->full_slots = active & slots_holding(gang, row_offset(ROW_SLOT_EXEC), ALL_LANES);
    gang->full_exec = gang->full_slots == active;
    gang->is_plain = gang->full_exec & gang->is_even;
}

ALWAYS_INLINE void gang_note_exec(struct gang *gang) { gang_note_exec_of(gang, gang->active, gang->upper_slots); }
