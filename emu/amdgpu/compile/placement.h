/* The guards of compiled code: from guest addresses to host ones, or a miss. */
#pragma once

#include "emu/amdgpu/compile/support.h"
#include "emu/amdgpu/interpreter/memory/wave_base.h"
#include "semantics/host/quad.h"

/* One that no store can change, so that what follows from it is worked out before a loop. */
ALWAYS_INLINE struct window copy_of_window(const struct window *window)
{
    return (struct window){window->lowest, window->room, window->to_host};
}

/* Those of one part's lanes: `base + ((value ^ sign_bit) << shift)`, or pointers with these upper halves. */
struct lane_addresses {
    vec values, highs;
    uint64_t base;
    uint32_t sign_bit;
    int shift;
    mask32 lanes;
    bool are_pointers, is_undecided;
};

/* The first of those lanes, in every lane. */
ALWAYS_INLINE vec first_of(vec values, mask32 lanes)
{
    return permute_i32(values,
                       splat_i32((uint32_t)__builtin_ctz((uint32_t)bits_of_mask32(lanes) | 1U << (VEC_LANES - 1))));
}

ALWAYS_INLINE struct lane_addresses offsets_from(uint32_t low, uint32_t high, vec values, uint32_t sign_bit, int shift,
                                                 mask32 lanes)
{
    const uint64_t base = (low | (uint64_t)high << 32) - ((uint64_t)sign_bit << shift);
    return (struct lane_addresses){values, .base = base, .sign_bit = sign_bit, .shift = shift, .lanes = lanes};
}

ALWAYS_INLINE struct lane_addresses pointers_in(vec low, vec high, mask32 lanes)
{
    return (struct lane_addresses){low, high, .lanes = lanes, .are_pointers = true};
}

/* The lanes that the descriptor clips are left out. */
ALWAYS_INLINE struct lane_addresses offsets_in_buffer(quad descriptor, uint32_t skipped, enum buffer_layout layout,
                                                      vec values, int32_t reach_start, int32_t reach_end, mask32 lanes)
{
    const struct amdgpu_features features = {.buffer_layout = layout};
    const struct buffer_resource buffer = buffer_resource_of(descriptor[0] | (uint64_t)descriptor[1] << 32,
                                                             descriptor[2] | (uint64_t)descriptor[3] << 32, &features);
    const struct wave_base base = buffer_base(buffer, skipped, &features, false, reach_start, reach_end);
    const mask32 inside = are_inside(values, base), outside = lanes & ~inside;
    return (struct lane_addresses){values, .base = base.base, .lanes = lanes & inside,
                                   .is_undecided = any_mask32(outside) &&
                                                   any_mask32(outside & ~are_clipped(values, base, reach_start))};
}

/* A lane's host address is the origin, plus its offset, plus the instruction's. That may be read even if it is off. */
struct placement {
    vec offsets;
    uint8_t *origin;
    uint64_t address; /* that the window should hold */
    mask32 lanes;
    bool has_missed;
};

ALWAYS_INLINE uint64_t address_for(struct lane_addresses addresses, uint32_t value)
{
    const uint64_t base =
        addresses.are_pointers ? (uint64_t)first_of(addresses.highs, addresses.lanes)[0] << 32 : addresses.base;
    return base + ((uint64_t)(value ^ addresses.sign_bit) << addresses.shift);
}

/* Where a part has no lane on, any address in the window will do. */
ALWAYS_INLINE struct placement place_at(const struct window *window, uintptr_t to_host, struct lane_addresses addresses,
                                        uint64_t address, bool is_inside, mask32 wrong)
{
    if (UNLIKELY(!is_inside) && !any_mask32(addresses.lanes) && window->room) {
        address = window->lowest;
        is_inside = true;
    }
    return (struct placement){.origin = (uint8_t *)(address + to_host),
                              .address = address,
                              .lanes = addresses.lanes,
                              .has_missed = UNLIKELY(!is_inside) || UNLIKELY(any_mask32(wrong & addresses.lanes)) ||
                                            UNLIKELY(addresses.is_undecided)};
}

/* The origin is where a lane with no difference would be. The window has allowed for the span. */
ALWAYS_INLINE struct placement place_in_pattern(const struct window *window, uintptr_t to_host,
                                                struct lane_addresses addresses, vec differences, uint32_t span)
{
    const vec origins = addresses.values - differences, first = first_of(origins, addresses.lanes);
    const uint64_t address = address_for(addresses, first[0]);
    const vec errors = (origins ^ first) | (addresses.highs ^ first_of(addresses.highs, addresses.lanes));
    return place_at(window, to_host, addresses, address,
                    LIKELY(address - window->lowest < window->room) &&
                        LIKELY((first[0] ^ addresses.sign_bit) <= UINT32_MAX - span),
                    addresses.are_pointers ? overlap_i32(errors, errors) : ne_i32(origins, first));
}

