/* What compiled code leaves to functions of hexwave's own. */
#pragma once

#include "emu/amdgpu/interpreter/lanewise.h"
#include "emu/amdgpu/interpreter/segment.h"

/* Has the guard's window hold `address`, if it can and does not yet. Otherwise it counts a miss, and gives false. */
bool HOST_NAME(open_window)(const struct gang *gang, struct segment_state *state, unsigned guard, uint64_t address);

/* Fills a row for each dword, with slots for lanes. With `has_halves`, an odd one takes the even one's. */
void HOST_NAME(gather_rows)(vec *rows, const uint8_t *origin, vec offsets, unsigned bytes, bool has_halves);

/* Adds the same in all of a wave's lanes. */
void HOST_NAME(count_in_lds)(uint8_t *origin, const vreg *offsets, uint32_t amount);
/* For one part's lanes. */
void HOST_NAME(add_in_lds)(uint8_t *origin, const vec *offsets, lane_set lanes, vec amounts);

/* Stores wait until every wave has made its loads, as they would in lockstep. This is where a guard has placed them. */
struct staged_places {
    vreg offsets[GANG_SLOTS]; /* unless the guard has a pattern */
    uint8_t *origins[GANG_SLOTS][VREG_PARTS];
    uint16_t lanes[GANG_SLOTS][VREG_PARTS];
};

struct staged_store {
    uint8_t bytes, half_shift, address_count;
    bool is_adjacent;
    int32_t offsets[2];
    const vreg *pattern; /* the offsets of every wave, if there is one */
};

/* `data` has each slot's registers in turn. */
void HOST_NAME(store_staged)(const struct staged_store *store, const struct staged_places *places, const vreg *data,
                             slot_set slots);
