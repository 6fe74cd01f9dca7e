/* What the C of a segment is made of, besides the rows' kernels. */
#pragma once

#include "emu/amdgpu/compile/exports.h"
#include "emu/amdgpu/compile/kernels.h"
#include "emu/amdgpu/compile/placement.h"
#include "emu/amdgpu/interpreter/memory/scatter.h"
#include "emu/amdgpu/interpreter/memory/shapes.h"
#include "emu/amdgpu/interpreter/stale_vgprs.h"
#include "emu/amdgpu/interpreter/turn.h"
#include "emu/amdgpu/reference/memory/ordering.h"

/* Registers */

/* One part's share of a row's element. */
ALWAYS_INLINE void put_lane_flags(uint32_t *element, int part, mask32 flags)
{
    const uint32_t bits = (uint32_t)bits_of_mask32(flags);
    if (VEC_LANES == 16)
        ((uint16_t *)element)[part] = (uint16_t)bits;
    else if (VEC_LANES == 8)
        ((uint8_t *)element)[part] = (uint8_t)bits;
    else
        *element = (part ? *element : 0) | bits << part * VEC_LANES;
}

ALWAYS_INLINE void zero_if_stale(struct gang *gang, unsigned word, struct first_uses uses)
{
    const slot_set slots = slots_with_stale(gang, word, uses.named);
    if (slots)
        HOST_NAME(zero_stale_vgprs)(gang, word, uses, slots);
}

ALWAYS_INLINE void put_lanes(vec *to, mask32 lanes, vec value)
{
    if (HAS_MASK_REGISTERS)
        store_masked_i32(to, lanes, value);
    else
        *to = select_i32(lanes, value, *to);
}

ALWAYS_INLINE void put_slots(uint32_t *row, int part, slot_set slots, vec value)
{
    ((vec *)row)[part] = select_i32(lanes_of_part(slots, part), value, ((vec *)row)[part]);
}

/* `parts` are those of a whole wave. */
ALWAYS_INLINE vec fetch_across_halves(const vec *parts, vec lanes)
{
    return select_i32(overlap_i32(lanes, splat_i32(WAVE_LANES)), look_up_i32((const vreg *)parts + 1, lanes),
                      look_up_i32((const vreg *)parts, lanes));
}

ALWAYS_INLINE void count_trips(const struct gang *gang, struct segment_state *state, vec goes_on, int part,
                               slot_set slots)
{
    state->further_trips +=
        count_waves(gang, (slot_set)bits_of_mask32(overlap_i32(goes_on, goes_on)) << part * VEC_LANES & slots);
}

/* Misses */

/* Both halves of a wave miss together. */
ALWAYS_INLINE slot_set add_misses(const struct gang *gang, struct segment_state *state, slot_set missed, slot_set more,
                                  enum caution caution)
{
    const slot_set all = gang->active & ~whole_waves(gang, gang->active & ~(missed | more));
    state->misses[caution] += count_waves(gang, all & ~missed);
    return all;
}

/* Whether a wave in those two slots has no lane in the mask though it should have, or the reverse. */
ALWAYS_INLINE bool goes_astray(const uint32_t *masks, size_t first, size_t last, bool is_one_wave, bool has_any)
{
    const bool has_either = masks[first] | masks[last];
    return !has_any ? has_either : is_one_wave ? !has_either : !masks[first] || !masks[last];
}

/* Loads. One of less than a dword may have junk above it. */

struct dwords {
    vec of[MAX_DWORDS];
};

ALWAYS_INLINE struct dwords load_in_row(const uint8_t *from, unsigned bytes)
{
    struct dwords dwords;
    load_adjacent(dwords.of, from, bytes);
    return dwords;
}

ALWAYS_INLINE struct dwords load_in_pattern(const uint8_t *lane_0, const struct pattern *pattern, int part,
                                            enum shape shape, unsigned bytes)
{
    struct dwords dwords;
    load_shaped(dwords.of, lane_0, pattern, &pattern->halfword_windows, part, pattern->part_starts[part], shape, bytes);
    return dwords;
}

ALWAYS_INLINE struct dwords load_gathered(const uint8_t *origin, vec offsets, unsigned bytes)
{
    struct dwords dwords;
    int32_t each[VEC_LANES];
    store_vec(each, offsets);
    KEEP_IN_MEMORY(each);
    load_anywhere(dwords.of, origin, each, bytes);
    return dwords;
}

/* Only dwords may have lanes off. */
ALWAYS_INLINE void store_in_row(uint8_t *origin, int32_t offset, mask32 lanes, const vec *dwords, int half_shift,
                                unsigned bytes)
{
    if (bytes != sizeof(uint32_t) || LIKELY(!any_mask32(~lanes)))
        store_adjacent_dwords(origin + offset, dwords, 1, half_shift, bytes);
    else if (any_mask32(lanes))
        store_masked_i32(origin + offset, lanes, *dwords);
}

ALWAYS_INLINE void add_in_wave(uint8_t *const *origins, int32_t offset, const vec *offsets, const mask32 *lanes,
                               const vec *amounts, bool has_pattern)
{
    mask32 alike = ~mask32_of_bits(0);
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        alike &= lanes[part] & eq_i32(amounts[part], splat_i32(amounts[0][0]));
    if (!has_pattern && LIKELY(!any_mask32(~alike))) {
        HOST_NAME(count_in_lds)((uint8_t *)((uintptr_t)origins[0] + offset), (const vreg *)offsets, amounts[0][0]);
        return;
    }
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        HOST_NAME(add_in_lds)((uint8_t *)((uintptr_t)origins[part] + offset), offsets + part,
                              (lane_set)bits_of_mask32(lanes[part]), amounts[part]);
}

/* As scalar_offset has them, for a load without a descriptor, and before its immediate. */
ALWAYS_INLINE struct vec64 scalar_addresses(struct vec64 base, vec offset, uint32_t scale, uint32_t mask)
{
    const struct vec64 scaled =
        scale == 1 ? zero_extend64(offset) : vec_mad_wide_u32(offset, splat_i32(scale), (struct vec64){0});
    return vec_add_u64((struct vec64){base.low & mask, base.high}, (struct vec64){scaled.low & mask, scaled.high});
}

ALWAYS_INLINE const uint8_t *in_window(const struct window *window, uint32_t offset)
{
    return (const uint8_t *)(window->lowest + window->to_host + offset);
}

/* For one part of the gang's slots, which mostly agree. A wave64 reads once. */
ALWAYS_INLINE struct dwords load_rows(const struct gang *gang, const struct window *window, vec offsets,
                                      int32_t immediate, int part, unsigned bytes)
{
    const mask32 slots = lanes_of_part(gang->active, part);
    const vec first = first_of(offsets, slots);
    struct dwords dwords = {0};
    if (UNLIKELY(!window->room))
        return dwords;
    if (!any_mask32(ne_i32(offsets, first) & slots)) {
        UNROLLED
        for (unsigned i = 0; i < dwords_in(bytes); i++)
            dwords.of[i] = splat_i32(load_element(in_window(window, first[0]) + immediate + 4 * i, element_in(bytes)));
        return dwords;
    }
    struct dwords gathered;
    HOST_NAME(gather_rows)(gathered.of, in_window(window, 0) + immediate, offsets, bytes, gang->upper_slots);
    return gathered;
}
