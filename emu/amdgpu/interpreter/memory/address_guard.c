#include "emu/amdgpu/interpreter/memory/wave_base.h"

enum addressing {
    LDS_OFFSETS,
    POINTERS,      /* a register pair */
    BASE_OFFSETS,  /* from a scalar base */
    BUFFER_OFFSETS /* from a descriptor's base, and within its records */
};

enum {
    LONGEST_LEARNING_PAUSE = 256,
    PARTIAL_PAUSE = 7,
    SMALLEST_PREFETCHED_REGION = 4 << 20, /* less stays in cache */
    WIDEST_PREFETCHED_PART = 8 * VEC_BYTES,
};

void HOST_NAME(find_region)(struct known_region *known, const struct space *space, uint64_t address, unsigned rights)
{
    const struct region *region = space_find(space, address);
    *known = (struct known_region){.revision = space->revision};
    if (region && (region->allowed & rights) == rights)
        *known = (struct known_region){region->base, region->size, region->data, space->revision};
}

ALWAYS_INLINE struct buffer_resource buffer_in(struct gang *gang, const struct address_guard *guard, unsigned slot)
{
    return buffer_resource_of(row_pair(gang, guard->base, slot), row_pair(gang, guard->base + row_offset(2), slot),
                              gang->features);
}

ALWAYS_INLINE struct wave_base base_of(struct gang *gang, const struct address_guard *guard, unsigned slot, int lane,
                                       enum addressing addressing)
{
    uint64_t sign_bias = (uint64_t)guard->sign_bit << guard->shift;
    switch (addressing) {
    case LDS_OFFSETS: return (struct wave_base){-sign_bias, ALL_VALUES};
    case POINTERS:
        return (struct wave_base){(uint64_t)gang_vgpr(gang, slot, guard->address)[1].u32[lane] << 32, ALL_VALUES};
    case BASE_OFFSETS: return (struct wave_base){row_pair(gang, guard->base, slot) - sign_bias, ALL_VALUES};
    default:
        return buffer_base(buffer_in(gang, guard, slot), gang_row(gang, guard->scalar_offset)[slot], gang->features,
                           guard->is_indexed, guard->reach_start, guard->reach_end);
    }
}

/* Atomics check alignment in host memory, which must then agree with the guest's. */
ALWAYS_INLINE void update_guard_region(struct address_guard *guard, const struct space *space, uint64_t address)
{
    update_region(&guard->region, space, address + (uint64_t)(int64_t)guard->reach_start, guard->rights);
    if (guard->alignment_mask && ((uintptr_t)guard->region.data - guard->region.base) % sizeof(uint64_t))
        guard->region.size = 0;
}

/* Finds the TLB entry around one lane's value. It is narrow enough for offsets within it to be 32 bits with a sign. */
static bool refill_tlb(const struct gang *gang, struct address_guard *guard, uint64_t base, uint32_t lane_value,
                       bool is_ds)
{
    const unsigned shift = guard->shift;
    const uint64_t value = lane_value ^ guard->sign_bit, address = base + (value << shift);
    const bool is_lds = is_ds || (guard->is_flat && base == SHARED_APERTURE);
    struct known_region region = {is_ds ? 0 : SHARED_APERTURE, gang->dispatch->lds_bytes, NULL,
                                  gang->dispatch->lds_bytes};
    guard->tlb.is_found = false;
    if (!is_lds && base >= PRIVATE_APERTURE && guard->is_flat)
        return false;
    if (!is_lds) {
        update_guard_region(guard, gang->space, address);
        region = guard->region;
    }
    const uint64_t bytes_before = address + (uint64_t)(int64_t)guard->reach_start - region.base;
    const uint64_t extent = (uint64_t)(guard->reach_end - guard->reach_start), widest = INT32_MAX >> shift;
    if (extent > region.size || bytes_before > region.size - extent)
        return false;

    uint64_t below = least(bytes_before >> shift, value);
    uint64_t above = least((region.size - extent - bytes_before) >> shift, UINT32_MAX - value);
    if (below + above > widest) {
        below = least(below, widest / 2);
        above = least(above, widest - below);
    }
    guard->tlb = (struct tlb_entry){
        .base = base,
        .stamp = region.revision,
        .origin = (uintptr_t)region.data + (address - (below << shift) - region.base),
        .lowest = lane_value - (uint32_t)below,
        .range = (uint32_t)(below + above),
        .is_found = true,
        .is_lds = is_lds,
    };
    return true;
}

