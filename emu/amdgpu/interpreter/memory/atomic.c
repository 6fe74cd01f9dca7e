/* Atomics for the waves that a guard has placed. Lanes take effect in order. Memory that only this thread can reach,
 * which is LDS, or a one-thread launch's private memory, needs no locked instructions. */
#include "emu/amdgpu/interpreter/memory/access.h"
#include "semantics/vector/amdgpu/layout.h"

#include <math.h>

/* A handler is built for one operation, or with this for whichever its access has. */
enum { ANY_OPERATION = -1 };

struct wave_update {
    struct placed_wave wave;
    const vreg *operand, *second;
    vreg *old; /* NULL if nothing is returned */
    struct atomic_rule rule;
};

ALWAYS_INLINE uint64_t lane_value(const vreg *reg, int lane, unsigned bytes)
{
    return reg->u32[lane] | (bytes == 8 ? (uint64_t)reg[1].u32[lane] << 32 : 0);
}

ALWAYS_INLINE void set_lane_value(vreg *reg, int lane, uint64_t value, unsigned bytes)
{
    reg->u32[lane] = (uint32_t)value;
    if (bytes == 8)
        reg[1].u32[lane] = (uint32_t)(value >> 32);
}

ALWAYS_INLINE double float_value(uint64_t bits, unsigned bytes)
{
    return bytes == 4 ? f32_from_bits((uint32_t)bits) : f64_from_bits(bits);
}

enum { F32_MAGNITUDE = INT32_MAX, LARGEST_DENORMAL = (1 << 23) - 1 };

ALWAYS_INLINE bool is_denormal(uint32_t bits) { return (bits & F32_MAGNITUDE) - 1 < LARGEST_DENORMAL; }
ALWAYS_INLINE mask32 are_denormal(vec bits) { return gt_u32(splat_i32(LARGEST_DENORMAL), (bits & F32_MAGNITUDE) - 1); }

/* f32 is wide enough for a sum of halves to be rounded twice without harm. Notes the lanes where it is a NaN. */
ALWAYS_INLINE vec add_low_halves(vec x, vec y, bool is_bf16, mask32 *nans)
{
    vec wide = is_bf16 ? add_f32(x << 16, y << 16) : add_f32(f32_from_f16(x), f32_from_f16(y));
    *nans |= is_nan_f32(wide);
    return is_bf16 ? bf16_from_f32(wide) : f16_from_f32(wide);
}

/* False if either sum is a NaN. */
ALWAYS_INLINE bool add_pair(uint32_t *sum, uint32_t a, uint32_t b, bool is_bf16)
{
    mask32 nans = mask32_of_bits(0);
    vec halves = add_low_halves((vec){a, a >> 16}, (vec){b, b >> 16}, is_bf16, &nans);
    *sum = (uint16_t)halves[0] | halves[1] << 16;
    return !any_mask32(nans);
}

