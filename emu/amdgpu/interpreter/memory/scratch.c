/* Scratch. Each dword of private memory is a row with a word for each lane, so a common offset is a register copy. */
#include "emu/amdgpu/interpreter/memory/access.h"
#include "emu/amdgpu/reference/memory/buffer_resource.h"

/* `words` holds the lanes' aligned words, and `shifts` where the access starts in each. */
ALWAYS_INLINE vec loaded_value(const struct vector_access *access, vec words, vec shifts, vec old)
{
    return access->bytes >= 4
               ? words
               : place_narrow(access->opcode, access->kept_bits, access->bytes, shr_each_u32(words, shifts), old);
}

ALWAYS_INLINE vec stored_words(const struct vector_access *access, vec words, vec shifts, vec data)
{
    if (access->bytes >= 4)
        return data;
    vec field = shl_each_i32(splat_i32((uint32_t)low_bits(8u * access->bytes)), shifts);
    return select_bits(field, shl_each_i32(data >> (access->opcode.half == HIGH_HALF ? 16 : 0), shifts), words);
}

/* An access is taken only if it keeps within its dwords. */
ALWAYS_INLINE uint32_t alignment_mask(const struct vector_access *access)
{
    return (access->bytes < 4 ? access->bytes : 4u) - 1;
}

ALWAYS_INLINE bool access_rows(struct gang *gang, const struct vector_access *access, unsigned slot, uint32_t offset)
{
    struct wave *wave = &gang->waves[slot];
    const lane_set exec = slot_exec(gang, slot);
    const bool is_load = access->opcode.action == ACTION_LOAD;
    if (offset & alignment_mask(access) || (uint64_t)offset + access->bytes > gang->dispatch->scratch_bytes)
        return false;
    vreg *rows = (vreg *)wave->scratch + offset / 4, *registers = gang_vgpr(gang, slot, access->registers[0]);
    if (!is_load)
        mark_scratch_dirty(wave, offset + access->bytes);
    const vec shifts = splat_i32(offset % 4 * 8);
    for (unsigned dword = 0; dword < opcode_dwords(&access->opcode); dword++) {
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            vec words = load_part(rows + dword, part), data = load_part(registers + dword, part);
            if (is_load)
                write_lanes(registers + dword, part, exec, loaded_value(access, words, shifts, data));
            else
                write_lanes(rows + dword, part, exec, stored_words(access, words, shifts, data));
        }
    }
    return true;
}

/* Only a store above all earlier ones has to find its highest lane. */
static void mark_lanes_dirty(struct wave *wave, const vreg *offsets, lane_set lanes, uint32_t bytes)
{
    uint32_t dirty_end = (uint32_t)(wave->scratch_dirty / WAVE_LANES);
    if (dirty_end >= bytes)
        lanes &= lanes_outside(offsets, 0, dirty_end - bytes);
    while (lanes)
        mark_scratch_dirty(wave, offsets->u32[take_lowest(&lanes)] + bytes);
}

/* Each lane's offset is `base` plus its scaled address register. */
static bool access_by_lanes(struct gang *gang, const struct vector_access *access, unsigned slot, uint32_t base)
{
    struct wave *wave = &gang->waves[slot];
    const lane_set exec = slot_exec(gang, slot);
    const uint32_t limit = gang->dispatch->scratch_bytes;
    vreg offsets, places;
    vec any_offset = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec offset = (load_part(gang_vgpr(gang, slot, access->address), part) << access->shift) + base;
        offset = select_i32(lanes_of_part(exec, part), offset, (vec){0});
        store_part(&offsets, part, offset);
        store_part(&places, part, offset / 4 * VREG_BYTES + lane_numbers(part) * 4);
        any_offset |= offset;
    }
    if (access->bytes > limit || lanes_outside(&offsets, 0, limit - access->bytes) ||
        !is_zero(any_offset & alignment_mask(access)))
        return false;

    const bool is_load = access->opcode.action == ACTION_LOAD;
    if (!is_load)
        mark_lanes_dirty(wave, &offsets, exec, access->bytes);
    for (unsigned dword = 0; dword < opcode_dwords(&access->opcode); dword++) {
        uint8_t *rows = wave->scratch + dword * sizeof(vreg);
        vreg *reg = gang_vgpr(gang, slot, access->registers[0]) + dword, words;
        const bool is_plain = access->bytes >= 4 && (exec == ALL_LANES || !is_load);
        if (is_load || !is_plain)
            HOST_NAME(gather_lanes)(is_plain ? reg : &words, rows, &places, sizeof(uint32_t));
        for (int part = 0; !is_plain && part < VREG_PARTS; part++) {
            vec shifts = load_part(&offsets, part) % 4 * 8, data = load_part(reg, part);
            if (is_load)
                write_lanes(reg, part, exec, loaded_value(access, load_part(&words, part), shifts, data));
            else
                store_part(&words, part, stored_words(access, load_part(&words, part), shifts, data));
        }
        if (!is_load)
            HOST_NAME(scatter_registers)(rows, &places, exec, is_plain ? reg : &words, sizeof(uint32_t));
    }
    return true;
}