ALWAYS_INLINE bool tlb_holds(const struct gang *gang, const struct tlb_entry *entry, uint64_t base,
                             enum addressing addressing)
{
    bool is_lds = addressing == LDS_OFFSETS || (addressing == POINTERS && entry->is_lds);
    return entry->is_found && (addressing == LDS_OFFSETS || entry->base == base) &&
           entry->stamp == (is_lds ? gang->dispatch->lds_bytes : gang->space->revision);
}

/* Makes the guard's entry one that holds this value, if there is any. */
ALWAYS_INLINE bool update_tlb(const struct gang *gang, struct address_guard *guard, uint64_t base, uint32_t value,
                              enum addressing addressing)
{
    return LIKELY(tlb_holds(gang, &guard->tlb, base, addressing) && value - guard->tlb.lowest <= guard->tlb.range) ||
           refill_tlb(gang, guard, base, value, addressing == LDS_OFFSETS);
}

/* How many of the entry's values, from its lowest up, a descriptor lets through. */
ALWAYS_INLINE uint64_t usable_values(const struct tlb_entry *entry, struct wave_base base, enum addressing addressing)
{
    uint64_t values = entry->range + UINT64_C(1);
    return addressing == BUFFER_OFFSETS ? least(values, remaining(base.value_end, entry->lowest)) : values;
}

ALWAYS_INLINE uintptr_t lds_of(const struct gang *gang, size_t slot) { return (uintptr_t)gang->lds[slot]; }

/* What the pattern expects of each lane's address register, less lane 0's. */
ALWAYS_INLINE void find_differences(vec differences[VREG_PARTS], const struct pattern *pattern, unsigned shift)
{
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        differences[part] = shr_i32(load_part(&pattern->offsets, part), (int)shift);
}

ALWAYS_INLINE vec pattern_errors(const vreg *address, const vec differences[VREG_PARTS], int part)
{
    return load_part(address, part) ^ (differences[part] + address->u32[0]);
}

ALWAYS_INLINE bool fits_pattern(const vreg *address, const vec differences[VREG_PARTS])
{
    vec errors = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        errors |= pattern_errors(address, differences, part);
    return is_zero(errors);
}

/* With the last two, one test at the end does for the gang. */
enum matching { EACH_WAVE, ALL_OR_NONE, ALL_OR_NONE_UNDER_EXEC };

/* For waves with the base of the first. Pointers with another upper half do not match. */
ALWAYS_INLINE slot_set match_in_entry(struct gang *gang, struct address_guard *guard, slot_set slots,
                                      enum addressing addressing, bool is_flat_lds, struct wave_base base,
                                      enum matching matching)
{
    const struct tlb_entry entry = guard->tlb;
    const uint32_t span = (uint32_t)(guard->pattern.highest - guard->pattern.lowest);
    const uint64_t values = usable_values(&entry, base, addressing);
    /* Lane 0's value less `lowest` must be below `room`. */
    const uint32_t lowest = entry.lowest - (uint32_t)guard->pattern.lowest, room = (uint32_t)remaining(values, span);
    const unsigned shift = addressing == BASE_OFFSETS ? guard->shift : 0;
    const uintptr_t origin = entry.origin + ((uintptr_t)(uint32_t)-guard->pattern.lowest << shift);
    const int32_t offset = guard->address;
    const vec upper_half = splat_i32((uint32_t)(base.base >> 32));