/* Rare operations, and float results that hosts would not agree on, go to the reference. */
ALWAYS_INLINE uint64_t combine(const struct wave_update *update, int operation, uint64_t old, int lane, unsigned bytes)
{
    uint64_t operand = lane_value(update->operand, lane, bytes), sign = UINT64_C(1) << (8 * bytes - 1);
    switch (operation == ANY_OPERATION ? update->rule.operation : operation) {
    case ATOMIC_ADD: return old + operand;
    case ATOMIC_SUB: return old - operand;
    case ATOMIC_INCREMENT: return old < operand ? old + 1 : 0;
    case ATOMIC_MIN_SIGNED: return (old ^ sign) < (operand ^ sign) ? old : operand;
    case ATOMIC_MAX_SIGNED: return (old ^ sign) > (operand ^ sign) ? old : operand;
    case ATOMIC_MIN_UNSIGNED: return old < operand ? old : operand;
    case ATOMIC_MAX_UNSIGNED: return old > operand ? old : operand;
    case ATOMIC_AND: return old & operand;
    case ATOMIC_OR: return old | operand;
    case ATOMIC_XOR: return old ^ operand;
    case ATOMIC_SWAP: return operand;
    case ATOMIC_COMPARE_SWAP: return old != lane_value(update->second, lane, bytes) ? old : operand;
    case ATOMIC_ADD_FLOAT: {
        uint64_t sum = bytes == 4 ? bits_of_f32(f32_from_bits((uint32_t)old) + f32_from_bits((uint32_t)operand))
                                  : bits_of_f64(f64_from_bits(old) + f64_from_bits(operand));
        const bool flushes =
            bytes == 4 &&
            (is_denormal((uint32_t)old) || is_denormal((uint32_t)operand) || is_denormal((uint32_t)sum)) &&
            (update->rule.flush_inputs || update->rule.flush_outputs);
        if (LIKELY(!isnan(float_value(sum, bytes)) && !flushes))
            return sum;
        break;
    }
    case ATOMIC_ADD_F16_PAIR:
    case ATOMIC_ADD_BF16_PAIR: {
        uint32_t sum;
        if (LIKELY(add_pair(&sum, (uint32_t)old, (uint32_t)operand, update->rule.operation == ATOMIC_ADD_BF16_PAIR)))
            return sum;
        break;
    }
    case ATOMIC_COMPARE_SWAP_FLOAT:
        return float_value(old, bytes) == float_value(lane_value(update->second, lane, bytes), bytes) ? operand : old;
    case ATOMIC_MIN_FLOAT:
    case ATOMIC_MAX_FLOAT:
        if (islessgreater(float_value(old, bytes), float_value(operand, bytes)))
            return (float_value(old, bytes) < float_value(operand, bytes)) ==
                           (update->rule.operation == ATOMIC_MIN_FLOAT)
                       ? old
                       : operand;
        break;
    default: break;
    }
    return ref_atomic(update->rule, old, operand, lane_value(update->second, lane, bytes));
}

ALWAYS_INLINE uint64_t load_word(const uint8_t *word, unsigned bytes)
{
    return bytes == 4 ? __atomic_load_n((const uint32_t *)word, __ATOMIC_RELAXED)
                      : __atomic_load_n((const uint64_t *)word, __ATOMIC_RELAXED);
}

/* False if another thread got there first. What changes nothing took effect when `old` was read. */
ALWAYS_INLINE bool replace_word(uint8_t *word, uint64_t old, uint64_t value, bool is_shared, unsigned bytes)
{
    if (is_shared && value == old)
        return true;
    if (is_shared && bytes == 4)
        return __sync_bool_compare_and_swap((uint32_t *)word, (uint32_t)old, (uint32_t)value);
    if (is_shared)
        return __sync_bool_compare_and_swap((uint64_t *)word, old, value);
    if (bytes == 4)
        *(uint32_t *)word = (uint32_t)value;
    else
        *(uint64_t *)word = value;
    return true;
}

/* Lanes at one address are folded together, and memory is changed once. */
ALWAYS_INLINE void update_one_word(const struct wave_update *update, int operation, bool is_shared, unsigned bytes)
{
    uint8_t *word = first_address(update->wave);
    uint64_t old, value;
    do {
        value = old = load_word(word, bytes);
        for (lane_set lanes = update->wave.lanes; lanes;) {
            int lane = take_lowest(&lanes);
            if (update->old)
                set_lane_value(update->old, lane, value, bytes);
            value = combine(update, operation, value, lane, bytes) & low_bits(8 * bytes);
        }
    } while (!replace_word(word, old, value, is_shared, bytes));
}

ALWAYS_INLINE void update_each_word(const struct wave_update *update, int operation, bool is_shared, unsigned bytes)
{
    for (lane_set lanes = update->wave.lanes; lanes;) {
        int lane = take_lowest(&lanes);
        uint8_t *word = update->wave.origin + update->wave.offsets->i32[lane];
        uint64_t old;
        if (is_shared && operation == ATOMIC_ADD && bytes == 4) {
            old = __atomic_fetch_add((uint32_t *)word, update->operand->u32[lane], __ATOMIC_SEQ_CST);
        } else {
            do
                old = load_word(word, bytes);
            while (!replace_word(word, old, combine(update, operation, old, lane, bytes), is_shared, bytes));
        }
        if (update->old)
            set_lane_value(update->old, lane, old, bytes);
    }
}