ALWAYS_INLINE bool access_wave(struct gang *gang, const struct vector_access *access, unsigned slot, uint32_t base)
{
    const lane_set exec = slot_exec(gang, slot);
    if (!exec)
        return true;
    if (access->address != NO_REGISTER) {
        const vreg *address = gang_vgpr(gang, slot, access->address);
        uint32_t first = address->u32[__builtin_ctz(exec)];
        if (lanes_outside(address, first, 0) & exec)
            return access_by_lanes(gang, access, slot, base);
        base += first << access->shift;
    }
    return access_rows(gang, access, slot, base);
}

OUT_OF_LINE slot_set access_waves(struct gang *gang, const struct vector_access *access, slot_set slots)
{
    slot_set done = 0;
    while (slots) {
        unsigned slot = take_lowest(&slots);
        done |=
            (slot_set)access_wave(gang, access, slot, gang_row(gang, access->base)[slot] + (uint32_t)access->offsets[0])
            << slot;
    }
    return done;
}

OUT_OF_LINE const struct uop *access_scratch(struct gang *gang, const struct uop *uop)
{
    return after_access(gang, uop, access_waves(gang, uop->data, gang->active));
}

/* Whole registers, to or from one offset in every wave. False, with nothing done, if they do not fit there. */
ALWAYS_INLINE bool copy_rows(struct gang *gang, const struct vector_access *access, uint32_t offset, bool is_load,
                             unsigned dwords, bool is_masked)
{
    const uint64_t end = offset + (uint64_t)dwords * sizeof(uint32_t);
    if (UNLIKELY(offset % sizeof(uint32_t) || end > gang->dispatch->scratch_bytes))
        return false;
    uint8_t *registers = (uint8_t *)gang_vgpr(gang, 0, access->registers[0]);
    const size_t wave_stride = gang->wave_stride;
    for (slot_set slots = gang->active; slots;) {
        const size_t slot = take_lowest(&slots);
        struct wave *wave = &gang->waves[slot];
        const lane_set exec = is_masked ? slot_exec(gang, slot) : ALL_LANES;
        vreg *row = (vreg *)wave->scratch + offset / 4, *reg = (vreg *)(registers + slot * wave_stride);
        vreg *to = is_load ? reg : row, *from = is_load ? row : reg;
        for (unsigned dword = 0; dword < dwords; dword++) {
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++) {
                if (is_masked)
                    write_lanes(to + dword, part, exec, load_part(from + dword, part));
                else
                    store_part(to + dword, part, load_part(from + dword, part));
            }
        }
        if (!is_load && UNLIKELY(wave->scratch_dirty < end * WAVE_LANES) && exec)
            mark_scratch_dirty(wave, (uint32_t)end);
    }
    return true;
}

/* Spills and unoptimised code, which address scratch by a scalar offset that all waves share. */
ALWAYS_INLINE const struct uop *run_spill(struct gang *gang, const struct uop *uop, bool is_load, unsigned dwords)
{
    const struct vector_access *access = uop->data;
    const uint32_t offset = gang_row(gang, access->base)[__builtin_ctz(gang->active)] + (uint32_t)access->offsets[0];
    if (!rows_agree(gang, access->base, 1, gang->active) ||
        !(gang->full_exec ? copy_rows(gang, access, offset, is_load, dwords, false)
                          : copy_rows(gang, access, offset, is_load, dwords, true)))
        return access_scratch(gang, uop);
    NEXT(gang, uop);
}