    vec differences[VREG_PARTS];
    find_differences(differences, &guard->pattern, shift);
    slot_set matched = slots;
    vec any_errors = {0};
    uint32_t highest = 0;
    for (slots = not_empty(slots); slots; slots &= slots - 1) {
        const size_t slot = lowest_slot(slots);
        const vreg *address = (const vreg *)(gang->vgprs[slot] + offset);
        vec errors = matching == EACH_WAVE ? (vec){0} : any_errors;
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            vec more = errors | pattern_errors(address, differences, part);
            if (addressing == POINTERS)
                more |= load_part(address + 1, part) ^ upper_half;
            errors =
                matching == ALL_OR_NONE_UNDER_EXEC ? select_i32(exec_of_part(gang, slot, part), more, errors) : more;
        }
        uint32_t value = address->u32[0] - lowest;
        guard->origins[slot] = (uint8_t *)(origin + ((uintptr_t)value << shift) +
                                           (addressing == LDS_OFFSETS || is_flat_lds ? lds_of(gang, slot) : 0));
        any_errors = errors;
        highest = value > highest ? value : highest;
        if (matching == EACH_WAVE && UNLIKELY(value >= room || !is_zero(errors)))
            matched &= ~(1u << slot);
    }
    return matching != EACH_WAVE && (highest >= room || !is_zero(any_errors)) ? 0 : matched;
}

/* For waves with scalar bases of their own, all in the region of the first. */
ALWAYS_INLINE slot_set match_each_base(struct gang *gang, struct address_guard *guard, slot_set slots,
                                       enum addressing addressing)
{
    const struct known_region region = guard->region;
    const unsigned shift = guard->shift;
    const int64_t lowest = guard->pattern.lowest, span = guard->pattern.highest - lowest;
    const uint64_t first_byte = (uint64_t)(lowest * (1 << shift) + guard->reach_start);
    const uint64_t room =
        remaining(region.size + 1, (uint64_t)((span << shift) + guard->reach_end - guard->reach_start));
    vec differences[VREG_PARTS];
    find_differences(differences, &guard->pattern, shift);
    slot_set matched = slots;
    do {
        unsigned slot = take_lowest(&slots);
        const vreg *address = gang_vgpr(gang, slot, guard->address);
        struct wave_base base = base_of(gang, guard, slot, 0, addressing);
        uint64_t value = address->u32[0] ^ guard->sign_bit, within = base.base + (value << shift) - region.base;
        guard->origins[slot] = (uint8_t *)((uintptr_t)region.data + within);
        if (UNLIKELY(value + (uint64_t)lowest >= remaining(base.value_end, (uint64_t)span) ||
                     within + first_byte >= room || !fits_pattern(address, differences)))
            matched &= ~(1u << slot);
    } while (slots);
    return matched;
}

ALWAYS_INLINE bool bases_agree(struct gang *gang, const struct address_guard *guard, slot_set slots,
                               enum addressing addressing)
{
    if (addressing == BUFFER_OFFSETS)
        return rows_agree(gang, guard->base, 4, slots) && rows_agree(gang, guard->scalar_offset, 1, slots);
    return addressing != BASE_OFFSETS || rows_agree(gang, guard->base, 2, slots);
}

ALWAYS_INLINE slot_set match_pattern(struct gang *gang, struct address_guard *guard, slot_set slots,
                                     enum addressing addressing)
{
    const unsigned first = (unsigned)__builtin_ctz(slots);
    const uint32_t value = gang_vgpr(gang, first, guard->address)->u32[0];
    const struct wave_base base = base_of(gang, guard, first, 0, addressing);
    if (!bases_agree(gang, guard, slots, addressing)) {
        update_guard_region(guard, gang->space, base.base + ((uint64_t)(value ^ guard->sign_bit) << guard->shift));
        return match_each_base(gang, guard, slots, addressing);
    }
    if (!update_tlb(gang, guard, base.base, value, addressing))
        return 0;
    slot_set matched = match_in_entry(gang, guard, slots, addressing, guard->tlb.is_lds, base, EACH_WAVE);
    guard->is_routine = matched == slots;
    return matched;
}

