/* Loads for the waves that a guard has placed. */
#include "emu/amdgpu/interpreter/memory/shapes.h"

ALWAYS_INLINE void write_part(vreg *reg, int part, vec value, bool masked, mask32 lanes)
{
    store_part(reg, part, masked ? select_i32(lanes, value, load_part(reg, part)) : value);
}

/* Does `count` of the instruction's addresses, from `first` on. Their registers follow one another. */
ALWAYS_INLINE void load_patterned(const struct gang *gang, const struct vector_access *access, unsigned first,
                                  unsigned count, enum shape shape, unsigned bytes, bool masked)
{
    const struct address_guard *guard = access->guard;
    const struct memory_opcode opcode = access->opcode;
    const uint32_t kept_bits = access->kept_bits;
    const intptr_t registers = access->registers[first];
    const ptrdiff_t immediates[2] = {access->offsets[first], access->offsets[1]};
    const struct halfword_windows windows = guard->pattern.halfword_windows; /* a copy stays in host registers */
    ptrdiff_t starts[VREG_PARTS];
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        starts[part] = guard->pattern.part_starts[part];

    for (slot_set slots = guard->patterned; slots; slots &= slots - 1) {
        size_t slot = lowest_slot(slots);
        vreg *destination = (vreg *)(gang->vgprs[slot] + registers);
        const uint8_t *origin = guard->origins[slot];
        UNROLLED
        for (unsigned which = 0; which < count; which++, destination += dwords_in(bytes)) {
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++) {
                vec values[MAX_DWORDS];
                load_shaped(values, origin + immediates[which], &guard->pattern, &windows, part, starts[part], shape,
                            bytes);
                if (bytes < 4)
                    values[0] = place_narrow(opcode, kept_bits, bytes, values[0], load_part(destination, part));
                UNROLLED
                for (unsigned dword = 0; dword < dwords_in(bytes); dword++)
                    write_part(destination + dword, part, values[dword], masked, exec_of_part(gang, slot, part));
            }
        }
    }
}

/* False, with nothing done, unless the lanes are adjacent or all alike. */
ALWAYS_INLINE bool load_regular(const struct gang *gang, const struct vector_access *access, unsigned bytes,
                                bool masked)
{
    const int32_t stride = access->guard->pattern.part_stride;
    const bool is_adjacent = bytes != 12 && stride == (int32_t)bytes;
    if (!is_adjacent && stride != 0)
        return false;
    const bool is_pair = (bytes == 4 || bytes == 8) && access->address_count == 2;
    if (is_adjacent && is_pair)
        load_patterned(gang, access, 0, 2, ADJACENT, bytes, masked);
    else if (is_adjacent)
        load_patterned(gang, access, 0, 1, ADJACENT, bytes, masked);
    else if (is_pair)
        load_patterned(gang, access, 0, 2, SAME_ADDRESS, bytes, masked);
    else
        load_patterned(gang, access, 0, 1, SAME_ADDRESS, bytes, masked);
    return true;
}

ALWAYS_INLINE void load_irregular(const struct gang *gang, const struct vector_access *access, unsigned which,
                                  unsigned bytes, bool masked)
{
    const struct address_guard *guard = access->guard;
    /* The windows of a wider load may reach past what the guard has checked. */
    switch (irregular_shape(&guard->pattern, bytes, access->offsets[which] + guard->picked_bytes <= guard->reach_end)) {
    case IN_WINDOW: load_patterned(gang, access, which, 1, IN_WINDOW, bytes, masked); break;
    case IN_HALFWORD_WINDOWS: load_patterned(gang, access, which, 1, IN_HALFWORD_WINDOWS, bytes, masked); break;
    case IN_TWO_WINDOWS: load_patterned(gang, access, which, 1, IN_TWO_WINDOWS, bytes, masked); break;
    case QUADS_ADJACENT: load_patterned(gang, access, which, 1, QUADS_ADJACENT, bytes, masked); break;
    case QUADS_SAME_ADDRESS: load_patterned(gang, access, which, 1, QUADS_SAME_ADDRESS, bytes, masked); break;
    case IN_QUAD_WINDOW: load_patterned(gang, access, which, 1, IN_QUAD_WINDOW, bytes, masked); break;
    case IN_TWO_QUAD_WINDOWS: load_patterned(gang, access, which, 1, IN_TWO_QUAD_WINDOWS, bytes, masked); break;
    default: load_patterned(gang, access, which, 1, ANYWHERE, bytes, masked);
    }
}

