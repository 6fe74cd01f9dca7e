/* What feeds matrix instructions: transposing loads, and copies between global memory and LDS. */
#include "emu/amdgpu/interpreter/memory/access.h"

typedef uint8_t quad_u8 __attribute__((vector_size(sizeof(quad))));
typedef uint16_t quad_u16 __attribute__((vector_size(sizeof(quad))));
typedef uint64_t quad_u64 __attribute__((vector_size(sizeof(quad))));

enum { GROUP_LANES = 8, GROUPS = WAVE_LANES / GROUP_LANES };

ALWAYS_INLINE quad_u16 interleave_rows_of_bytes(struct placed_wave wave, int first_lane)
{
    uint64_t a, b;
    memcpy(&a, wave.origin + wave.offsets->i32[first_lane], sizeof a);
    memcpy(&b, wave.origin + wave.offsets->i32[first_lane + 1], sizeof b);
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
            int row = transposition == TRANSPOSE_16  ? GROUP_LANES * group + 2 * dword
                      : transposition == TRANSPOSE_8 ? GROUP_LANES * group + 4 * dword
                                                     : group / 2 * 16 + group % 2 * 4 + 8 * dword;
            quad_u16 a = transposition == TRANSPOSE_16 ? (quad_u16)load_quad(wave.origin + wave.offsets->i32[row])
                                                       : interleave_rows_of_bytes(wave, row);
            quad_u16 b = transposition == TRANSPOSE_16 ? (quad_u16)load_quad(wave.origin + wave.offsets->i32[row + 1])
                                                       : interleave_rows_of_bytes(wave, row + 2);
            quads[2 * group] = (quad)__builtin_shufflevector(a, b, 0, 8, 1, 9, 2, 10, 3, 11);
            quads[2 * group + 1] = (quad)__builtin_shufflevector(a, b, 4, 12, 5, 13, 6, 14, 7, 15);
        }
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            store_part(destination + dword, part, join_quads(quads + part * VEC_QUADS));
    }
}

TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set transpose_waves(const struct gang *gang, const struct vector_access *access)
{
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, true);
    slot_set done = 0;
    for (slot_set slots = access->guard->patterned | access->guard->scattered; slots;) {
        unsigned slot = take_lowest(&slots);
        vreg *destination = gang_vgpr(gang, slot, access->registers[0]);
        struct placed_wave wave = place_wave(access, &offsets, slot, 0);
        if (wave.lanes != ALL_LANES) /* the others take part too, and have not been checked */
            continue;
        if (access->opcode.transposition == TRANSPOSE_16)
            transpose_wave(wave, destination, TRANSPOSE_16);
        else
            transpose_wave(wave, destination,
                           access->opcode.transposition == TRANSPOSE_8 ? TRANSPOSE_8 : TRANSPOSE_8_LDS);
        done |= 1u << slot;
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
