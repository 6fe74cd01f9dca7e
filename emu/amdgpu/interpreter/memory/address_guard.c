#include "emu/amdgpu/interpreter/memory/address_guard.h"

#include "emu/amdgpu/reference/memory/buffer_resource.h"

enum addressing {
    LDS_OFFSETS,
    POINTERS,      /* a register pair */
    BASE_OFFSETS,  /* from a scalar base */
    BUFFER_OFFSETS /* from a descriptor's base, and within its records */
};

enum {
    LONGEST_LEARNING_PAUSE = 256,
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

/* A wave's addresses are `base + (value << shift)`, where `value` is the register with any sign bit flipped. The
 * accesses of lanes whose value is below `value_end` are wholly inside the descriptor, and from `clipped_from` on
 * wholly outside. */
struct wave_base {
    uint64_t base, value_end, clipped_from;
};

#define ALL_VALUES (UINT64_C(1) << 32)

ALWAYS_INLINE uint64_t remaining(uint64_t total, uint64_t used) { return total > used ? total - used : 0; }

/* Any but a plain buffer of bytes leaves every lane undecided. */
ALWAYS_INLINE struct wave_base buffer_base(struct gang *gang, const struct survey *survey, unsigned slot)
{
    struct buffer_resource buffer = buffer_resource_of(
        row_pair(gang, survey->base, slot), row_pair(gang, survey->base + row_offset(2), slot), gang->features);
    uint64_t skipped = gang_row(gang, survey->scalar_offset)[slot];
    if (!buffer.is_buffer || !buffer.is_bound || buffer.check != CHECK_BYTES || buffer.swizzle_bytes ||
        buffer.adds_lane)
        return (struct wave_base){0, 0, ALL_VALUES};
    return (struct wave_base){
        .base = buffer.base + skipped,
        .value_end = least(remaining(buffer.records + 1, skipped + (uint32_t)survey->reach_end),
                           ALL_VALUES - (uint32_t)survey->reach_end),
        .clipped_from = remaining(buffer.records, skipped + (uint32_t)survey->reach_start),
    };
}

ALWAYS_INLINE struct wave_base base_of(struct gang *gang, const struct survey *survey, unsigned slot, int lane,
                                       enum addressing addressing)
{
    uint64_t sign_bias = (uint64_t)survey->sign_bit << survey->shift;
    switch (addressing) {
    case LDS_OFFSETS: return (struct wave_base){-sign_bias, ALL_VALUES};
    case POINTERS:
        return (struct wave_base){(uint64_t)gang_vgpr(gang, slot, survey->address)[1].u32[lane] << 32, ALL_VALUES};
    case BASE_OFFSETS: return (struct wave_base){row_pair(gang, survey->base, slot) - sign_bias, ALL_VALUES};
    default: return buffer_base(gang, survey, slot);
    }
}

/* Atomics check alignment in host memory, which must then agree with the guest's. */
ALWAYS_INLINE void update_survey_region(struct survey *survey, const struct space *space, uint64_t address)
{
    update_region(&survey->region, space, address + (uint64_t)(int64_t)survey->reach_start, survey->rights);
    if (survey->alignment_mask && ((uintptr_t)survey->region.data - survey->region.base) % sizeof(uint64_t))
        survey->region.size = 0;
}

/* Finds the frame around one lane's value. It is narrow enough for offsets within it to be 32 bits with a sign. */
static bool find_frame(const struct gang *gang, struct survey *survey, uint64_t base, uint32_t lane_value, bool is_ds)
{
    const unsigned shift = survey->shift;
    const uint64_t value = lane_value ^ survey->sign_bit, address = base + (value << shift);
    const bool is_lds = is_ds || (survey->is_flat && base == SHARED_APERTURE);
    struct known_region region = {is_ds ? 0 : SHARED_APERTURE, gang->dispatch->lds_bytes, NULL,
                                  gang->dispatch->lds_bytes};
    survey->frame.is_found = false;
    if (!is_lds && base >= PRIVATE_APERTURE && survey->is_flat)
        return false;
    if (!is_lds) {
        update_survey_region(survey, gang->space, address);
        region = survey->region;
    }
    const uint64_t bytes_before = address + (uint64_t)(int64_t)survey->reach_start - region.base;
    const uint64_t extent = (uint64_t)(survey->reach_end - survey->reach_start), widest = INT32_MAX >> shift;
    if (extent > region.size || bytes_before > region.size - extent)
        return false;

    uint64_t below = least(bytes_before >> shift, value);
    uint64_t above = least((region.size - extent - bytes_before) >> shift, UINT32_MAX - value);
    if (below + above > widest) {
        below = least(below, widest / 2);
        above = least(above, widest - below);
    }
    survey->frame = (struct frame){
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

ALWAYS_INLINE bool frame_holds(const struct gang *gang, const struct frame *frame, uint64_t base,
                               enum addressing addressing)
{
    bool is_lds = addressing == LDS_OFFSETS || (addressing == POINTERS && frame->is_lds);
    return frame->is_found && (addressing == LDS_OFFSETS || frame->base == base) &&
           frame->stamp == (is_lds ? gang->dispatch->lds_bytes : gang->space->revision);
}

/* Makes the survey's frame one that holds this value, if there is any. */
ALWAYS_INLINE bool update_frame(const struct gang *gang, struct survey *survey, uint64_t base, uint32_t value,
                                enum addressing addressing)
{
    return LIKELY(frame_holds(gang, &survey->frame, base, addressing) &&
                  value - survey->frame.lowest <= survey->frame.range) ||
           find_frame(gang, survey, base, value, addressing == LDS_OFFSETS);
}

/* How many of the frame's values, from its lowest up, a descriptor lets through. */
ALWAYS_INLINE uint64_t usable_values(const struct frame *frame, struct wave_base base, enum addressing addressing)
{
    uint64_t values = frame->range + UINT64_C(1);
    return addressing == BUFFER_OFFSETS ? least(values, remaining(base.value_end, frame->lowest)) : values;
}

ALWAYS_INLINE uintptr_t lds_of(const struct gang *gang, size_t slot)
{
    return (uintptr_t)gang->waves[slot].workgroup->lds;
}

/* What the pattern expects of each lane's address register, less lane 0's. */
ALWAYS_INLINE void find_differences(vec differences[VREG_PARTS], const struct pattern *pattern, unsigned shift)
{
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        differences[part] = shr_i32(load_part(&pattern->offsets, part), (int)shift);
}

ALWAYS_INLINE vec pattern_errors(const vreg *address, const vec differences[VREG_PARTS])
{
    vec errors = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        errors |= load_part(address, part) ^ (differences[part] + address->u32[0]);
    return errors;
}

/* For waves with the base of the first. Pointers with another upper half do not match. With `all_or_none`, one test at
 * the end does for the gang. */
ALWAYS_INLINE slot_set match_in_frame(struct gang *gang, struct survey *survey, slot_set slots,
                                      enum addressing addressing, bool is_flat_lds, struct wave_base base,
                                      bool all_or_none)
{
    const struct frame frame = survey->frame;
    const uint32_t span = (uint32_t)(survey->pattern.highest - survey->pattern.lowest);
    const uint64_t values = usable_values(&frame, base, addressing);
    /* Lane 0's value less `lowest` must be below `room`. */
    const uint32_t lowest = frame.lowest - (uint32_t)survey->pattern.lowest, room = (uint32_t)remaining(values, span);
    const unsigned shift = addressing == BASE_OFFSETS ? survey->shift : 0;
    const uintptr_t origin = frame.origin + ((uintptr_t)(uint32_t)-survey->pattern.lowest << shift);
    const uint8_t *addresses = (const uint8_t *)gang_vgpr(gang, 0, survey->address);
    const size_t wave_stride = gang->wave_stride;
    const vec upper_half = splat_i32((uint32_t)(base.base >> 32));

    vec differences[VREG_PARTS];
    find_differences(differences, &survey->pattern, shift);
    slot_set matched = slots;
    vec any_errors = {0};
    uint32_t highest = 0;
    do {
        size_t slot = take_slot(&slots);
        const vreg *address = (const vreg *)(addresses + slot * wave_stride);
        vec errors = pattern_errors(address, differences);
        if (addressing == POINTERS) {
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++)
                errors |= load_part(address + 1, part) ^ upper_half;
        }
        uint32_t value = address->u32[0] - lowest;
        survey->origins[slot] = (uint8_t *)(origin + ((uintptr_t)value << shift) +
                                            (addressing == LDS_OFFSETS || is_flat_lds ? lds_of(gang, slot) : 0));
        any_errors |= errors;
        highest = value > highest ? value : highest;
        if (!all_or_none && UNLIKELY(value >= room || !is_zero(errors)))
            matched &= ~(1u << slot);
    } while (slots);
    return all_or_none && (highest >= room || !is_zero(any_errors)) ? 0 : matched;
}

/* For waves with scalar bases of their own, all in the region of the first. */
ALWAYS_INLINE slot_set match_each_base(struct gang *gang, struct survey *survey, slot_set slots,
                                       enum addressing addressing)
{
    const struct known_region region = survey->region;
    const unsigned shift = survey->shift;
    const int64_t lowest = survey->pattern.lowest, span = survey->pattern.highest - lowest;
    const uint64_t first_byte = (uint64_t)(lowest * (1 << shift) + survey->reach_start);
    const uint64_t room =
        remaining(region.size + 1, (uint64_t)((span << shift) + survey->reach_end - survey->reach_start));
    vec differences[VREG_PARTS];
    find_differences(differences, &survey->pattern, shift);
    slot_set matched = slots;
    do {
        unsigned slot = take_slot(&slots);
        const vreg *address = gang_vgpr(gang, slot, survey->address);
        struct wave_base base = base_of(gang, survey, slot, 0, addressing);
        uint64_t value = address->u32[0] ^ survey->sign_bit, within = base.base + (value << shift) - region.base;
        survey->origins[slot] = (uint8_t *)((uintptr_t)region.data + within);
        if (UNLIKELY(value + (uint64_t)lowest >= remaining(base.value_end, (uint64_t)span) ||
                     within + first_byte >= room || !is_zero(pattern_errors(address, differences))))
            matched &= ~(1u << slot);
    } while (slots);
    return matched;
}

ALWAYS_INLINE bool bases_agree(struct gang *gang, const struct survey *survey, slot_set slots,
                               enum addressing addressing)
{
    if (addressing == BUFFER_OFFSETS)
        return rows_agree(gang, survey->base, 4, slots) && rows_agree(gang, survey->scalar_offset, 1, slots);
    return addressing != BASE_OFFSETS || rows_agree(gang, survey->base, 2, slots);
}

ALWAYS_INLINE slot_set match_pattern(struct gang *gang, struct survey *survey, slot_set slots,
                                     enum addressing addressing)
{
    const unsigned first = (unsigned)__builtin_ctz(slots);
    const uint32_t value = gang_vgpr(gang, first, survey->address)->u32[0];
    const struct wave_base base = base_of(gang, survey, first, 0, addressing);
    if (!bases_agree(gang, survey, slots, addressing)) {
        update_survey_region(survey, gang->space, base.base + ((uint64_t)(value ^ survey->sign_bit) << survey->shift));
        return match_each_base(gang, survey, slots, addressing);
    }
    if (!update_frame(gang, survey, base.base, value, addressing))
        return 0;
    slot_set matched = match_in_frame(gang, survey, slots, addressing, survey->frame.is_lds, base, false);
    survey->is_routine = matched == gang->active && (addressing == LDS_OFFSETS || !survey->frame.is_lds);
    return matched;
}

/* The lanes that are inside the descriptor. False if it cuts through one's access, or an offset could wrap. */
ALWAYS_INLINE bool clip_lanes(const struct survey *survey, const vreg *address, struct wave_base base, lane_set *lanes)
{
    uint64_t clipped_end = ALL_VALUES - (uint32_t)survey->reach_start;
    lane_set inside = base.value_end ? ~lanes_outside(address, 0, (uint32_t)(base.value_end - 1)) : 0, clipped = 0;
    if (base.clipped_from < clipped_end)
        clipped = ~lanes_outside(address, (uint32_t)base.clipped_from, (uint32_t)(clipped_end - 1 - base.clipped_from));
    bool decided = (*lanes & ~(inside | clipped)) == 0;
    *lanes &= inside;
    return decided;
}

ALWAYS_INLINE bool place_scattered(struct gang *gang, struct survey *survey, unsigned slot, enum addressing addressing)
{
    const struct frame *frame = &survey->frame;
    const vreg *address = gang_vgpr(gang, slot, survey->address);
    lane_set lanes = slot_exec(gang, slot);
    struct wave_base base = base_of(gang, survey, slot, lanes ? __builtin_ctz(lanes) : 0, addressing);
    if (addressing == BUFFER_OFFSETS && !clip_lanes(survey, address, base, &lanes))
        return false;
    if (addressing == LDS_OFFSETS)
        lanes &= lanes_outside(address, FIRST_PREDICATING_ADDRESS, PREDICATING_ADDRESSES - 1);
    survey->lanes[slot] = lanes;
    if (!lanes)
        return true;
    uint32_t value = address->u32[__builtin_ctz(lanes)];
    if (!update_frame(gang, survey, base.base, value, addressing))
        return false;

    lane_set stray = lanes_outside(address, frame->lowest, frame->range);
    if (addressing == POINTERS)
        stray |= lanes_outside(address + 1, (uint32_t)(base.base >> 32), 0);
    if (survey->alignment_mask)
        stray |= lanes_misaligned(survey, address, value);
    survey->origins[slot] = (uint8_t *)(frame->origin + ((value - frame->lowest) << survey->shift) +
                                        (frame->is_lds ? lds_of(gang, slot) : 0));
    survey->origin_values[slot] = value;
    return (stray & lanes) == 0;
}

/* Gathers and histograms: one test for waves that have all their lanes, if these lie anywhere in one frame. */
ALWAYS_INLINE bool place_all_scattered(struct gang *gang, struct survey *survey, slot_set slots,
                                       enum addressing addressing)
{
    const unsigned first = (unsigned)__builtin_ctz(slots);
    const uint32_t first_value = gang_vgpr(gang, first, survey->address)->u32[0];
    const struct wave_base base = base_of(gang, survey, first, 0, addressing);
    if (!bases_agree(gang, survey, slots, addressing) ||
        !update_frame(gang, survey, base.base, first_value, addressing))
        return false;
    const struct frame frame = survey->frame;
    const bool is_plain = survey->shift == 0 && (int32_t)frame.lowest <= (int32_t)(frame.lowest + frame.range);
    const uintptr_t origin = frame.origin - (is_plain ? (uintptr_t)(intptr_t)(int32_t)frame.lowest : 0);
    const uint8_t *addresses = (const uint8_t *)gang_vgpr(gang, 0, survey->address);
    const size_t wave_stride = gang->wave_stride;

    vec highest = {0}, differing_bits = {0}, errors = {0};
    while (slots) {
        size_t slot = take_slot(&slots);
        const vreg *address = (const vreg *)(addresses + slot * wave_stride);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            highest = max_u32(highest, load_part(address, part) - frame.lowest);
            differing_bits |= load_part(address, part) ^ first_value;
            if (addressing == POINTERS)
                errors |= load_part(address + 1, part) ^ (uint32_t)(base.base >> 32);
        }
        survey->origins[slot] = (uint8_t *)(origin + (frame.is_lds ? lds_of(gang, slot) : 0));
        survey->origin_values[slot] = is_plain ? 0 : frame.lowest;
        survey->lanes[slot] = ALL_LANES;
    }
    errors |= differing_bits & survey->alignment_mask >> survey->shift;
    errors |= vec_of_mask32(~gt_u32(splat_i32((uint32_t)usable_values(&frame, base, addressing)), highest));
    survey->has_plain_offsets = is_plain && is_zero(errors);
    return is_zero(errors);
}

ALWAYS_INLINE slot_set slots_with_all_lanes(const struct gang *gang)
{
    if (gang->full_exec)
        return gang->active;
    slot_set full = 0;
    UNROLLED
    for (int slot = 0; slot < GANG_SLOTS; slot += VEC_LANES)
        full |= (slot_set)bits_of_mask32(eq_i32(load_vec(&gang->rows[SGPR_EXEC_LO][slot]), ~(vec){0})) << slot;
    return full & gang->active;
}

/* Between one run and the next, the interpreter is busy for longer than the processor's own prefetcher looks ahead. The
 * steps are taken two at a time, so that two gangs may take turns. */
ALWAYS_INLINE void predict_addresses(struct survey *survey)
{
    uint32_t *earlier = survey->earlier_origins,
             origin = (uint32_t)(uintptr_t)survey->origins[__builtin_ctz(survey->patterned)];
    int32_t step = (int32_t)(origin - earlier[1]);
    bool is_steady = origin - earlier[1] == earlier[0] - earlier[2];
    bool is_worthwhile = survey->region.size >= SMALLEST_PREFETCHED_REGION &&
                         survey->pattern.part_span < WIDEST_PREFETCHED_PART &&
                         (step >= CACHE_LINE_BYTES || step <= -CACHE_LINE_BYTES);
    survey->lookahead = is_steady && is_worthwhile ? step : 0;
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

ALWAYS_INLINE slot_set find_patterned(struct gang *gang, struct survey *survey, slot_set full,
                                      enum addressing addressing)
{
    for (bool is_learnt = false;; is_learnt = true) {
        slot_set patterned =
            is_learnt || is_worth_matching(survey->misses) ? match_pattern(gang, survey, full, addressing) : 0;
        if (patterned && !is_learnt)
            survey->misses = 0;
        if (patterned || is_learnt || !is_worth_learning(survey->misses++))
            return patterned;
        HOST_NAME(learn_pattern)(survey, gang_vgpr(gang, (unsigned)__builtin_ctz(full), survey->address));
    }
}

/* The first wave speaks for all, since access_rest is right whatever the addresses. */
ALWAYS_INLINE bool seems_private(const struct gang *gang, const struct survey *survey)
{
    const unsigned slot = (unsigned)__builtin_ctz(gang->active);
    const lane_set exec = slot_exec(gang, slot);
    return survey->is_flat && exec &&
           gang_vgpr(gang, slot, survey->address)[1].u32[__builtin_ctz(exec)] >= PRIVATE_APERTURE >> 32;
}

ALWAYS_INLINE void survey_in_full(struct gang *gang, struct survey *survey, enum addressing addressing)
{
    const slot_set full = slots_with_all_lanes(gang);
    survey->is_routine = survey->has_plain_offsets = false;
    if (addressing == POINTERS && seems_private(gang, survey)) {
        survey->patterned = survey->scattered = 0;
        return;
    }
    survey->patterned = full ? find_patterned(gang, survey, full, addressing) : 0;
    if (addressing != LDS_OFFSETS && survey->patterned)
        predict_addresses(survey);

    slot_set others = gang->active & ~survey->patterned, scattered = others;
    if (others && (others & ~full || !place_all_scattered(gang, survey, others, addressing))) {
        while (others) {
            unsigned slot = take_slot(&others);
            if (!place_scattered(gang, survey, slot, addressing))
                scattered &= ~(1u << slot);
        }
    }
    survey->scattered = scattered;
}

/* True if all is as it was last time. It calls nothing, so it needs no stack frame. */
ALWAYS_INLINE bool survey_as_routine(struct gang *gang, struct survey *survey, enum addressing addressing)
{
    const slot_set slots = gang->active;
    if (!survey->is_routine || slots_with_all_lanes(gang) != slots || !bases_agree(gang, survey, slots, addressing))
        return false;
    const struct wave_base base = base_of(gang, survey, (unsigned)__builtin_ctz(slots), 0, addressing);
    if (!frame_holds(gang, &survey->frame, base.base, addressing) ||
        match_in_frame(gang, survey, slots, addressing, false, base, true) != slots)
        return false;
    survey->patterned = slots;
    survey->misses = 0;
    if (addressing != LDS_OFFSETS)
        predict_addresses(survey);
    return true;
}

#define SURVEY_HANDLER(name, addressing)                                                   \
    OUT_OF_LINE const struct uop *name##_in_full(struct gang *gang, const struct uop *uop) \
    {                                                                                      \
        survey_in_full(gang, uop->data, addressing);                                       \
        NEXT(gang, uop);                                                                   \
    }                                                                                      \
    const struct uop *HOST_NAME(name)(struct gang * gang, const struct uop *uop)           \
    {                                                                                      \
        if (!survey_as_routine(gang, uop->data, addressing))                               \
            return name##_in_full(gang, uop);                                              \
        NEXT(gang, uop);                                                                   \
    }

SURVEY_HANDLER(survey_lds, LDS_OFFSETS)
SURVEY_HANDLER(survey_pointers, POINTERS)
SURVEY_HANDLER(survey_offsets, BASE_OFFSETS)
SURVEY_HANDLER(survey_buffer, BUFFER_OFFSETS)