ALWAYS_INLINE void load_every_lane(vreg *destination, const uint8_t *origin, const vreg *offsets, unsigned bytes)
{
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec values[MAX_DWORDS];
        load_anywhere(values, origin, &offsets->i32[part * VEC_LANES], bytes);
        UNROLLED
        for (unsigned dword = 0; dword < dwords_in(bytes); dword++)
            store_part(destination + dword, part, values[dword]);
    }
}

typedef void lane_loader(vreg *destination, const uint8_t *origin, const vreg *offsets);

/* Active lanes that are clipped load zero. */
ALWAYS_INLINE void write_loaded(vreg *destination, int part, const vec values[MAX_DWORDS], lane_set lanes,
                                lane_set exec, const struct vector_access *access, unsigned bytes)
{
    UNROLLED
    for (unsigned dword = 0; dword < dwords_in(bytes); dword++) {
        vec value = select_i32(lanes_of_part(lanes, part), values[dword], (vec){0});
        if (bytes < 4)
            value = place_narrow(access->opcode, access->kept_bits, bytes, value, load_part(destination, part));
        write_lanes(destination + dword, part, exec, value);
    }
}

/* It goes no further than the last lane that is on. */
ALWAYS_INLINE void load_some_lanes(vreg *destination, struct placed_wave wave, lane_set exec,
                                   const struct vector_access *access, unsigned bytes)
{
    const bool has_many = exec >> VEC_LANES; /* one part is gathered sooner than its shape is found */
    const bool is_adjacent = has_many && bytes == 4 && has_stride(wave, bytes);
    const bool is_alike = !wave.lanes || (has_many && has_stride(wave, 0));
    vec values[MAX_DWORDS] = {0};
    for (unsigned dword = 0; is_alike && wave.lanes && dword < dwords_in(bytes); dword++)
        values[dword] = splat_i32(load_element(first_address(wave) + 4 * dword, element_in(bytes)));
    const uint8_t *adjacent = is_adjacent ? adjacent_part(wave, 0) : NULL;
    for (int part = 0; part < VREG_PARTS && exec >> part * VEC_LANES; part++) {
        if (is_adjacent)
            values[0] = load_masked_i32((const void *)((uintptr_t)adjacent + (uintptr_t)part * VEC_BYTES),
                                        lanes_of_part(wave.lanes, part));
        else if (!is_alike)
            load_anywhere(values, wave.origin, &wave.offsets->i32[part * VEC_LANES], bytes);
        write_loaded(destination, part, values, wave.lanes, exec, access, bytes);
    }
}

ALWAYS_INLINE void load_scattered(const struct gang *gang, const struct vector_access *access, lane_loader *load_all,
                                  unsigned bytes)
{
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, access->address_count > 1);
    for (unsigned which = 0; which < access->address_count; which++) {
        for (slot_set slots = access->guard->scattered; slots;) {
            unsigned slot = take_lowest(&slots);
            struct placed_wave wave = place_wave(access, &offsets, slot, which);
            vreg *destination = gang_vgpr(gang, slot, access->registers[which]);
            if (bytes >= 4 && wave.lanes == ALL_LANES)
                load_all(destination, wave.origin, wave.offsets);
            else if (slot_exec(gang, slot))
                load_some_lanes(destination, wave, slot_exec(gang, slot), access, bytes);
        }
    }
}

