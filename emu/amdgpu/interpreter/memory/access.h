/* One memory instruction as its micro-op sees it, and the handlers that move its data. */
#pragma once

#include "emu/amdgpu/interpreter/code_cache.h"
#include "emu/amdgpu/interpreter/memory/address_guard.h"

/* Guests race as they like, and poll flags with plain loads. */
#define TOUCHES_GUEST_MEMORY __attribute__((no_sanitize("thread")))

/* Lanes are read back from memory far faster than they are extracted from the register that was stored there. */
#define KEEP_IN_MEMORY(object) __asm__("" : "+m"(object))

/* A micro-op's `data`. */
struct vector_access {
    struct address_guard *guard; /* NULL for scratch */
    uint64_t pc;
    int32_t registers[2];  /* vgpr_offsets of the data for each address; an atomic's two operands */
    int32_t offsets[2];    /* the instruction's own */
    int32_t result;        /* an atomic's vgpr_offset, or NO_REGISTER */
    int32_t address, base; /* where scratch may be meant: a vgpr_offset or NO_REGISTER, and a row_offset */
    int32_t scalar_offset; /* a buffer's row_offset */
    uint8_t address_count, bytes, shift;
    bool is_lds, is_flat, is_buffer, is_coherent;
    bool prefetches; /* no earlier access with its guard does so for nearly the same bytes */
    struct memory_opcode opcode;
    uint32_t kept_bits;          /* of its register, by a load of one half */
    struct atomic_rule rules[2]; /* in global memory, and in LDS */
    struct guarded_access listed;
};

/* The `data` of a group of 16-byte loads with one guard. */
struct row_loads {
    unsigned count;
    struct vector_access loads[];
};

enum { NO_REGISTER = INT32_MIN };

/* Each gives the handler for that access. */
uop_handler *HOST_NAME(load_handler)(const struct vector_access *access);
uop_handler *HOST_NAME(store_handler)(const struct vector_access *access);
uop_handler *HOST_NAME(atomic_handler)(const struct vector_access *access);
uop_handler *HOST_NAME(scratch_handler)(const struct vector_access *access);
uop_handler HOST_NAME(fold_or_load), HOST_NAME(load_rows), HOST_NAME(load_transposed), HOST_NAME(copy_with_lds),
    HOST_NAME(load_to_lds);

/* Move `bytes` for each lane, which is a width that some load has, between memory and consecutive registers. */
void HOST_NAME(gather_lanes)(vreg *destination, const uint8_t *origin, const vreg *offsets, unsigned bytes);
void HOST_NAME(scatter_registers)(uint8_t *origin, const vreg *offsets, lane_set lanes, const vreg *data,
                                  unsigned bytes);

/* Runs the waves that the guard could not place: flat and buffer accesses to scratch, and then the reference. */
bool HOST_NAME(access_rest)(struct gang *gang, const struct vector_access *access, slot_set slots);

/* Starts fetching what the patterned waves will access two runs from now. */
ALWAYS_INLINE void prefetch_ahead(const struct vector_access *access)
{
    const struct address_guard *guard = access->guard;
    if (!guard->lookahead || !access->prefetches)
        return;
    const uintptr_t shift = (uintptr_t)(guard->lookahead + access->offsets[0]), span = guard->pattern.part_span;
    for (uintptr_t line = 0; line <= span; line += CACHE_LINE_BYTES) {
        for (slot_set slots = guard->patterned; slots; slots &= slots - 1) {
            uintptr_t origin = (uintptr_t)guard->origins[lowest_slot(slots)] + shift + line;
            UNROLLED
            for (int part = 0; part < VREG_PARTS; part++)
                __builtin_prefetch((const void *)(origin + (uintptr_t)(intptr_t)guard->pattern.part_starts[part]));
        }
    }
}

/* Ends a handler that has dealt with the waves in `done`. */
ALWAYS_INLINE const struct uop *after_access(struct gang *gang, const struct uop *uop, slot_set done)
{
    slot_set rest = gang->active & ~done;
    if (UNLIKELY(rest) && !HOST_NAME(access_rest)(gang, uop->data, rest))
        return NULL;
    NEXT(gang, uop);
}

/* The lanes' offsets, in the scattered waves. Lanes that make no access get zero, which is safe to read. They are all
 * worked out first, since a store takes a while to reach the loads of its lanes. */
struct scattered_offsets {
    vreg staged[GANG_SLOTS];
    const uint8_t *of_slot_0;
    size_t stride;
};