/* The lanes that are inside the descriptor. False if it cuts through one's access, or an offset could wrap. */
ALWAYS_INLINE bool clip_lanes(const struct address_guard *guard, const vreg *address, struct wave_base base,
                              lane_set *lanes)
{
    lane_set inside = 0, clipped = 0;
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        const vec values = load_part(address, part);
        inside |= (lane_set)bits_of_mask32(are_inside(values, base)) << part * VEC_LANES;
        clipped |= (lane_set)bits_of_mask32(are_clipped(values, base, guard->reach_start)) << part * VEC_LANES;
    }
    bool decided = (*lanes & ~(inside | clipped)) == 0;
    *lanes &= inside;
    return decided;
}

/* Results are often stored by one lane, at a base of its wave's own. A TLB entry would be found anew for each. */
ALWAYS_INLINE bool place_lone_lane(const struct gang *gang, struct address_guard *guard, unsigned slot, uint64_t base,
                                   uint32_t value)
{
    const uint64_t address = base + ((uint64_t)(value ^ guard->sign_bit) << guard->shift);
    update_guard_region(guard, gang->space, address);
    const uint64_t within = address - guard->region.base, extent = (uint64_t)(guard->reach_end - guard->reach_start);
    guard->origins[slot] = (uint8_t *)((uintptr_t)guard->region.data + within);
    guard->origin_values[slot] = value;
    return within + (uint64_t)(int64_t)guard->reach_start < remaining(guard->region.size + 1, extent);
}

ALWAYS_INLINE bool place_scattered(struct gang *gang, struct address_guard *guard, unsigned slot,
                                   enum addressing addressing)
{
    const struct tlb_entry *entry = &guard->tlb;
    const vreg *address = gang_vgpr(gang, slot, guard->address);
    lane_set lanes = slot_exec(gang, slot);
    struct wave_base base = base_of(gang, guard, slot, lanes ? __builtin_ctz(lanes) : 0, addressing);
    if (addressing == BUFFER_OFFSETS && !clip_lanes(guard, address, base, &lanes))
        return false;
    if (addressing == LDS_OFFSETS)
        lanes &= lanes_outside(address, FIRST_PREDICATING_ADDRESS, PREDICATING_ADDRESSES - 1);
    guard->lanes[slot] = lanes;
    if (!lanes)
        return true;
    uint32_t value = address->u32[__builtin_ctz(lanes)];
    if (addressing == BASE_OFFSETS && !(lanes & (lanes - 1)))
        return place_lone_lane(gang, guard, slot, base.base, value);
    if (!update_tlb(gang, guard, base.base, value, addressing))
        return false;

    lane_set stray = lanes_outside(address, entry->lowest, entry->range);
    if (addressing == POINTERS)
        stray |= lanes_outside(address + 1, (uint32_t)(base.base >> 32), 0);
    if (guard->alignment_mask)
        stray |= lanes_misaligned(guard, address, value);
    guard->origins[slot] = (uint8_t *)(entry->origin + ((value - entry->lowest) << guard->shift) +
                                       (entry->is_lds ? lds_of(gang, slot) : 0));
    guard->origin_values[slot] = value;
    return (stray & lanes) == 0;
}

