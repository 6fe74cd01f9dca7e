/* Scalar loads. */
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/scalar_address.h"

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

bool execute_load_scalar(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    uint32_t values[MAX_SCALAR_DWORDS] = {0};
    uint64_t address = scalar_load_address(wave, operation);
    return read_values(wave, opcode, (struct place){PLACE_GLOBAL, address, NO_LANE}, values, opcode_bytes(opcode)) &&
           write_result(wave, operation, opcode, values);
}

bool execute_load_scalar_buffer(struct wave *wave, const struct amdgpu_operation *operation,
                                const struct memory_opcode *opcode)
{
    uint32_t values[MAX_SCALAR_DWORDS] = {0};
    struct buffer_resource buffer = read_buffer_resource(wave, operation);
    const struct scalar_addressing addressing = scalar_addressing_of(operation, wave->gang->features);
    uint64_t limit = scalar_buffer_bytes(&buffer), size = scalar_element_bytes(opcode);
    uint64_t offset = scalar_offset(&addressing, register_offset(wave, operation));
    for (unsigned dword = 0; dword < opcode_dwords(opcode); dword++, offset += size) {
        bool inside = offset < limit && size <= limit - offset;
        struct place place = {inside ? PLACE_GLOBAL : PLACE_CLIPPED, (buffer.base & addressing.mask) + offset, NO_LANE};
        if (!read_values(wave, opcode, place, &values[dword], (unsigned)size))
            return false;
    }
    return write_result(wave, operation, opcode, values);
}
