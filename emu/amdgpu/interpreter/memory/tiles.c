/* What feeds matrix instructions: transposing loads, and copies between global memory and LDS. */
#include "emu/amdgpu/interpreter/memory/access.h"

typedef uint8_t quad_u8 __attribute__((vector_size(sizeof(quad))));
typedef uint16_t quad_u16 __attribute__((vector_size(sizeof(quad))));
typedef uint64_t quad_u64 __attribute__((vector_size(sizeof(quad))));

enum { GROUP_LANES = 8, GROUPS = WAVE_LANES / GROUP_LANES };

ALWAYS_INLINE quad_u16 interleave_rows_of_bytes(struct placed_wave wave, int first_lane, int step)
{
    uint64_t a, b;
    memcpy(&a, wave.origin + wave.offsets->i32[first_lane], sizeof a);
    memcpy(&b, wave.origin + wave.offsets->i32[first_lane + step], sizeof b);
    return (quad_u16)__builtin_shufflevector((quad_u8)(quad_u64){a}, (quad_u8)(quad_u64){b}, 0, 16, 1, 17, 2, 18, 3, 19,
                                             4, 20, 5, 21, 6, 22, 7, 23);
}

/* One dword for a group's eight lanes is two rows of halves, or four of bytes, interleaved. */
ALWAYS_INLINE void transpose_wave(struct placed_wave wave, vreg *destination, enum transposition transposition)
{
    for (int dword = 0; dword < (transposition == TRANSPOSE_16 ? 4 : 2); dword++) {
        quad quads[2 * GROUPS];
        UNROLLED
        for (int group = 0; group < GROUPS; group++) {
            const int step = transposition == TRANSPOSE_MFMA_8 ? 2 : 1;
            int row = transposition == TRANSPOSE_16  ? GROUP_LANES * group + 2 * dword
                      : transposition == TRANSPOSE_8 ? GROUP_LANES * group + 4 * dword
                                                     : group / 2 * 16 + group % 2 * (step == 1 ? 4 : 1) + 8 * dword;
            quad_u16 a = transposition == TRANSPOSE_16 ? (quad_u16)load_quad(wave.origin + wave.offsets->i32[row])
                                                       : interleave_rows_of_bytes(wave, row, step);
            quad_u16 b = transposition == TRANSPOSE_16 ? (quad_u16)load_quad(wave.origin + wave.offsets->i32[row + 1])
                                                       : interleave_rows_of_bytes(wave, row + 2 * step, step);
            quads[2 * group] = (quad)__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
            quads[2 * group + 1] = (quad)__builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            store_part(destination + dword, part, join_quads(quads + part * VEC_QUADS));
    }
}

/* gfx950's halves: one dword for four lanes is two rows of four, interleaved. */
ALWAYS_INLINE void transpose_short_rows(struct placed_wave wave, vreg *destination)
{
    UNROLLED
    for (int dword = 0; dword < 2; dword++) {
        quad quads[WAVE_LANES / 4];
        UNROLLED
        for (int i = 0; i < WAVE_LANES / 4; i++) {
            const int row = i / 4 * 16 + i % 4 + 8 * dword;
            uint64_t a, b;
            memcpy(&a, wave.origin + wave.offsets->i32[row], sizeof a);
            memcpy(&b, wave.origin + wave.offsets->i32[row + 4], sizeof b);
            quads[i] = (quad)__builtin_shufflevector((quad_u16)(quad_u64){a}, (quad_u16)(quad_u64){b}, 0, 8, 1, 9, 2,
                                                     10, 3, 11);
        }
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            store_part(destination + dword, part, join_quads(quads + part * VEC_QUADS));
    }
}

/* gfx950's elements of 4 or 6 bits, in squares of 16 lanes. The elements for four lanes are whole bytes. */
ALWAYS_INLINE void transpose_narrow(struct placed_wave wave, vreg *destination, int bits)
{
    enum { SIDE = 16 };
    for (int part = 0; part < VREG_PARTS; part++) {
        const int first = part * VEC_LANES;
        const vec shifts = lane_numbers(part) % 4 * (uint32_t)bits;
        vec words[3] = {0};
        UNROLLED
        for (int n = 0; n < SIDE; n++) {
            const uint8_t *row = wave.origin + wave.offsets->i32[first / SIDE * SIDE + n];
            quad quads[VEC_QUADS];
            UNROLLED
            for (int i = 0; i < VEC_QUADS; i++) {
                const uint8_t *from = row + (first % SIDE / 4 + i) * bits / 2;
                quads[i] = (quad){0} + (load_element(from, 2) | (bits == 6 ? (uint32_t)from[2] << 16 : 0));
            }
            const vec element = shr_each_u32(join_quads(quads), shifts) & ((1u << bits) - 1);
            words[n * bits / 32] |= element << n * bits % 32;
            if (n * bits % 32 + bits > 32)
                words[n * bits / 32 + 1] |= element >> (32 - n * bits % 32);
        }
        UNROLLED
        for (int dword = 0; dword < bits / 2; dword++)
            store_part(destination + dword, part, words[dword]);
    }
}

ALWAYS_INLINE void transpose_any(struct placed_wave wave, vreg *destination, enum transposition transposition)
{
    switch (transposition) {
    case TRANSPOSE_16: transpose_wave(wave, destination, TRANSPOSE_16); break;
    case TRANSPOSE_8: transpose_wave(wave, destination, TRANSPOSE_8); break;
    case TRANSPOSE_MFMA_16: transpose_short_rows(wave, destination); break;
    case TRANSPOSE_MFMA_8: transpose_wave(wave, destination, TRANSPOSE_MFMA_8); break;
    case TRANSPOSE_MFMA_6: transpose_narrow(wave, destination, 6); break;
    case TRANSPOSE_MFMA_4: transpose_narrow(wave, destination, 4); break;
    default: transpose_wave(wave, destination, TRANSPOSE_8_LDS); break;
    }
}

/* In wave64, gfx12 shares what the lower half would get between the two. */
TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set transpose_waves(const struct gang *gang, const struct vector_access *access)
{
    const struct address_guard *guard = access->guard;
    const bool shares = gang->features->wave64 && access->opcode.transposition < TRANSPOSE_MFMA_16;
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, guard, true);
    slot_set done = guard->patterned;
    for (slot_set slots = guard->scattered; slots;) { /* inactive lanes take part too, and have not been checked */
        const unsigned slot = take_lowest(&slots);
        done |= (slot_set)(guard->lanes[slot] == ALL_LANES) << slot;
    }
    done = whole_waves(gang, done);
    for (slot_set slots = shares ? lower_slots(gang, done) : done; slots;) {
        const unsigned slot = take_lowest(&slots), half_count = opcode_dwords(&access->opcode) / 2;
        vreg whole[MAX_LANE_BYTES / 4], *destination = gang_vgpr(gang, slot, access->registers[0]);
        transpose_any(place_wave(access, &offsets, slot, 0), shares ? whole : destination,
                      access->opcode.transposition);
        for (unsigned dword = 0; shares && dword < half_count; dword++) {
            destination[dword] = whole[dword];
            gang_vgpr(gang, slot + 1, access->registers[0])[dword] = whole[half_count + dword];
        }
    }
    return done;
}