/* Counting is what most atomics do, and mostly by one amount. */
ALWAYS_INLINE void add_in_every_lane(struct placed_wave wave, const vreg *operand)
{
    const uint32_t amount = operand->u32[0];
    if (has_stride(wave, sizeof(uint32_t))) {
        uint8_t *words = first_address(wave);
        UNROLLED
        for (int part = 0; part < VREG_PARTS; part++)
            store_vec(words + part * VEC_BYTES, load_vec(words + part * VEC_BYTES) + load_part(operand, part));
    } else if (!lanes_outside(operand, amount, 0)) {
        UNROLLED
        for (int lane = 0; lane < WAVE_LANES; lane++)
            *(uint32_t *)(wave.origin + wave.offsets->i32[lane]) += amount;
    } else {
        UNROLLED
        for (int lane = 0; lane < WAVE_LANES; lane++)
            *(uint32_t *)(wave.origin + wave.offsets->i32[lane]) += operand->u32[lane];
    }
}

/* One locked instruction serves two lanes. Returns those for which another thread got there first. */
ALWAYS_INLINE lane_set replace_in_pairs(uint8_t *words, const vreg *olds, const vreg *values)
{
    lane_set left = 0;
    for (size_t pair = 0; pair < WAVE_LANES / 2; pair++)
        if (!replace_word(words + pair * sizeof(uint64_t), olds->u64[pair], values->u64[pair], true, sizeof(uint64_t)))
            left |= 3u << 2 * pair;
    return left;
}

/* Whole rows of sums, as a split matrix product or a gradient adds them. Returns the lanes that are left: all
 * for any other operation, unless the lanes are all on and adjacent, or if a sum is a NaN or needs flushing. */
TOUCHES_GUEST_MEMORY OUT_OF_LINE lane_set add_float_row(struct wave_update update, bool is_shared)
{
    const bool is_bf16 = update.rule.operation == ATOMIC_ADD_BF16_PAIR,
               is_f32 = update.rule.operation == ATOMIC_ADD_FLOAT;
    if (!(is_f32 || is_bf16 || update.rule.operation == ATOMIC_ADD_F16_PAIR) || update.wave.lanes != ALL_LANES ||
        !has_stride(update.wave, sizeof(uint32_t)))
        return update.wave.lanes;
    uint8_t *words = first_address(update.wave);
    vreg olds, sums;
    for (int part = 0; part < VREG_PARTS; part++)
        store_part(&olds, part, load_vec(words + part * VEC_BYTES));
    KEEP_IN_MEMORY(olds); /* so that the sums come from the very values that are compared */
    mask32 rare = mask32_of_bits(0);
    for (int part = 0; part < VREG_PARTS; part++) {
        const vec old = load_part(&olds, part), operand = load_part(update.operand, part);
        if (is_f32) {
            store_part(&sums, part, add_f32(old, operand));
            rare |= is_nan_f32(load_part(&sums, part));
            if (update.rule.flush_inputs || update.rule.flush_outputs)
                rare |= are_denormal(old) | are_denormal(operand) | are_denormal(load_part(&sums, part));
        } else {
            const vec low = add_low_halves(old, operand, is_bf16, &rare);
            store_part(&sums, part, join_i16(low, add_low_halves(old >> 16, operand >> 16, is_bf16, &rare)));
        }
    }
    if (any_mask32(rare) || (is_shared && (uintptr_t)words % sizeof(uint64_t)))
        return update.wave.lanes;
    if (update.old)
        *update.old = olds;
    if (is_shared)
        return replace_in_pairs(words, &olds, &sums);
    memcpy(words, &sums, sizeof sums);
    return 0;
}

