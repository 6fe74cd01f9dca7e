/* Entering one wave's access in the history of LDS or global memory. */
#pragma once

#include "emu/amdgpu/check/footprint.h"
#include "emu/amdgpu/check/state.h"

/* One wave, and what it does. */
struct recorder {
    struct wave_shadow *wave;
    enum record_kind kind;
    uint64_t (*changes)(void *context, uint64_t address); /* as in struct visit */
    void *context;
    const struct record *earlier; /* if the access was made before, rather than now */
};

/* The region that holds an address, or NULL. */
static inline const struct region *region_at(const struct wave_shadow *wave, uint64_t address)
{
    struct checked_insn *insn = wave->gang->insn;
    if (!insn->region || !region_holds(insn->region, address, 1))
        insn->region = space_find(wave->wave->gang->space, address);
    return insn->region;
}

/* The pieces count their lines from the one that holds `address`, and lie in `region`, or in LDS if that is NULL. Races
 * are reported. */
void record_pieces(const struct recorder *recorder, const struct region *region, uint64_t address,
                   const struct piece *pieces, uint32_t count);
/* The same for `size` bytes. */
void record_range(const struct recorder *recorder, const struct region *region, uint64_t address, uint64_t size);

enum { GLOBAL_RECORDS = 1 << 23 };

/* For the history of global memory. NULL if there is no memory. */
void *reserve_table(size_t size);
/* Frees the history of global memory, but for its pool. */
void forget_global_lines(struct kernel_check *check);
/* Gives `lines` a slot for each region, and keeps the history of those that are still there. False if there is no
 * memory. */
bool follow_regions(struct kernel_check *check);
