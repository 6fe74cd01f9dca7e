/* A scalar load drops the low bits that would misalign it from its base, its register offset and its immediate, each by
 * itself. Only gfx11's buffer loads add the two offsets first. */
#pragma once

#include "emu/amdgpu/reference/memory/buffer_resource.h"

/* What an instruction fixes of the address. */
struct scalar_addressing {
    uint64_t immediate;
    uint64_t mask;        /* of the bits that count */
    uint64_t offset_mask; /* likewise for the register offset */
    uint32_t scale;       /* of that */
};

static inline unsigned scalar_element_bytes(const struct memory_opcode *opcode)
{
    return opcode->bits < 32 ? opcode_bytes(opcode) : sizeof(uint32_t);
}

static inline bool has_scalar_descriptor(const struct amdgpu_operation *operation)
{
    return operation->base.count == 4;
}

static inline struct scalar_addressing scalar_addressing_of(const struct amdgpu_operation *operation,
                                                            const struct amdgpu_features *features)
{
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    enum { PRIVATE_SCALE = 64 };
    const bool is_buffer = has_scalar_descriptor(operation);
    const uint64_t mask = -(uint64_t)scalar_element_bytes(opcode);
    const uint32_t scale = opcode->is_private                             ? PRIVATE_SCALE
                           : operation->memory.scale_offset && !is_buffer ? opcode_bytes(opcode)
                                                                          : 1;
    const uint64_t offset_mask = is_buffer && features->sums_smem_buffer_offsets ? UINT64_MAX : mask;
    return (struct scalar_addressing){(uint64_t)(int64_t)operation->memory.offset & offset_mask, mask, offset_mask,
                                      scale};
}

/* What to add to the aligned base. */
ALWAYS_INLINE uint64_t scalar_offset(const struct scalar_addressing *addressing, uint32_t register_offset)
{
    return (((uint64_t)register_offset * addressing->scale & addressing->offset_mask) + addressing->immediate) &
           addressing->mask;
}

ALWAYS_INLINE uint64_t scalar_buffer_bytes(const struct buffer_resource *buffer)
{
    return buffer->records * (buffer->unscaled_stride ? buffer->unscaled_stride : 1);
}

/* For a load without a descriptor: where it reads, and how far that lies before the plain sum of its parts. */
uint64_t scalar_load_address(const struct wave *wave, const struct amdgpu_operation *operation);
unsigned scalar_load_shortfall(const struct wave *wave, const struct amdgpu_operation *operation);
