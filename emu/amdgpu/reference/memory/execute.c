#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/reference/memory/steps.h"

static bool step_nothing(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    (void)wave, (void)operation, (void)opcode;
    return true;
}

static memory_step *const steps[] = {
    [ACTION_LOAD] = step_load,
    [ACTION_STORE] = step_store,
    [ACTION_ATOMIC] = step_atomic,
    [ACTION_LOAD_BLOCK] = step_load_block,
    [ACTION_STORE_BLOCK] = step_store_block,
    [ACTION_LOAD_TRANSPOSED] = step_load_transposed,
    [ACTION_COPY_TO_LDS] = step_copy_to_lds,
    [ACTION_COPY_FROM_LDS] = step_copy_from_lds,
    [ACTION_COUNT_LANES] = step_count_lanes,
    [ACTION_LOAD_SCALAR] = step_load_scalar,
    [ACTION_LOAD_SCALAR_BUFFER] = step_load_scalar_buffer,
    [ACTION_LOAD_TEXEL] = step_load_texel,
    [ACTION_STORE_TEXEL] = step_store_texel,
    [ACTION_DESCRIBE_IMAGE] = step_describe_image,
    [ACTION_LOAD_TENSOR] = step_tensor,
    [ACTION_STORE_TENSOR] = step_tensor,
    [ACTION_FENCE] = step_nothing,
    [ACTION_NOTHING] = step_nothing,
};

bool memory_execute(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    const struct memory_opcode *opcode = memory_of(operation->opcode);
    if (operation->memory.gds)
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported instruction %s on the global data share",
                         amdgpu_opcodes[operation->opcode].name);
    if (opcode->action == ACTION_FENCE)
        keep_order(wave->gang, instruction);
    if (operation->encoding == ENCODING_BUFFER && opcode->action != ACTION_FENCE &&
        !read_buffer_resource(wave, operation).is_buffer)
        return true;
    if (operation->encoding == ENCODING_IMAGE && opcode->action == ACTION_ATOMIC)
        return step_image_atomic(wave, operation, opcode);
    return steps[opcode->action](wave, operation, opcode);
}