ALWAYS_INLINE unsigned dwords_of(const struct uop *uop)
{
    return ((const struct vector_access *)uop->data)->bytes / sizeof(uint32_t);
}

static const struct uop *spill_dword(struct gang *gang, const struct uop *uop)
{
    return run_spill(gang, uop, false, 1);
}
static const struct uop *reload_dword(struct gang *gang, const struct uop *uop)
{
    return run_spill(gang, uop, true, 1);
}
static const struct uop *spill_dwords(struct gang *gang, const struct uop *uop)
{
    return run_spill(gang, uop, false, dwords_of(uop));
}
static const struct uop *reload_dwords(struct gang *gang, const struct uop *uop)
{
    return run_spill(gang, uop, true, dwords_of(uop));
}

/* Up to gfx10, scratch lies behind a buffer descriptor. False for any other buffer. */
ALWAYS_INLINE bool find_private_start(struct gang *gang, const struct vector_access *access, unsigned slot,
                                      uint32_t *start)
{
    const struct buffer_resource buffer = buffer_resource_of(
        row_pair(gang, access->base, slot), row_pair(gang, access->base + row_offset(2), slot), gang->features);
    const bool is_private =
        is_private_buffer(&buffer, gang_row(gang, access->scalar_offset)[slot], gang->features, start);
    *start += (uint32_t)access->offsets[0];
    return is_private;
}

ALWAYS_INLINE bool have_one_start(struct gang *gang, const struct vector_access *access, slot_set slots)
{
    return rows_agree(gang, access->base, 4, slots) && rows_agree(gang, access->scalar_offset, 1, slots);
}

/* Whether every lane of the gang has this in its address register, as for a local variable. */
static bool all_have_offset(const struct gang *gang, const struct vector_access *access, uint32_t offset)
{
    vec wrong = {0};
    for (slot_set slots = gang->active; slots; slots &= slots - 1) {
        const vreg *address = gang_vgpr(gang, lowest_slot(slots), access->address);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            wrong |= load_part(address, part) ^ offset;
    }
    return is_zero(wrong);
}

/* Returns the waves that it has done. */
OUT_OF_LINE slot_set access_through_buffer(struct gang *gang, const struct vector_access *access, slot_set slots)
{
    const unsigned first = (unsigned)__builtin_ctz(slots);
    const bool is_alike = have_one_start(gang, access, slots);
    uint32_t start;
    bool is_private = find_private_start(gang, access, first, &start);
    if (is_alike && is_private && slots == gang->active && gang->full_exec && access->bytes == sizeof(uint32_t) &&
        access->address != NO_REGISTER) {
        const uint32_t offset = gang_vgpr(gang, first, access->address)->u32[0];
        if (all_have_offset(gang, access, offset) &&
            copy_rows(gang, access, start + offset, access->opcode.action == ACTION_LOAD, 1, false))
            return slots;
    }
    slot_set done = 0;
    while (slots) {
        const unsigned slot = take_lowest(&slots);
        is_private = is_alike ? is_private : find_private_start(gang, access, slot, &start);
        done |= (slot_set)(is_private && access_wave(gang, access, slot, start)) << slot;
    }
    return done;
}

/* A buffer access without an address register. */
ALWAYS_INLINE const struct uop *run_buffer_spill(struct gang *gang, const struct uop *uop, bool is_load)
{
    const struct vector_access *access = uop->data;
    uint32_t start;
    if (access->bytes != sizeof(uint32_t) || !have_one_start(gang, access, gang->active) ||
        !find_private_start(gang, access, (unsigned)__builtin_ctz(gang->active), &start) ||
        !(gang->full_exec ? copy_rows(gang, access, start, is_load, 1, false)
                          : copy_rows(gang, access, start, is_load, 1, true)))
        return after_access(gang, uop, 0);
    NEXT(gang, uop);
}