/* Gathers and histograms: one test for waves that have all their lanes, if these lie anywhere in one TLB entry. */
ALWAYS_INLINE bool place_all_scattered(struct gang *gang, struct address_guard *guard, slot_set slots,
                                       enum addressing addressing)
{
    const unsigned first = (unsigned)__builtin_ctz(slots);
    const uint32_t first_value = gang_vgpr(gang, first, guard->address)->u32[0];
    const struct wave_base base = base_of(gang, guard, first, 0, addressing);
    if (!bases_agree(gang, guard, slots, addressing) || !update_tlb(gang, guard, base.base, first_value, addressing))
        return false;
    const struct tlb_entry entry = guard->tlb;
    const bool is_plain = guard->shift == 0 && (int32_t)entry.lowest <= (int32_t)(entry.lowest + entry.range);
    const uintptr_t origin = entry.origin - (is_plain ? (uintptr_t)(intptr_t)(int32_t)entry.lowest : 0);
    const uint8_t *addresses = (const uint8_t *)gang_vgpr(gang, 0, guard->address);
    const size_t wave_stride = gang->wave_stride;

    vec highest = {0}, differing_bits = {0}, errors = {0};
    while (slots) {
        size_t slot = take_lowest(&slots);
        const vreg *address = (const vreg *)(addresses + slot * wave_stride);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            highest = max_u32(highest, load_part(address, part) - entry.lowest);
            differing_bits |= load_part(address, part) ^ first_value;
            if (addressing == POINTERS)
                errors |= load_part(address + 1, part) ^ (uint32_t)(base.base >> 32);
        }
        guard->origins[slot] = (uint8_t *)(origin + (entry.is_lds ? lds_of(gang, slot) : 0));
        guard->origin_values[slot] = is_plain ? 0 : entry.lowest;
        guard->lanes[slot] = ALL_LANES;
    }
    errors |= differing_bits & guard->alignment_mask >> guard->shift;
    errors |= vec_of_mask32(~gt_u32(splat_i32((uint32_t)usable_values(&entry, base, addressing)), highest));
    guard->has_plain_offsets = is_plain && is_zero(errors);
    return is_zero(errors);
}

/* Between one run and the next, the interpreter is busy for longer than the processor's own prefetcher looks ahead. The
 * steps are taken two at a time, so that two gangs may take turns. */
ALWAYS_INLINE void predict_addresses(struct address_guard *guard)
{
    uint32_t *earlier = guard->earlier_origins,
             origin = (uint32_t)(uintptr_t)guard->origins[__builtin_ctz(guard->patterned)];
    int32_t step = (int32_t)(origin - earlier[1]);
    bool is_steady = origin - earlier[1] == earlier[0] - earlier[2];
    bool is_worthwhile = guard->region.size >= SMALLEST_PREFETCHED_REGION &&
                         guard->pattern.part_span < WIDEST_PREFETCHED_PART &&
                         (step >= CACHE_LINE_BYTES || step <= -CACHE_LINE_BYTES);
    guard->lookahead = is_steady && is_worthwhile ? step : 0;
    earlier[2] = earlier[1];
    earlier[1] = earlier[0];
    earlier[0] = origin;
}

/* While no pattern lasts, learning grows rarer, and in the end only a pattern that was just learnt is tried. */
ALWAYS_INLINE bool is_worth_matching(uint32_t misses)
{
    return misses < LONGEST_LEARNING_PAUSE || misses % LONGEST_LEARNING_PAUSE == 1;
}
ALWAYS_INLINE bool is_worth_learning(uint32_t misses)
{
    return (misses & (misses - 1)) == 0 || misses % LONGEST_LEARNING_PAUSE == 0;
}

ALWAYS_INLINE slot_set find_patterned(struct gang *gang, struct address_guard *guard, slot_set full,
                                      enum addressing addressing)
{
    for (bool is_learnt = false;; is_learnt = true) {
        slot_set patterned =
            is_learnt || is_worth_matching(guard->misses) ? match_pattern(gang, guard, full, addressing) : 0;
        if (patterned && !is_learnt)
            guard->misses = 0;
        if (patterned || is_learnt || !is_worth_learning(guard->misses++))
            return patterned;
        HOST_NAME(learn_pattern)(guard, gang_vgpr(gang, (unsigned)__builtin_ctz(full), guard->address));
    }
}

