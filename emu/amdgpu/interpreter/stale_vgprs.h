/* Zeroing the stale VGPRs (state/wave.h) that operations are about to use. `word` numbers one of `stale_vgprs`. */
#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"

/* The active waves in which any of those is stale. */
ALWAYS_INLINE slot_set slots_with_stale(const struct gang *gang, unsigned word, uint32_t vgprs)
{
    slot_set slots = 0;
    UNROLLED
    for (int part = 0; part < ROW_PARTS; part++)
        slots |= (slot_set)bits_of_mask32(overlap_i32(((const vec *)gang->stale_vgprs[word])[part], splat_i32(vgprs)))
                 << part * VEC_LANES;
    return slots & gang->active;
}

void HOST_NAME(zero_stale_vgprs)(struct gang *gang, unsigned word, struct first_uses uses, slot_set slots);