const struct uop *HOST_NAME(load_transposed)(struct gang *gang, const struct uop *uop)
{
    return after_access(gang, uop, transpose_waves(gang, uop->data));
}

ALWAYS_INLINE void copy_lanes(struct placed_wave wave, uint8_t *lds, const vreg *lds_addresses,
                              const struct vector_access *access, unsigned bytes)
{
    const uint32_t immediate = (uint32_t)access->offsets[0];
    const bool to_lds = access->opcode.action == ACTION_COPY_TO_LDS;
    while (wave.lanes) {
        int lane = take_lowest(&wave.lanes);
        uint8_t *global = wave.origin + wave.offsets->i32[lane], *local = lds + (lds_addresses->u32[lane] + immediate);
        memcpy(to_lds ? local : global, to_lds ? global : local, bytes);
    }
}

TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set copy_waves(const struct gang *gang, const struct vector_access *access)
{
    const uint32_t immediate = (uint32_t)access->offsets[0];
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, true);
    slot_set done = 0;
    for (slot_set slots = access->guard->patterned | access->guard->scattered; slots;) {
        unsigned slot = take_lowest(&slots);
        const struct workgroup *workgroup = gang->waves[slot].workgroup;
        const vreg *lds_addresses = gang_vgpr(gang, slot, access->registers[0]);
        struct placed_wave wave = place_wave(access, &offsets, slot, 0);
        if (access->opcode.action == ACTION_COPY_TO_LDS)
            wave.lanes &= ~lanes_outside(lds_addresses, -immediate, MASKING_LDS_ADDRESS - 1);
        if (access->bytes > workgroup->lds_bytes ||
            lanes_outside(lds_addresses, -immediate, workgroup->lds_bytes - access->bytes) & wave.lanes)
            continue;
        switch (access->bytes) {
        case 1: copy_lanes(wave, workgroup->lds, lds_addresses, access, 1); break;
        case 4: copy_lanes(wave, workgroup->lds, lds_addresses, access, 4); break;
        case 8: copy_lanes(wave, workgroup->lds, lds_addresses, access, 8); break;
        default: copy_lanes(wave, workgroup->lds, lds_addresses, access, 16); break;
        }
        done |= 1u << slot;
    }
    return done;
}