/* The first wave speaks for all, since access_rest is right whatever the addresses. */
ALWAYS_INLINE bool seems_private(struct gang *gang, const struct address_guard *guard, enum addressing addressing)
{
    const unsigned slot = (unsigned)__builtin_ctz(gang->active);
    if (addressing == BUFFER_OFFSETS)
        return (uint16_t)gang_row(gang, guard->base + row_offset(1))[slot] == SCRATCH_BACKING >> 32;
    const lane_set exec = slot_exec(gang, slot);
    return addressing == POINTERS && guard->is_flat && exec &&
           gang_vgpr(gang, slot, guard->address)[1].u32[__builtin_ctz(exec)] >= PRIVATE_APERTURE >> 32;
}

/* Sorts the waves, once it is known which have matched the pattern. */
ALWAYS_INLINE void place_others(struct gang *gang, struct address_guard *guard, slot_set matched,
                                enum addressing addressing)
{
    const slot_set idle = slots_holding(gang, row_offset(ROW_SLOT_EXEC), 0);
    guard->patterned = matched & whole_waves(gang, matched | idle);
    if (addressing != LDS_OFFSETS && guard->patterned)
        predict_addresses(guard);

    slot_set others = gang->active & ~guard->patterned, scattered = others;
    guard->has_plain_offsets = false;
    if (others && (others & ~gang->full_slots || !place_all_scattered(gang, guard, others, addressing))) {
        while (others) {
            unsigned slot = take_lowest(&others);
            if (!place_scattered(gang, guard, slot, addressing))
                scattered &= ~(1u << slot);
        }
    }
    guard->scattered = scattered & whole_waves(gang, scattered | guard->patterned);
    guard->is_routine &= addressing == LDS_OFFSETS || !guard->tlb.is_lds;
}

/* True if these waves are as the full ones were last time. It calls nothing, so it needs no stack frame. */
ALWAYS_INLINE bool check_as_routine(struct gang *gang, struct address_guard *guard, slot_set slots,
                                    enum matching matching, enum addressing addressing)
{
    if (!guard->is_routine || !bases_agree(gang, guard, slots, addressing))
        return false;
    const struct wave_base base = base_of(gang, guard, (unsigned)lowest_slot(slots), 0, addressing);
    if (!tlb_holds(gang, &guard->tlb, base.base, addressing) ||
        !match_in_entry(gang, guard, slots, addressing, false, base, matching))
        return false;
    guard->misses = 0;
    return true;
}

ALWAYS_INLINE void place_as_patterned(const struct gang *gang, struct address_guard *guard, bool has_partial,
                                      enum addressing addressing)
{
    guard->patterned = gang->active;
    guard->scattered = 0;
    guard->has_partial = has_partial;
    if (addressing != LDS_OFFSETS)
        predict_addresses(guard);
}

ALWAYS_INLINE bool check_partial_as_routine(struct gang *gang, struct address_guard *guard, enum addressing addressing)
{
    if (guard->needs_all_lanes)
        return false;
    if (guard->partial_pause) {
        guard->partial_pause--;
        return false;
    }
    const bool fits = check_as_routine(gang, guard, gang->active, ALL_OR_NONE_UNDER_EXEC, addressing);
    guard->partial_pause = !fits && guard->is_routine ? PARTIAL_PAUSE : 0;
    return fits;
}

ALWAYS_INLINE void check_in_full(struct gang *gang, struct address_guard *guard, enum addressing addressing)
{
    const slot_set full = gang->full_slots;
    guard->has_partial = false;
    guard->is_routine = full && !gang->full_exec && check_as_routine(gang, guard, full, ALL_OR_NONE, addressing);
    if (seems_private(gang, guard, addressing)) {
        guard->patterned = guard->scattered = 0;
        return;
    }
    const slot_set matched = guard->is_routine || !full ? full : find_patterned(gang, guard, full, addressing);
    place_others(gang, guard, matched, addressing);
}

