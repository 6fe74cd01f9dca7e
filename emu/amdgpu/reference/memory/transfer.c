/* Plain loads, stores and atomics, one lane at a time. Where lanes collide, the highest writes last. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/float_atomics.h"

/* A buffer checks the range of each dword by itself. */
static unsigned checked_bytes(const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    return operation->encoding == ENCODING_BUFFER && opcode->bits > 32 ? sizeof(uint32_t) : opcode_bytes(opcode);
}

/* `values` holds zeros so far. */
static bool read_lane(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode,
                      int lane, uint32_t values[MAX_LANE_BYTES / 4])
{
    const unsigned size = checked_bytes(operation, opcode);
    for (unsigned which = 0; which < opcode_addresses(opcode); which++)
        for (unsigned skip = 0; skip < opcode_bytes(opcode); skip += size) {
            struct place place = locate(wave, operation, lane, which, skip, size);
            if (!place_read(wave, place, &values[which * opcode_dwords(opcode) + skip / 4],
                            bytes_to_move(wave, place, size, opcode_may_be_widened(opcode))))
                return false;
        }
    if (opcode->is_signed)
        values[0] = (uint32_t)sign_extend(values[0], opcode->bits);
    return true;
}

bool execute_load(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    const unsigned dwords = opcode_dwords(opcode);
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        uint32_t values[MAX_LANE_BYTES / 4] = {0};
        if (!read_lane(wave, operation, opcode, lane, values))
            return false;
        if (wave->gang->features->sram_ecc)
            *lane_register(wave, &operation->dst, 0, lane) = 0;
        for (unsigned dword = 0; dword < dwords * opcode_addresses(opcode); dword++)
            write_half(lane_register(wave, &operation->dst, dword, lane), opcode->half, values[dword]);
        clear_status(wave, operation, lane);
    }
    return true;
}

bool execute_store(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    unsigned size = checked_bytes(operation, opcode);
    for (unsigned which = 0; which < opcode_addresses(opcode); which++) {
        for (lane_set lanes = wave_exec(wave); lanes;) {
            int lane = take_lowest(&lanes);
            uint32_t values[MAX_LANE_BYTES / 4];
            for (unsigned dword = 0; dword < opcode_dwords(opcode); dword++)
                values[dword] = *lane_register(wave, which ? &operation->data1 : &operation->data, dword, lane) >>
                                (opcode->half == HIGH_HALF ? 16 : 0);
            for (unsigned skip = 0; skip < opcode_bytes(opcode); skip += size)
                if (!place_write(wave, locate(wave, operation, lane, which, skip, size), &values[skip / 4], size))
                    return false;
        }
    }
    return true;
}

/* Zero for an absent operand. */
static uint64_t read_value(const struct wave *wave, const struct amdgpu_operand *operand, unsigned first,
                           unsigned dwords, int lane)
{
    uint64_t value = 0;
    for (unsigned dword = 0; dword < dwords && operand->kind == OPERAND_VGPR; dword++)
        value |= (uint64_t)*lane_register(wave, operand, first + dword, lane) << 32 * dword;
    return value;
}

/* An atomic that returns nothing has no destination, whatever that field of its encoding holds. */
static void return_value(struct wave *wave, const struct amdgpu_operation *operation, unsigned first, unsigned dwords,
                         int lane, uint64_t value)
{
    for (unsigned dword = 0; dword < dwords && operation->dst.kind == OPERAND_VGPR; dword++)
        *lane_register(wave, &operation->dst, first + dword, lane) = (uint32_t)(value >> 32 * dword);
}

bool update_lane(struct wave *wave, const struct amdgpu_operation *operation, struct atomic_rule rule,
                 struct place place)
{
    unsigned dwords = rule.bits / 32u;
    uint64_t value = read_value(wave, &operation->data, 0, dwords, place.lane), second = 0;
    if (atomic_has_second_operand(rule.operation))
        second = operation->encoding == ENCODING_DS ? read_value(wave, &operation->data1, 0, dwords, place.lane)
                                                    : read_value(wave, &operation->data, dwords, dwords, place.lane);
    rule = with_float_rules(rule, operation, place.kind == PLACE_LDS, wave_alu_mode(wave), wave->gang->features);
    if (!place_update(wave, place, rule, &value, second))
        return false;
    return_value(wave, operation, 0, dwords, place.lane, value);
    return true;
}

static bool exchange_pair(struct wave *wave, const struct amdgpu_operation *operation, struct atomic_rule rule,
                          int lane)
{
    unsigned dwords = rule.bits / 32u, size = rule.bits / 8u;
    uint64_t old[2] = {0};
    for (unsigned which = 0; which < 2; which++)
        if (!place_read(wave, locate(wave, operation, lane, which, 0, size), &old[which], size))
            return false;
    for (unsigned which = 0; which < 2; which++) {
        uint64_t value = read_value(wave, which ? &operation->data1 : &operation->data, 0, dwords, lane);
        if (!place_write(wave, locate(wave, operation, lane, which, 0, size), &value, size))
            return false;
    }
    for (unsigned which = 0; which < 2; which++)
        return_value(wave, operation, which * dwords, dwords, lane, old[which]);
    return true;
}