/* Without `must_copy`, the address registers themselves may serve. */
ALWAYS_INLINE void find_offsets(struct scattered_offsets *offsets, const struct gang *gang,
                                const struct address_guard *guard, bool must_copy)
{
    const bool is_in_place = guard->has_plain_offsets && !must_copy;
    offsets->of_slot_0 = (const uint8_t *)(is_in_place ? gang_vgpr(gang, 0, guard->address) : offsets->staged);
    offsets->stride = is_in_place ? gang->wave_stride : sizeof(vreg);
    const unsigned shift = guard->shift;
    for (slot_set slots = is_in_place ? 0 : guard->scattered; slots; slots &= slots - 1) {
        const size_t slot = lowest_slot(slots);
        const vreg *address = gang_vgpr(gang, slot, guard->address);
        const lane_set lanes = guard->lanes[slot];
        const vec origin_value = splat_i32(guard->origin_values[slot]);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++) {
            vec offset = (load_part(address, part) - origin_value) << shift;
            store_part(&offsets->staged[slot], part, select_i32(lanes_of_part(lanes, part), offset, (vec){0}));
        }
    }
}

/* A wave that the guard has placed either way. */
struct placed_wave {
    uint8_t *origin; /* with the instruction's offset */
    const vreg *offsets;
    lane_set lanes;
};

ALWAYS_INLINE struct placed_wave place_wave(const struct vector_access *access, const struct scattered_offsets *offsets,
                                            unsigned slot, unsigned which)
{
    const struct address_guard *guard = access->guard;
    uint8_t *origin = (uint8_t *)((uintptr_t)guard->origins[slot] + (uintptr_t)(intptr_t)access->offsets[which]);
    if (guard->patterned >> slot & 1)
        return (struct placed_wave){origin, &guard->pattern.offsets, ALL_LANES};
    return (struct placed_wave){origin, (const vreg *)(offsets->of_slot_0 + slot * offsets->stride),
                                guard->lanes[slot]};
}

/* Whether there are lanes, and each lies `stride` bytes a lane after the first. The last one mostly tells. */
ALWAYS_INLINE bool has_stride(struct placed_wave wave, uint32_t stride)
{
    if (!wave.lanes)
        return false;
    const uint32_t first = (uint32_t)__builtin_ctz(wave.lanes),
                   last = WAVE_LANES - 1 - (uint32_t)__builtin_clz(wave.lanes);
    if (wave.offsets->u32[last] - wave.offsets->u32[first] != (last - first) * stride)
        return false;
    vec wrong = {0};
    UNROLLED
    for (int part = 0; part < VREG_PARTS; part++) {
        vec expected = (lane_numbers(part) - first) * stride + wave.offsets->u32[first];
        wrong |= select_i32(lanes_of_part(wave.lanes, part), load_part(wave.offsets, part) ^ expected, (vec){0});
    }
    return is_zero(wrong);
}

ALWAYS_INLINE uint8_t *first_address(struct placed_wave wave)
{
    return wave.origin + wave.offsets->i32[__builtin_ctz(wave.lanes)];
}

/* Where a part's dwords would start, were all lanes on, in a wave whose stride is a dword. */
ALWAYS_INLINE void *adjacent_part(struct placed_wave wave, int part)
{
    return (void *)((uintptr_t)first_address(wave) + (uintptr_t)part * VEC_BYTES -
                    sizeof(uint32_t) * (uintptr_t)__builtin_ctz(wave.lanes));
}

/* Extends a loaded byte or half, which may have junk above it, and puts it in its half of the register. */
ALWAYS_INLINE vec place_narrow(struct memory_opcode opcode, uint32_t kept_bits, unsigned bytes, vec value, vec old)
{
    int spare = 32 - 8 * (int)bytes;
    value = opcode.is_signed ? shr_i32(value << spare, spare) : value & UINT32_MAX >> spare;
    return opcode.half == WHOLE_REGISTER ? value
           : opcode.half == LOW_HALF     ? (value & UINT16_MAX) | (old & kept_bits)
                                         : value << 16 | (old & kept_bits);
}

ALWAYS_INLINE void write_lanes(vreg *reg, int part, lane_set lanes, vec value)
{
    store_part(reg, part, select_i32(lanes_of_part(lanes, part), value, load_part(reg, part)));
}

/* `bytes` is 1, 2 or 4. */
ALWAYS_INLINE uint32_t load_element(const uint8_t *from, unsigned bytes)
{
    uint16_t half;
    uint32_t word;
    if (bytes == 1)
        return *from;
    if (bytes == 2) {
        memcpy(&half, from, sizeof half);
        return half;
    }
    memcpy(&word, from, sizeof word);
    return word;
}
