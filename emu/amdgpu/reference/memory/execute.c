#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/ordering.h"

static bool execute_nothing(struct wave *wave, const struct amdgpu_operation *operation,
                            const struct memory_opcode *opcode)
{
    (void)wave, (void)operation, (void)opcode;
    return true;
}

static memory_handler *const handlers[] = {
    [ACTION_LOAD] = execute_load,
    [ACTION_STORE] = execute_store,
    [ACTION_ATOMIC] = execute_atomic,
    [ACTION_LOAD_BLOCK] = execute_load_block,
    [ACTION_STORE_BLOCK] = execute_store_block,
    [ACTION_LOAD_TRANSPOSED] = execute_load_transposed,
    [ACTION_COPY_TO_LDS] = execute_copy_to_lds,
    [ACTION_COPY_FROM_LDS] = execute_copy_from_lds,
    [ACTION_LOAD_TO_LDS] = execute_load_to_lds,
    [ACTION_STORE_FROM_LDS] = execute_store_from_lds,
    [ACTION_COMBINE_IN_LDS] = execute_combine_in_lds,
    [ACTION_COUNT_LANES] = execute_count_lanes,
    [ACTION_LOAD_SCALAR] = execute_load_scalar,
    [ACTION_LOAD_SCALAR_BUFFER] = execute_load_scalar,
    [ACTION_STORE_SCALAR] = execute_store_scalar,
    [ACTION_SCALAR_ATOMIC] = execute_scalar_atomic,
    [ACTION_LOAD_TEXEL] = execute_load_texel,
    [ACTION_STORE_TEXEL] = execute_store_texel,
    [ACTION_DESCRIBE_IMAGE] = execute_describe_image,
    [ACTION_LOAD_TENSOR] = execute_tensor,
    [ACTION_STORE_TENSOR] = execute_tensor,
    [ACTION_FENCE] = execute_nothing,
    [ACTION_NOTHING] = execute_nothing,
};

bool execute_memory(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    if (operation->memory.gds)
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported instruction %s on the global data share",
                         amdgpu_opcodes[operation->mnemonic].name);
    keep_order(wave->gang, instruction);
    if (operation->encoding == ENCODING_BUFFER && opcode->action != ACTION_FENCE &&
        !read_buffer_resource(wave, operation).is_buffer)
        return true;
    if (operation->encoding == ENCODING_IMAGE && opcode->action == ACTION_ATOMIC)
        return execute_image_atomic(wave, operation, opcode);
    return handlers[opcode->action](wave, operation, opcode);
}