ALWAYS_INLINE bool lies_in_lds(const struct gang *gang, const struct vector_access *access, unsigned slot,
                               struct placed_wave wave)
{
    const struct workgroup *workgroup = gang->waves[slot].workgroup;
    return access->is_lds || (access->is_flat && wave.lanes &&
                              (uintptr_t)first_address(wave) - (uintptr_t)workgroup->lds < workgroup->lds_bytes);
}

ALWAYS_INLINE void update_wave(const struct gang *gang, const struct vector_access *access, unsigned slot,
                               struct placed_wave wave, int operation, bool is_shared, unsigned bytes)
{
    vreg old[2];
    struct wave_update update = {
        .wave = wave,
        .operand = gang_vgpr(gang, slot, access->registers[0]),
        .second = gang_vgpr(gang, slot, access->registers[1]),
        .old = access->result == NO_REGISTER ? NULL : old,
        .rule = access->rules[operation != ATOMIC_ADD && lies_in_lds(gang, access, slot, wave)],
    };
    if (update.old)
        memset(old, 0, bytes / 4 * sizeof *old);
    if (has_stride(wave, 0)) {
        update_one_word(&update, operation, is_shared, bytes);
    } else if (operation == ATOMIC_ADD && bytes == 4 && !is_shared && !update.old && wave.lanes == ALL_LANES) {
        add_in_every_lane(wave, update.operand);
    } else {
        if (operation != ATOMIC_ADD && bytes == 4)
            update.wave.lanes = add_float_row(update, is_shared);
        update_each_word(&update, operation, is_shared, bytes);
    }

    for (unsigned dword = 0; update.old && dword < bytes / 4; dword++)
        for (int part = 0; part < VREG_PARTS; part++)
            write_lanes(gang_vgpr(gang, slot, access->result) + dword, part, slot_exec(gang, slot),
                        load_part(&old[dword], part));
}

/* Returns the waves that it has done: the guard has left only their first lanes' alignment to check. */
ALWAYS_INLINE slot_set update_waves(const struct gang *gang, const struct vector_access *access, int operation,
                                    unsigned bytes)
{
    const bool is_shared = !access->is_lds && gang->shares_memory;
    struct scattered_offsets offsets;
    find_offsets(&offsets, gang, access->guard, false);
    slot_set done = access->guard->patterned | access->guard->scattered;
    for (slot_set slots = done; slots;) {
        unsigned slot = take_lowest(&slots);
        struct placed_wave wave = place_wave(access, &offsets, slot, 0);
        if (wave.lanes && (uintptr_t)first_address(wave) % bytes)
            done &= ~(1u << slot);
        else
            update_wave(gang, access, slot, wave, operation, is_shared, bytes);
    }
    return done;
}

#define ATOMIC_HANDLER(name, operation, bytes)                                                 \
    TOUCHES_GUEST_MEMORY OUT_OF_LINE slot_set name##_waves(const struct gang *gang,            \
                                                           const struct vector_access *access) \
    {                                                                                          \
        return update_waves(gang, access, operation, bytes);                                   \
    }                                                                                          \
    static const struct uop *name(struct gang *gang, const struct uop *uop)                    \
    {                                                                                          \
        return after_access(gang, uop, name##_waves(gang, uop->data));                         \
    }

ATOMIC_HANDLER(atomic_add_32, ATOMIC_ADD, 4)
ATOMIC_HANDLER(atomic_add_float_32, ATOMIC_ADD_FLOAT, 4)
ATOMIC_HANDLER(atomic_any_32, ANY_OPERATION, 4)
ATOMIC_HANDLER(atomic_any_64, ANY_OPERATION, 8)

uop_handler *HOST_NAME(atomic_handler)(const struct vector_access *access)
{
    if (access->bytes == 8)
        return atomic_any_64;
    return access->opcode.atomic == ATOMIC_ADD         ? atomic_add_32
           : access->opcode.atomic == ATOMIC_ADD_FLOAT ? atomic_add_float_32
                                                       : atomic_any_32;
}