#define GUARD_HANDLER(name, addressing)                                                    \
    OUT_OF_LINE const struct uop *name##_in_full(struct gang *gang, const struct uop *uop) \
    {                                                                                      \
        check_in_full(gang, uop->data, addressing);                                        \
        NEXT(gang, uop);                                                                   \
    }                                                                                      \
    OUT_OF_LINE const struct uop *name##_partial(struct gang *gang, const struct uop *uop) \
    {                                                                                      \
        if (!check_partial_as_routine(gang, uop->data, addressing))                        \
            return name##_in_full(gang, uop);                                              \
        place_as_patterned(gang, uop->data, true, addressing);                             \
        NEXT(gang, uop);                                                                   \
    }                                                                                      \
    const struct uop *HOST_NAME(name)(struct gang * gang, const struct uop *uop)           \
    {                                                                                      \
        if (!gang->full_exec)                                                              \
            return name##_partial(gang, uop);                                              \
        if (!check_as_routine(gang, uop->data, gang->active, ALL_OR_NONE, addressing))     \
            return name##_in_full(gang, uop);                                              \
        place_as_patterned(gang, uop->data, false, addressing);                            \
        NEXT(gang, uop);                                                                   \
    }

GUARD_HANDLER(guard_lds, LDS_OFFSETS)
GUARD_HANDLER(guard_pointers, POINTERS)
GUARD_HANDLER(guard_offsets, BASE_OFFSETS)
GUARD_HANDLER(guard_buffer, BUFFER_OFFSETS)

/* On gfx8. Compilers set a limit that clips nothing, so any other is left to the reference. */
const struct uop *HOST_NAME(guard_limited_lds)(struct gang *gang, const struct uop *uop)
{
    struct address_guard *guard = uop->data;
    const int32_t m0 = row_offset(SGPR_M0);
    if (LIKELY(rows_agree(gang, m0, 1, gang->active) &&
               lds_limit_in(gang_row(gang, m0)[__builtin_ctz(gang->active)]) >= gang->dispatch->lds_bytes))
        return HOST_NAME(guard_lds)(gang, uop);
    guard->patterned = guard->scattered = 0;
    guard->is_routine = guard->has_plain_offsets = guard->has_partial = false;
    NEXT(gang, uop);
}

const struct uop *HOST_NAME(guard_indexed_buffer)(struct gang *gang, const struct uop *uop)
{
    const struct address_guard *guard = uop->data;
    for (slot_set slots = gang->active; slots;) {
        const unsigned slot = take_lowest(&slots);
        const struct buffer_resource buffer = buffer_in(gang, guard, slot);
        const uint32_t index_end = UNDECIDED_POSITION / 2 >> (31 - __builtin_clz(buffer.stride | 1)) >> 1;
        const uint32_t offset_end = check_with_index(&buffer, gang->features) == CHECK_INDEX
                                        ? UNDECIDED_POSITION / 2
                                        : (uint32_t)remaining(buffer.stride + 1, (uint32_t)guard->reach_end);
        const vreg *indices = gang_vgpr(gang, slot, guard->indices);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            const vec index = load_part(indices, part);
            const vec offset = guard->has_offsets ? load_part(indices + 1, part) : (vec){0};
            const vec position = select_i32(gt_u32(splat_i32(index_end), index) & gt_u32(splat_i32(offset_end), offset),
                                            index * buffer.stride + offset, splat_i32(UNDECIDED_POSITION));
            store_part(
                gang_vgpr(gang, slot, guard->address), part,
                select_i32(gt_u32(splat_i32((uint32_t)buffer.records), index), position, splat_i32(CLIPPED_POSITION)));
        }
    }
    return HOST_NAME(guard_buffer)(gang, uop);
}
