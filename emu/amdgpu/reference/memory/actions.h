/* The reference forms of the memory instructions, one for each memory_action. */
#pragma once

#include "emu/amdgpu/reference/memory/place.h"

/* For the shape `memory`. */
reference_handler execute_memory;

/* Returns as a reference handler does. */
typedef bool memory_handler(struct wave *wave, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode);

memory_handler execute_load, execute_store, execute_atomic, execute_count_lanes;
memory_handler execute_load_block, execute_store_block, execute_copy_to_lds, execute_copy_from_lds;
memory_handler execute_load_to_lds, execute_store_from_lds, execute_combine_in_lds;
memory_handler execute_load_transposed;
memory_handler execute_load_scalar, execute_store_scalar, execute_scalar_atomic;
memory_handler execute_load_texel, execute_store_texel, execute_image_atomic, execute_describe_image;
memory_handler execute_tensor;

/* One lane's atomic, with the operands and the result in the instruction's registers. */
bool update_lane(struct wave *wave, const struct amdgpu_operation *operation, struct atomic_rule rule,
                 struct place place);

/* Puts a 16-bit value in one half of a register and keeps the other, or else replaces it all. */
static inline void write_half(uint32_t *reg, enum register_half half, uint32_t value)
{
    *reg = half == WHOLE_REGISTER ? value
           : half == LOW_HALF     ? (*reg & 0xffff0000) | (value & 0xffff)
                                  : (*reg & 0xffff) | value << 16;
}

/* A load with tfe has one more register, for a status that is always zero: all memory is resident. */
static inline void clear_status(struct wave *wave, const struct amdgpu_operation *operation, int lane)
{
    if (operation->memory.tfe || operation->memory.lwe)
        *lane_register(wave, &operation->dst, operation->dst.count - 1u, lane) = 0;
}
