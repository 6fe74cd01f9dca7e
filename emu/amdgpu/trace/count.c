#include "emu/amdgpu/trace/count.h"

#include "emu/runtime/trace/block_counters.h"

const struct uop *HOST_NAME(count_run)(struct gang *gang, const struct uop *uop)
{
    struct block_counter *counter = uop->data;
    unsigned waves = (unsigned)__builtin_popcount(gang->active), lanes = 0;
    if (gang->full_exec)
        lanes = waves * WAVE_LANES;
    else
        for (slot_set rest = gang->active; rest;)
            lanes += (unsigned)__builtin_popcount(gang->rows[SGPR_EXEC_LO][take_slot(&rest)]);
    counter->runs += waves;
    counter->lanes += lanes;
    NEXT(gang, uop);
}