const struct uop *HOST_NAME(copy_with_lds)(struct gang *gang, const struct uop *uop)
{
    return after_access(gang, uop, copy_waves(gang, uop->data));
}

/* Active lanes that are clipped get zeros. `bytes` is 4 or more, and `to` is the place of the slot's first lane. */
ALWAYS_INLINE void load_dwords_to_lds(uint8_t *to, struct placed_wave wave, lane_set exec, bool is_adjacent,
                                      unsigned bytes)
{
    const size_t stride = bytes == 4 ? 4 : MAX_LANE_BYTES;
    if (is_adjacent && bytes == stride) {
        UNROLLED
        for (size_t lane = 0; lane < WAVE_LANES; lane += VEC_LANES)
            memcpy(to + lane * stride, wave.origin + wave.offsets->i32[lane], VEC_LANES * stride);
    } else if (wave.lanes == ALL_LANES) {
        UNROLLED
        for (size_t lane = 0; lane < WAVE_LANES; lane++)
            memcpy(to + lane * stride, wave.origin + wave.offsets->i32[lane], bytes);
    } else {
        static const uint8_t zeros[MAX_LANE_BYTES];
        while (exec) {
            const unsigned lane = take_lowest(&exec);
            memcpy(to + lane * stride, wave.lanes >> lane & 1 ? wave.origin + wave.offsets->i32[lane] : zeros, bytes);
        }
    }
}

static void load_narrow_to_lds(uint8_t *to, struct placed_wave wave, lane_set exec, const struct vector_access *access)
{
    vreg loaded = {0};
    if (wave.lanes)
        HOST_NAME(gather_lanes)(&loaded, wave.origin, wave.offsets, access->bytes);
    for (int part = 0; part < VREG_PARTS; part++) {
        const vec value = select_i32(lanes_of_part(wave.lanes, part), load_part(&loaded, part), (vec){0});
        store_masked_i32(to + part * VEC_BYTES, lanes_of_part(exec, part),
                         place_narrow(access->opcode, 0, access->bytes, value, value));
    }
}

TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set load_waves_to_lds(const struct gang *gang, const struct vector_access *access)
{
    const struct address_guard *guard = access->guard;
    const unsigned stride = lds_lane_stride(&access->opcode), written = access->bytes < 4 ? 4 : access->bytes;
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, guard, false);
    slot_set done = guard->patterned | guard->scattered;
    for (slot_set slots = done; slots;) {
        const unsigned slot = take_lowest(&slots);
        const struct wave *half = &gang->waves[slot];
        const uint32_t m0 = gang->rows[SGPR_M0][slot];
        const lane_set exec = slot_exec(gang, slot);
        if (!exec || is_predicating_address(m0))
            continue;
        const uint64_t start = lds_transfer_start(m0, access->offsets[0], access->is_buffer, gang->features) +
                               (uint64_t)wave_lane_number(half, 0) * stride;
        if (start + (WAVE_LANES - 1 - (unsigned)__builtin_clz(exec)) * stride + written > half->workgroup->lds_bytes) {
            done &= ~(1u << slot);
            continue;
        }
        uint8_t *to = half->workgroup->lds + start;
        const struct placed_wave wave = place_wave(access, &offsets, slot, 0);
        const bool is_adjacent = guard->patterned >> slot & 1 && guard->pattern.part_stride == access->bytes;
        switch (access->bytes) {
        case 4: load_dwords_to_lds(to, wave, exec, is_adjacent, 4); break;
        case 12: load_dwords_to_lds(to, wave, exec, is_adjacent, 12); break;
        case 16: load_dwords_to_lds(to, wave, exec, is_adjacent, 16); break;
        default: load_narrow_to_lds(to, wave, exec, access); break;
        }
    }
    prefetch_ahead(access);
    return done;
}

const struct uop *HOST_NAME(load_to_lds)(struct gang *gang, const struct uop *uop)
{
    return after_access(gang, uop, load_waves_to_lds(gang, uop->data));
}
