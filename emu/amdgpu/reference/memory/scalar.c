/* Scalar loads, stores and atomics. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"
#include "emu/amdgpu/reference/memory/words.h"

enum { MAX_SCALAR_DWORDS = 16 };

static uint32_t register_offset(const struct wave *wave, const struct amdgpu_operation *operation)
{
    return (uint32_t)wave_read_scalar(wave, &operation->scalar_offset);
}

static bool read_values(struct wave *wave, const struct memory_opcode *opcode, struct place place, uint32_t *values,
                        unsigned size)
{
    return place_read(wave, place, values, bytes_to_move(wave, place, size, opcode_may_be_widened(opcode)));
}

/* Only after the whole load, since it may target its own address registers. */
static bool write_result(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode, uint32_t *values)
{
    if (opcode->is_signed)
        values[0] = (uint32_t)sign_extend(values[0], opcode->bits);
    for (unsigned dword = 0; dword < opcode_dwords(opcode) && operation->dst.kind == OPERAND_SGPR; dword++)
        wave_set_sgpr(wave, operation->dst.index + dword, values[dword]);
    return true;
}

uint64_t scalar_load_address(const struct wave *wave, const struct amdgpu_operation *operation)
{
    const struct scalar_addressing addressing = scalar_addressing_of(operation, wave->gang->features);
    return (wave_read_scalar(wave, &operation->base) & addressing.mask) +
           scalar_offset(&addressing, register_offset(wave, operation));
}

unsigned scalar_load_shortfall(const struct wave *wave, const struct amdgpu_operation *operation)
{
    const uint64_t scale = scalar_addressing_of(operation, wave->gang->features).scale;
    return (unsigned)(wave_read_scalar(wave, &operation->base) + register_offset(wave, operation) * scale +
                      (uint64_t)(int64_t)operation->memory.offset - scalar_load_address(wave, operation));
}

/* The place of `size` bytes that lie `skip` bytes into an access. In scratch, where the lanes' dwords interleave, it
 * may belong to the upper half: `*wave` then moves to that. */
static struct place locate_scalar(struct wave **wave, const struct amdgpu_operation *operation, unsigned skip,
                                  unsigned size)
{
    struct wave *lower = *wave;
    if (has_scalar_descriptor(operation)) {
        const struct buffer_resource buffer = read_buffer_resource(lower, operation);
        const struct scalar_addressing addressing = scalar_addressing_of(operation, lower->gang->features);
        const uint64_t limit = scalar_buffer_bytes(&buffer);
        const uint64_t offset = scalar_offset(&addressing, register_offset(lower, operation)) + skip;
        const bool inside = offset < limit && size <= limit - offset;
        return (struct place){inside ? PLACE_GLOBAL : PLACE_CLIPPED, (buffer.base & addressing.mask) + offset, NO_LANE};
    }
    const uint64_t address = scalar_load_address(lower, operation) + skip, within = address - SCRATCH_BACKING;
    if (!memory_of(operation->opcode)->is_private || within > UINT32_MAX)
        return (struct place){PLACE_GLOBAL, address, NO_LANE};
    const unsigned dword = (unsigned)(within / sizeof(uint32_t)), owner = dword % wave_lanes(lower);
    *wave += owner / WAVE_LANES;
    (*wave)->pc = lower->pc;
    return (struct place){PLACE_SCRATCH, dword / wave_lanes(lower) * sizeof(uint32_t), NO_LANE, owner % WAVE_LANES};
}

/* A descriptor checks each dword by itself, and those of scratch lie apart. */
static unsigned piece_bytes(const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    return has_scalar_descriptor(operation) || opcode->is_private ? scalar_element_bytes(opcode) : opcode_bytes(opcode);
}

bool execute_load_scalar(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    uint32_t values[MAX_SCALAR_DWORDS] = {0};
    const unsigned size = piece_bytes(operation, opcode);
    for (unsigned skip = 0; skip < opcode_bytes(opcode); skip += size) {
        struct wave *owner = wave;
        const struct place place = locate_scalar(&owner, operation, skip, size);
        if (!read_values(owner, opcode, place, &values[skip / sizeof *values], size))
            return false;
    }
    return write_result(wave, operation, opcode, values);
}

bool execute_store_scalar(struct wave *wave, const struct amdgpu_operation *operation,
                          const struct memory_opcode *opcode)
{
    uint32_t values[MAX_LANE_BYTES / 4];
    read_words(wave, &operation->data, values, ARRAY_LEN(values));
    const unsigned size = piece_bytes(operation, opcode);
    for (unsigned skip = 0; skip < opcode_bytes(opcode); skip += size) {
        struct wave *owner = wave;
        const struct place place = locate_scalar(&owner, operation, skip, size);
        if (!place_write(owner, place, &values[skip / sizeof *values], size))
            return false;
    }
    return true;
}

bool execute_scalar_atomic(struct wave *wave, const struct amdgpu_operation *operation,
                           const struct memory_opcode *opcode)
{
    uint32_t words[MAX_LANE_BYTES / 4];
    read_words(wave, &operation->data, words, ARRAY_LEN(words));
    uint64_t value = words_field(words, 0, opcode->bits);
    const struct place place = locate_scalar(&wave, operation, 0, opcode_bytes(opcode));
    if (!place_update(wave, place, (struct atomic_rule){opcode->atomic, (uint8_t)opcode->bits}, &value,
                      words_field(words, opcode->bits, opcode->bits)))
        return false;
    return write_result(wave, operation, opcode, (uint32_t[]){(uint32_t)value, (uint32_t)(value >> 32)});
}