bool execute_atomic(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    struct atomic_rule rule = {opcode->atomic, (uint8_t)opcode->bits};
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        if (opcode->pair_stride
                ? !exchange_pair(wave, operation, rule, lane)
                : !update_lane(wave, operation, rule, locate(wave, operation, lane, 0, 0, opcode_bytes(opcode))))
            return false;
    }
    return true;
}

/* The operand lies a signed number of dwords after the word that changes. The instruction's offset gives that number,
 * or with its top bit says that the address register's upper bits do. */
bool execute_combine_in_lds(struct wave *wave, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode)
{
    enum { DISTANCE_BITS = 15, ADDRESS_BITS = 17 };
    const struct atomic_rule rule = with_float_rules((struct atomic_rule){opcode->atomic, (uint8_t)opcode->bits},
                                                     operation, true, wave_alu_mode(wave), wave->gang->features);
    const uint32_t offset = (uint32_t)operation->memory.offset;
    const bool is_in_register = bit_field(offset, DISTANCE_BITS, 1);
    for (lane_set lanes = wave_exec(wave); lanes;) {
        const int lane = take_lowest(&lanes);
        const uint32_t given = *lane_register(wave, &operation->address, 0, lane);
        const uint32_t address = is_in_register ? (uint32_t)bit_field(given, 0, ADDRESS_BITS) : given;
        const uint32_t distance = (uint32_t)sign_extend(is_in_register ? given >> ADDRESS_BITS : offset, DISTANCE_BITS);
        uint64_t value = 0;
        if (!place_read(wave, lds_place(wave, address, distance * 4, lane), &value, opcode_bytes(opcode)) ||
            !place_update(wave, lds_place(wave, address, 0, lane), rule, &value, 0))
            return false;
    }
    return true;
}

bool execute_count_lanes(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    wave_mask lanes = wave_whole_exec(wave);
    uint64_t value = (uint64_t)__builtin_popcountll(lanes);
    struct atomic_rule rule = {opcode->atomic, (uint8_t)opcode->bits};
    if (lanes && !place_update(wave, locate(wave, operation, NO_LANE, 0, 0, opcode_bytes(opcode)), rule, &value, 0))
        return false;
    for (; lanes; lanes &= lanes - 1)
        *wave_lane(wave, operation->dst.index, (unsigned)__builtin_ctzll(lanes)) = (uint32_t)value;
    return true;
}

bool execute_load_block(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    unsigned size = opcode_bytes(opcode);
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        struct place first = locate(wave, operation, lane, 0, 0, size), place = first;
        for (uint32_t chosen = wave_sgpr(wave, SGPR_M0); chosen;) {
            unsigned dword = take_lowest(&chosen);
            place.address = first.address + dword * size;
            if (!place_read(wave, place, lane_register(wave, &operation->dst, dword, lane), size))
                return false;
        }
    }
    return true;
}

bool execute_store_block(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    unsigned size = opcode_bytes(opcode);
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        for (uint32_t chosen = wave_sgpr(wave, SGPR_M0); chosen;) {
            unsigned dword = take_lowest(&chosen);
            if (!place_write(wave, locate(wave, operation, lane, 0, dword * size, size),
                             lane_register(wave, &operation->data, dword, lane), size))
                return false;
        }
    }
    return true;
}

/* What a descriptor clips arrives as zero. */
bool execute_load_to_lds(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    for (lane_set lanes = wave_exec(wave); lanes;) {
        const int lane = take_lowest(&lanes);
        const struct place to = locate_transfer(wave, operation, lane);
        uint32_t values[MAX_LANE_BYTES / 4] = {0};
        if (to.kind != PLACE_CLIPPED && (!read_lane(wave, operation, opcode, lane, values) ||
                                         !place_write(wave, to, values, opcode_dwords(opcode) * sizeof *values)))
            return false;
    }
    return true;
}

bool execute_store_from_lds(struct wave *wave, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode)
{
    const unsigned size = opcode_bytes(opcode);
    for (lane_set lanes = wave_exec(wave); lanes;) {
        const int lane = take_lowest(&lanes);
        uint32_t value;
        if (!place_read(wave, locate_transfer(wave, operation, lane), &value, size) ||
            !place_write(wave, locate(wave, operation, lane, 0, 0, size), &value, size))
            return false;
    }
    return true;
}

/* An asynchronous copy is done at once. The instruction's offset applies on both sides. */
static bool copy_lanes(struct wave *wave, const struct amdgpu_operation *operation, unsigned size, bool to_lds)
{
    for (lane_set lanes = wave_exec(wave); lanes;) {
        int lane = take_lowest(&lanes);
        uint32_t lds_address = *lane_register(wave, &operation->data, 0, lane) + (uint32_t)operation->memory.offset;
        struct place global = locate(wave, operation, lane, 0, 0, size), lds = {PLACE_LDS, lds_address, lane};
        bool is_masked = to_lds && lds_address >= MASKING_LDS_ADDRESS;
        if (!is_masked && !place_copy(wave, to_lds ? lds : global, to_lds ? global : lds, size))
            return false;
    }
    return true;
}

bool execute_copy_to_lds(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    return copy_lanes(wave, operation, opcode_bytes(opcode), true);
}

bool execute_copy_from_lds(struct wave *wave, const struct amdgpu_operation *operation,
                           const struct memory_opcode *opcode)
{
    return copy_lanes(wave, operation, opcode_bytes(opcode), false);
}