static const struct uop *spill_to_buffer(struct gang *gang, const struct uop *uop)
{
    return run_buffer_spill(gang, uop, false);
}
static const struct uop *reload_from_buffer(struct gang *gang, const struct uop *uop)
{
    return run_buffer_spill(gang, uop, true);
}

uop_handler *HOST_NAME(scratch_handler)(const struct vector_access *access)
{
    if (access->is_buffer)
        return access->opcode.action == ACTION_LOAD ? reload_from_buffer : spill_to_buffer;
    if (access->address != NO_REGISTER || access->bytes < sizeof(uint32_t))
        return access_scratch;
    if (access->opcode.action == ACTION_LOAD)
        return access->bytes == sizeof(uint32_t) ? reload_dword : reload_dwords;
    return access->bytes == sizeof(uint32_t) ? spill_dword : spill_dwords;
}

/* Of each lane's flat pointers to its own scratch. */
ALWAYS_INLINE vec private_upper_half(const struct gang *gang, int part)
{
    vec owner =
        gang->features->globally_addressable_scratch ? lane_numbers(part) << (FLAT_SCRATCH_LANE_SHIFT - 32) : (vec){0};
    return owner | (uint32_t)(PRIVATE_APERTURE >> 32);
}

/* Whether every active lane points into its own scratch, too low for the instruction's offset to carry it out. */
static bool points_to_scratch(const struct gang *gang, const struct vector_access *access, unsigned slot)
{
    const vreg *address = gang_vgpr(gang, slot, access->address);
    const lane_set exec = slot_exec(gang, slot);
    vec wrong = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec stray = (load_part(address + 1, part) ^ private_upper_half(gang, part)) | load_part(address, part) >> 31;
        wrong |= select_i32(lanes_of_part(exec, part), stray, (vec){0});
    }
    return is_zero(wrong);
}

/* Whether every lane of the gang points to this offset in its own scratch, as a pointer to a local variable does. */
static bool all_point_to(const struct gang *gang, const struct vector_access *access, uint32_t offset)
{
    vec upper_halves[VREG_PARTS], wrong = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        upper_halves[part] = private_upper_half(gang, part);
    for (slot_set slots = gang->active; slots; slots &= slots - 1) {
        const vreg *address = gang_vgpr(gang, lowest_slot(slots), access->address);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            wrong |= (load_part(address, part) ^ offset) | (load_part(address + 1, part) ^ upper_halves[part]);
    }
    return is_zero(wrong);
}

static bool access_variable(struct gang *gang, const struct vector_access *access)
{
    const uint32_t offset = gang_vgpr(gang, (unsigned)__builtin_ctz(gang->active), access->address)->u32[0];
    if (!gang->full_exec || access->bytes < sizeof(uint32_t) || offset > INT32_MAX ||
        !all_point_to(gang, access, offset))
        return false;
    const uint32_t start = offset + (uint32_t)access->offsets[0], dwords = access->bytes / sizeof(uint32_t);
    return access->opcode.action == ACTION_LOAD ? copy_rows(gang, access, start, true, dwords, false)
                                                : copy_rows(gang, access, start, false, dwords, false);
}

bool HOST_NAME(access_rest)(struct gang *gang, const struct vector_access *access, slot_set slots)
{
    const bool is_plain = access->opcode.action == ACTION_LOAD || access->opcode.action == ACTION_STORE;
    const bool may_reach_scratch = is_plain && access->is_flat && access->address != NO_REGISTER;
    if (is_plain && access->is_buffer && !(access->guard && access->guard->is_indexed))
        slots &= ~access_through_buffer(gang, access, slots);
    if (may_reach_scratch && slots == gang->active && access_variable(gang, access))
        return true;
    for (slot_set rest = may_reach_scratch ? slots : 0; rest;) {
        unsigned slot = take_lowest(&rest);
        if (points_to_scratch(gang, access, slot) && access_wave(gang, access, slot, (uint32_t)access->offsets[0]))
            slots &= ~(1u << slot);
    }
    return gang_execute_by_reference(gang, slots, access->pc);
}