/* The origin is the lowest address in the window that any value could give, so it does not wait for the values. */
ALWAYS_INLINE struct placement place_anywhere(const struct window *window, struct lane_addresses addresses)
{
    const int shift = addresses.shift;
    const bool are_pointers = addresses.are_pointers;
    const uint64_t base = are_pointers ? window->lowest >> 32 << 32 : addresses.base;
    const int64_t start = (int64_t)(window->lowest - base), end = start + (int64_t)window->room;
    const int64_t lowest = are_pointers || start > 0 ? (start + (1 << shift) - 1) >> shift : 0,
                  highest = are_pointers || (end - 1) >> shift < UINT32_MAX ? (end - 1) >> shift : UINT32_MAX;
    const vec distances = addresses.values - ((uint32_t)lowest ^ addresses.sign_bit);
    mask32 wrong = gt_u32(distances, splat_i32((uint32_t)(highest - lowest)));
    if (are_pointers)
        wrong |= ne_i32(addresses.highs, splat_i32((uint32_t)(base >> 32)));
    struct placement placement =
        place_at(window, window->to_host, addresses, base + ((uint64_t)lowest << shift), lowest <= highest, wrong);
    placement.offsets = select_i32(addresses.lanes, distances << shift, (vec){0});
    if (UNLIKELY(placement.has_missed))
        placement.address = address_for(addresses, first_of(addresses.values, addresses.lanes)[0]);
    return placement;
}

/* LDS is small, so the low word of its window tells all. */
ALWAYS_INLINE struct placement place_in_lds(const struct window *window, uint8_t *lds, struct lane_addresses addresses)
{
    const vec distances = addresses.values - (uint32_t)window->lowest;
    const mask32 wrong = gt_u32(distances, splat_i32((uint32_t)window->room - 1)) & addresses.lanes;
    struct placement placement = {select_i32(addresses.lanes, distances, (vec){0}),
                                  (uint8_t *)((uintptr_t)lds + window->lowest), .lanes = addresses.lanes,
                                  .has_missed = UNLIKELY(!window->room) || UNLIKELY(any_mask32(wrong))};
    if (UNLIKELY(placement.has_missed))
        placement.address = address_for(addresses, first_of(addresses.values, addresses.lanes)[0]);
    return placement;
}

/* Addresses that are known from the first lane of each part */

/* Returns what is not zero in the lanes that differ otherwise. Parts that are alike all take the first part's. */
ALWAYS_INLINE vec take_first_lane(uint32_t *to, const vec *parts, int part, bool are_alike, vec differences)
{
    const uint32_t *first = (const uint32_t *)&parts[are_alike ? 0 : part];
    const vec errors = (parts[part] - differences) ^ *first;
    *to = *(const volatile uint32_t *)first; /* so that the other read is a broadcast from memory */
    return errors;
}

ALWAYS_INLINE mask32 has_lanes_in(vec masks, int part)
{
    return overlap_i32(masks, splat_i32((uint32_t)low_bits(VEC_LANES) << part * VEC_LANES));
}

struct row_placement {
    vec offsets;      /* within the window */
    uint64_t address; /* of a slot that has missed */
    slot_set missed;
};

/* If a slot that is not `on` `may_load`, it gets the window's start. So a window with no room fails them all. */
ALWAYS_INLINE struct row_placement place_rows(const struct window *window, struct vec64 addresses, bool is_lds,
                                              mask32 on, bool may_load)
{
    const vec offsets = addresses.low - (uint32_t)window->lowest;
    mask32 wrong = ~gt_u32(splat_i32((uint32_t)window->room), offsets);
    if (!is_lds)
        wrong |= ne_i32(addresses.high, splat_i32((uint32_t)(window->lowest >> 32)));
    struct row_placement placement = {may_load ? select_i32(on & ~wrong, offsets, (vec){0}) : offsets,
                                      .missed = (slot_set)bits_of_mask32(wrong & on)};
    if (UNLIKELY(!window->room))
        placement.missed = low_bits(VEC_LANES);
    if (UNLIKELY(placement.missed))
        placement.address = first_of(addresses.low, wrong & on)[0] | (uint64_t)first_of(addresses.high, wrong & on)[0]
                                                                         << 32;
    return placement;
}

ALWAYS_INLINE struct placement place_part(const struct window *window, uintptr_t to_host, uint32_t offset, mask32 lanes)
{
    return (struct placement){.origin = (uint8_t *)(window->lowest + to_host + offset), .lanes = lanes};
}

/* Whether two guards, with these reaches, may touch the same byte of the host's. */
ALWAYS_INLINE bool windows_meet(const struct window *a, int32_t a_start, int32_t a_end, const struct window *b,
                                int32_t b_start, int32_t b_end)
{
    const int64_t distance = (int64_t)(b->lowest + b->to_host - a->lowest - a->to_host);
    return distance + b_start < (int64_t)a->room - 1 + a_end && a_start - distance < (int64_t)b->room - 1 + b_end;
}

/* What becomes of a placement */

/* Where the next wave will be, if it moves on as this one has. */
ALWAYS_INLINE uintptr_t look_ahead(uintptr_t *latest, const uint8_t *origin)
{
    const uintptr_t step = (uintptr_t)origin - *latest;
    *latest = (uintptr_t)origin;
    return (uintptr_t)origin + step;
}

ALWAYS_INLINE void stage_place(struct staged_places *places, size_t slot, int part, struct placement placement,
                               bool has_pattern)
{
    places->origins[slot][part] = placement.origin;
    places->lanes[slot][part] = (uint16_t)bits_of_mask32(placement.lanes);
    if (!has_pattern)
        store_part(&places->offsets[slot], part, placement.offsets);
}
