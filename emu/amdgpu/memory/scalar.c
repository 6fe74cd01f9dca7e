/* Scalar loads. They ignore the low address bits that would misalign them. */
#include "emu/amdgpu/memory/buffer_resource.h"
#include "emu/amdgpu/memory/steps.h"

enum { MAX_SCALAR_DWORDS = 16 };

static unsigned element_bytes(const struct memory_opcode *opcode)
{
    return opcode->bits < 32 ? opcode_bytes(opcode) : sizeof(uint32_t);
}

static uint64_t aligned(uint64_t value, const struct memory_opcode *opcode)
{
    return value & -(uint64_t)element_bytes(opcode);
}

static uint64_t total_offset(const struct wave *wave, const struct amdgpu_operation *operation,
                             const struct memory_opcode *opcode)
{
    uint64_t offset = 0;
    if (operation->scalar_offset.kind != OPERAND_NONE)
        offset = (uint32_t)wave_read_scalar(wave, &operation->scalar_offset);
    if (operation->memory.scale_offset)
        offset *= opcode_bytes(opcode);
    return offset + (uint64_t)(int64_t)operation->memory.offset;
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
    const struct memory_opcode *opcode = &memory_opcodes[operation->opcode];
    return aligned(wave_read_scalar(wave, &operation->base) + total_offset(wave, operation, opcode), opcode);
}

bool step_load_scalar(struct wave *wave, const struct amdgpu_operation *operation, const struct memory_opcode *opcode)
{
    uint32_t values[MAX_SCALAR_DWORDS] = {0};
    uint64_t address = scalar_load_address(wave, operation);
    return read_values(wave, opcode, (struct place){PLACE_GLOBAL, address, NO_LANE}, values, opcode_bytes(opcode)) &&
           write_result(wave, operation, opcode, values);
}

bool step_load_scalar_buffer(struct wave *wave, const struct amdgpu_operation *operation,
                             const struct memory_opcode *opcode)
{
    uint32_t values[MAX_SCALAR_DWORDS] = {0};
    struct buffer_resource buffer = read_buffer_resource(wave, operation);
    uint64_t limit = buffer.records * (buffer.stride ? buffer.stride : 1), size = element_bytes(opcode);
    uint64_t offset = aligned(total_offset(wave, operation, opcode), opcode);
    for (unsigned dword = 0; dword < opcode_dwords(opcode); dword++, offset += size) {
        bool inside = offset < limit && size <= limit - offset;
        struct place place = {inside ? PLACE_GLOBAL : PLACE_CLIPPED, aligned(buffer.base, opcode) + offset, NO_LANE};
        if (!read_values(wave, opcode, place, &values[dword], (unsigned)size))
            return false;
    }
    return write_result(wave, operation, opcode, values);
}
