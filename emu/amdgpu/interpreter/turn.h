#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"

/* Runs the gang's waves, in lockstep where they can, until none is runnable or its turn is up. False if one fails. */
bool HOST_NAME(gang_take_turn)(struct gang *gang);

ALWAYS_INLINE void gang_note_exec(struct gang *gang)
{
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++)
        ((vec *)gang->rows[ROW_SLOT_EXEC])[part] =
            own_halves(gang, part, ((vec *)gang->rows[SGPR_EXEC_LO])[part], ((vec *)gang->rows[SGPR_EXEC_HI])[part]);
    gang->full_exec = !(gang->active & ~slots_holding(gang, row_offset(ROW_SLOT_EXEC), ALL_LANES));
    slot_set above = gang->active + (gang->active & -gang->active);
    gang->is_plain = gang->full_exec && !(above & gang->active);
}
