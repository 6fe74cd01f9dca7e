/* Stores for the waves that a guard has placed. */
#include "emu/amdgpu/interpreter/memory/scatter.h"

/* So many are stored sooner one by one than under a mask. */
enum { FEW_LANES = HAS_MASK_REGISTERS ? 1 : 8 };

ALWAYS_INLINE int half_shift_of(const struct vector_access *access, unsigned bytes)
{
    return bytes < 4 && access->opcode.half == HIGH_HALF ? 16 : 0;
}

ALWAYS_INLINE void store_adjacent_waves(const struct gang *gang, const struct vector_access *access, unsigned which,
                                        slot_set slots, unsigned bytes)
{
    const struct address_guard *guard = access->guard;
    const uint8_t *registers = (const uint8_t *)gang_vgpr(gang, 0, access->registers[which]);
    const size_t wave_stride = gang->wave_stride;
    const int half_shift = half_shift_of(access, bytes);
    ptrdiff_t starts[VREG_PARTS];
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++)
        starts[part] = (ptrdiff_t)access->offsets[which] + guard->pattern.offsets.i32[part * VEC_LANES];
    for (; slots; slots &= slots - 1) {
        const size_t slot = lowest_slot(slots);
        uint8_t *origin = guard->origins[slot];
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            store_adjacent(origin + starts[part], (const vreg *)(registers + slot * wave_stride), part, half_shift,
                           bytes);
    }
}

/* A lower half writes to both its addresses before the upper half does to either. */
ALWAYS_INLINE void store_patterned(const struct gang *gang, const struct vector_access *access, slot_set slots,
                                   unsigned bytes)
{
    for (slot_set now = access->address_count > 1 ? lower_slots(gang, slots) : slots; slots; now = slots &= ~now)
        for (unsigned which = 0; which < access->address_count; which++)
            store_adjacent_waves(gang, access, which, now, bytes);
}

ALWAYS_INLINE void store_by_lanes(const struct gang *gang, const struct vector_access *access, slot_set slots,
                                  unsigned bytes)
{
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, false);
    while (slots) {
        unsigned slot = take_lowest(&slots);
        for (unsigned which = 0; which < access->address_count; which++) {
            const struct placed_wave wave = place_wave(access, &offsets, slot, which);
            const vreg *data = gang_vgpr(gang, slot, access->registers[which]);
            if (bytes == 4 && __builtin_popcount(wave.lanes) > FEW_LANES && has_stride(wave, bytes)) {
                UNROLLED
                for (int part = 0; part < VREG_PARTS; part++)
                    store_masked_i32(adjacent_part(wave, part), lanes_of_part(wave.lanes, part), load_part(data, part));
            } else if (wave.lanes) {
                store_anywhere(wave.origin, wave.offsets, wave.lanes, data, half_shift_of(access, bytes), bytes);
            }
        }
    }
}

#define STORE_HANDLER(bytes)                                                                                           \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE void store_by_lanes_##bytes(const struct gang *gang,                              \
                                                                 const struct vector_access *access, slot_set slots)   \
    {                                                                                                                  \
        store_by_lanes(gang, access, slots, bytes);                                                                    \
    }                                                                                                                  \
    TOUCHES_GUEST_MEMORY static const struct uop *store_##bytes(struct gang *gang, const struct uop *uop)              \
    {                                                                                                                  \
        const struct vector_access *access = uop->data;                                                                \
        slot_set placed = access->guard->patterned | access->guard->scattered;                                         \
        slot_set adjacent = bytes != 12 && access->guard->pattern.part_stride == bytes ? access->guard->patterned : 0; \
        store_patterned(gang, access, adjacent, bytes);                                                                \
        if (placed != adjacent)                                                                                        \
            store_by_lanes_##bytes(gang, access, placed & ~adjacent);                                                  \
        prefetch_ahead(access);                                                                                        \
        return after_access(gang, uop, placed);                                                                        \
    }

STORE_HANDLER(1)
STORE_HANDLER(2)
STORE_HANDLER(4)
STORE_HANDLER(8)
STORE_HANDLER(12)
STORE_HANDLER(16)

uop_handler *HOST_NAME(store_handler)(const struct vector_access *access)
{
    static uop_handler *const handlers[] = {[1] = store_1, [2] = store_2,   [4] = store_4,
                                            [8] = store_8, [12] = store_12, [16] = store_16};
    return handlers[access->bytes];
}

TOUCHES_GUEST_MEMORY void HOST_NAME(scatter_registers)(uint8_t *origin, const vreg *offsets, lane_set lanes,
                                                       const vreg *data, unsigned bytes)
{
    switch (bytes) {
    case 1: store_anywhere(origin, offsets, lanes, data, 0, 1); break;
    case 2: store_anywhere(origin, offsets, lanes, data, 0, 2); break;
    case 4: store_anywhere(origin, offsets, lanes, data, 0, 4); break;
    case 8: store_anywhere(origin, offsets, lanes, data, 0, 8); break;
    case 12: store_anywhere(origin, offsets, lanes, data, 0, 12); break;
    default: store_anywhere(origin, offsets, lanes, data, 0, 16); break;
    }
}
