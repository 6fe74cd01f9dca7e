#include "emu/amdgpu/compile/support.h"

#include "emu/amdgpu/interpreter/memory/gather.h"
#include "emu/amdgpu/interpreter/memory/scatter.h"
#include "emu/amdgpu/interpreter/memory/wave_base.h"

static bool holds(const struct window *window, uint64_t address) { return address - window->lowest < window->room; }

/* So that offsets within it have 31 bits, and all its addresses one upper half. */
static void narrow(struct window *window, uint64_t address)
{
    uint64_t below = least(address - window->lowest, (uint32_t)address),
             above = least(window->lowest + window->room - 1 - address, ~(uint32_t)address);
    if (below + above > INT32_MAX) {
        below = least(below, INT32_MAX - least(above, INT32_MAX / 2));
        above = least(above, INT32_MAX - below);
    }
    window->lowest = address - below;
    window->room = below + above + 1;
}

bool HOST_NAME(open_window)(const struct gang *gang, struct segment_state *state, unsigned guard, uint64_t address)
{
    const struct guard_site *site = &state->segment->guards[guard];
    struct window *window = &state->windows[guard];
    if (!holds(window, address)) {
        const uint64_t start = (uint64_t)(int64_t)site->reach_start;
        struct known_region region = {.size = state->lds_bytes};
        if (!site->is_lds)
            HOST_NAME(find_region)(&region, gang->space, address + start, site->rights);
        struct window found = *window;
        found.lowest = region.base - start;
        found.room = remaining(region.size + 1, (uint64_t)(int64_t)site->reach_end - start);
        found.to_host = (uintptr_t)region.data - region.base;
        if (site->is_narrow && holds(&found, address))
            narrow(&found, address);
        /* A wave with no lanes on has no address to speak of, but needs some window. */
        if (holds(&found, address) || (site->is_lds && !window->room && found.room)) {
            *window = found;
            return true;
        }
    }
    window->misses++;
    return false;
}

TOUCHES_GUEST_MEMORY void HOST_NAME(gather_rows)(vec *rows, const uint8_t *origin, vec offsets, unsigned bytes,
                                                 bool has_halves)
{
    int32_t each[VEC_LANES];
    store_vec(each, offsets);
    KEEP_IN_MEMORY(each);
    switch (bytes) {
    case 1: load_anywhere(rows, origin, each, 1); break;
    case 2: load_anywhere(rows, origin, each, 2); break;
    case 4: load_anywhere(rows, origin, each, 4); break;
    case 8: load_anywhere(rows, origin, each, 8); break;
    case 12: load_anywhere(rows, origin, each, 12); break;
    default: load_anywhere(rows, origin, each, 16); break;
    }
    for (unsigned i = 0; has_halves && i < dwords_in(bytes); i++)
        rows[i] = from_lower_slots(rows[i]);
}

/* This is bound by the host's loads, so it makes one for two offsets. */
TOUCHES_GUEST_MEMORY void HOST_NAME(count_in_lds)(uint8_t *origin, const vreg *offsets, uint32_t amount)
{
    UNROLLED
    for (int lane = 0; lane < WAVE_LANES; lane += 2) {
        uint64_t pair;
        memcpy(&pair, &offsets->u32[lane], sizeof pair);
        *(uint32_t *)(origin + (uint32_t)pair) += amount;
        *(uint32_t *)(origin + (pair >> 32)) += amount;
    }
}

TOUCHES_GUEST_MEMORY void HOST_NAME(add_in_lds)(uint8_t *origin, const vec *offsets, lane_set lanes, vec amounts)
{
    while (lanes) {
        const unsigned lane = take_lowest(&lanes);
        *(uint32_t *)(origin + (*offsets)[lane]) += amounts[lane];
    }
}

enum method { SCATTERING, IN_ROWS };

ALWAYS_INLINE void store_waves(struct staged_store store, const struct staged_places *places, const vreg *data,
                               slot_set slots, unsigned bytes, enum method method)
{
    for (; slots; slots &= slots - 1) {
        const size_t slot = lowest_slot(slots);
        const vreg *offsets = store.pattern ? store.pattern : &places->offsets[slot];
        for (size_t which = 0; which < store.address_count; which++) {
            const vreg *values = data + (slot * store.address_count + which) * dwords_in(bytes);
            UNROLLED_IF_WIDE
            for (int part = 0; part < VREG_PARTS; part++) {
                uint8_t *origin = (uint8_t *)((uintptr_t)places->origins[slot][part] + (uintptr_t)store.offsets[which]);
                const lane_set lanes = places->lanes[slot][part];
                if (!lanes)
                    continue;
                if (method == IN_ROWS && LIKELY(lanes == low_bits(VEC_LANES)))
                    store_adjacent(origin, values, part, store.half_shift, bytes);
                else if (method == IN_ROWS && bytes == sizeof(uint32_t))
                    store_masked_i32(origin, mask32_of_bits(lanes), load_part(values, part));
                else
                    scatter_parts(origin, offsets, lanes << part * VEC_LANES, values, store.half_shift, bytes, part, 1);
            }
        }
    }
}

ALWAYS_INLINE void store_either_way(const struct staged_store *store, const struct staged_places *places,
                                    const vreg *data, slot_set slots, unsigned bytes)
{
    if (store->is_adjacent)
        store_waves(*store, places, data, slots, bytes, IN_ROWS);
    else
        store_waves(*store, places, data, slots, bytes, SCATTERING);
}

TOUCHES_GUEST_MEMORY void HOST_NAME(store_staged)(const struct staged_store *store, const struct staged_places *places,
                                                  const vreg *data, slot_set slots)
{
    switch (store->bytes) {
    case 1: store_either_way(store, places, data, slots, 1); break;
    case 2: store_either_way(store, places, data, slots, 2); break;
    case 4: store_either_way(store, places, data, slots, 4); break;
    case 8: store_either_way(store, places, data, slots, 8); break;
    case 12: store_waves(*store, places, data, slots, 12, SCATTERING); break;
    default: store_either_way(store, places, data, slots, 16); break;
    }
}