/* False, with nothing done, unless every wave has all its lanes and the pattern, and that is regular. */
ALWAYS_INLINE bool load_as_usual(const struct gang *gang, const struct vector_access *access, unsigned bytes)
{
    const struct address_guard *guard = access->guard;
    return guard->patterned == gang->active && !guard->has_partial && !guard->lookahead &&
           load_regular(gang, access, bytes, false);
}

ALWAYS_INLINE void load_by_pattern(const struct gang *gang, const struct vector_access *access, unsigned bytes,
                                   bool masked)
{
    if (access->guard->patterned && !load_regular(gang, access, bytes, masked))
        for (unsigned which = 0; which < access->address_count; which++)
            load_irregular(gang, access, which, bytes, masked);
    prefetch_ahead(access);
}

/* Returns the waves that it has done. */
ALWAYS_INLINE slot_set load_placed(const struct gang *gang, const struct vector_access *access,
                                   void (*load_others)(const struct gang *, const struct vector_access *),
                                   unsigned bytes)
{
    load_by_pattern(gang, access, bytes, false);
    if (access->guard->scattered)
        load_others(gang, access);
    return access->guard->patterned | access->guard->scattered;
}

#define LOAD_HANDLER(bytes)                                                                                          \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE void load_every_lane_##bytes(vreg *destination, const uint8_t *origin,          \
                                                                  const vreg *offsets)                               \
    {                                                                                                                \
        load_every_lane(destination, origin, offsets, bytes);                                                        \
    }                                                                                                                \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE void load_scattered_##bytes(const struct gang *gang,                            \
                                                                 const struct vector_access *access)                 \
    {                                                                                                                \
        load_scattered(gang, access, load_every_lane_##bytes, bytes);                                                \
    }                                                                                                                \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE const struct uop *load_anyhow_##bytes(struct gang *gang, const struct uop *uop) \
    {                                                                                                                \
        return after_access(gang, uop, load_placed(gang, uop->data, load_scattered_##bytes, bytes));                 \
    }                                                                                                                \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE const struct uop *load_masked_##bytes(struct gang *gang, const struct uop *uop) \
    {                                                                                                                \
        load_by_pattern(gang, uop->data, bytes, true);                                                               \
        NEXT(gang, uop);                                                                                             \
    }                                                                                                                \
    TOUCHES_GUEST_MEMORY static const struct uop *load_##bytes(struct gang *gang, const struct uop *uop)             \
    {                                                                                                                \
        const struct vector_access *access = uop->data;                                                              \
        if (!load_as_usual(gang, access, bytes))                                                                     \
            return access->guard->has_partial ? load_masked_##bytes(gang, uop) : load_anyhow_##bytes(gang, uop);     \
        NEXT(gang, uop);                                                                                             \
    }

LOAD_HANDLER(1)
LOAD_HANDLER(2)
LOAD_HANDLER(4)
LOAD_HANDLER(8)
LOAD_HANDLER(12)
LOAD_HANDLER(16)

/* One wave makes all the loads before the next starts, since the rows of a whole gang seldom stay in the cache. */
TOUCHES_GUEST_MEMORY OUT_OF_LINE void load_rows_by_waves(const struct gang *gang, const struct row_loads *group)
{
    const struct address_guard *guard = group->loads->guard;
    for (slot_set slots = gang->active; slots;) {
        const unsigned slot = take_lowest(&slots);
        for (int part = 0; part < VREG_PARTS; part++) {
            for (const struct vector_access *access = group->loads; access < group->loads + group->count; access++) {
                vreg *destination = gang_vgpr(gang, slot, access->registers[0]);
                vec values[MAX_DWORDS];
                load_anywhere(values, guard->origins[slot] + access->offsets[0],
                              &guard->pattern.offsets.i32[part * VEC_LANES], MAX_LANE_BYTES);
                UNROLLED
                for (unsigned dword = 0; dword < MAX_DWORDS; dword++)
                    store_part(destination + dword, part, values[dword]);
            }
        }
    }
    prefetch_ahead(group->loads);
}

/* False if a wave fails. */
TOUCHES_GUEST_MEMORY OUT_OF_LINE bool load_rows_in_turn(struct gang *gang, const struct row_loads *group)
{
    for (const struct vector_access *access = group->loads; access < group->loads + group->count; access++) {
        const slot_set rest = gang->active & ~load_placed(gang, access, load_scattered_16, MAX_LANE_BYTES);
        if (UNLIKELY(rest) && !HOST_NAME(access_rest)(gang, access, rest))
            return false;
    }
    return true;
}

const struct uop *HOST_NAME(load_rows)(struct gang *gang, const struct uop *uop)
{
    const struct row_loads *group = uop->data;
    const struct address_guard *guard = group->loads->guard;
    if (guard->patterned == gang->active && guard->pattern.part_span >= VEC_LANES * MAX_LANE_BYTES)
        load_rows_by_waves(gang, group);
    else if (!load_rows_in_turn(gang, group))
        return NULL;
    NEXT(gang, uop);
}

/* An atomic load looks like a plain one, but its dwords must come from one access. Gathering makes that so, where the
 * shortcuts for lanes that are alike or close together read a dword at a time. */
TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set load_waves_whole(const struct gang *gang, const struct vector_access *access)
{
    const slot_set placed = access->guard->patterned | access->guard->scattered;
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, true);
    for (slot_set slots = placed; slots;) {
        const unsigned slot = take_lowest(&slots);
        const struct placed_wave wave = place_wave(access, &offsets, slot, 0);
        vreg loaded[MAX_DWORDS] = {0};
        if (wave.lanes)
            HOST_NAME(gather_lanes)(loaded, wave.origin, wave.offsets, access->bytes);
        for (int part = 0; part < VREG_PARTS; part++) {
            const vec values[MAX_DWORDS] = {load_part(loaded, part), load_part(loaded + 1, part),
                                            load_part(loaded + 2, part), load_part(loaded + 3, part)};
            write_loaded(gang_vgpr(gang, slot, access->registers[0]), part, values, wave.lanes, slot_exec(gang, slot),
                         access, access->bytes);
        }
    }
    return placed;
}

static const struct uop *load_whole(struct gang *gang, const struct uop *uop)
{
    const struct vector_access *access = uop->data;
    if (access->guard->patterned == gang->active && access->guard->pattern.part_stride == access->bytes)
        return access->bytes == 8 ? load_8(gang, uop) : load_16(gang, uop);
    return after_access(gang, uop, load_waves_whole(gang, access));
}

uop_handler *HOST_NAME(load_handler)(const struct vector_access *access)
{
    if (access->is_coherent && (access->bytes == 8 || access->bytes == 16))
        return load_whole;
    static uop_handler *const handlers[] = {[1] = load_1, [2] = load_2,   [4] = load_4,
                                            [8] = load_8, [12] = load_12, [16] = load_16};
    return handlers[access->bytes];
}

const struct uop *HOST_NAME(fold_or_load)(struct gang *gang, const struct uop *uop)
{
    const struct vector_access *access = uop->data;
    struct address_guard *guard = access->guard;
    const int32_t stride = guard->pattern.part_stride;
    guard->is_folding =
        guard->patterned == gang->active && !guard->lookahead && (stride == 0 || stride == sizeof(uint32_t));
    if (!guard->is_folding)
        return HOST_NAME(load_handler)(access)(gang, uop);
    NEXT(gang, uop);
}

void HOST_NAME(gather_lanes)(vreg *destination, const uint8_t *origin, const vreg *offsets, unsigned bytes)
{
    static lane_loader *const loaders[] = {[1] = load_every_lane_1,   [2] = load_every_lane_2,
                                           [4] = load_every_lane_4,   [8] = load_every_lane_8,
                                           [12] = load_every_lane_12, [16] = load_every_lane_16};
    loaders[bytes](destination, origin, offsets);
}
