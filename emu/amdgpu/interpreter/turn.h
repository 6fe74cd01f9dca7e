#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"

/* Runs the gang's waves, in lockstep where they can, until none is runnable or its turn is up. False if one fails. */
bool HOST_NAME(gang_take_turn)(struct gang *gang);

ALWAYS_INLINE void gang_note_exec(struct gang *gang)
{
    gang->full_exec = !(gang->active & ~slots_holding(gang, row_offset(SGPR_EXEC_LO), ALL_LANES));
    slot_set above = gang->active + (gang->active & -gang->active);
    gang->is_plain = gang->full_exec && !(above & gang->active);
}
