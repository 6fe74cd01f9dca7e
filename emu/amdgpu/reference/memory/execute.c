#include "emu/amdgpu/opcodes/families.h"
#include "emu/amdgpu/reference/memory/buffer_resource.h"
#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/reference/memory/steps.h"

static bool step_nothing(struct wave *wave, const struct amdgpu_operation *operation,
                         const struct memory_opcode *opcode)
{
    (void)wave, (void)operation, (void)opcode;
    return true;
}

static memory_step *const steps[ACTION_OUT_OF_SCOPE + 1] = {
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
    const struct memory_opcode *opcode = &memory_opcodes[operation->opcode];
    const char *name = amdgpu_opcodes[operation->opcode].name;
    if (!steps[opcode->action])
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported instruction %s", name);
    if (operation->memory.gds)
        return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported instruction %s on the global data share",
                         name);
    if (opcode->action == ACTION_FENCE)
        keep_order(wave->gang, instruction);
    if (operation->encoding == ENCODING_BUFFER && opcode->action != ACTION_FENCE &&
        !read_buffer_resource(wave, operation).is_buffer)
        return true;
    if (operation->encoding == ENCODING_IMAGE && opcode->action == ACTION_ATOMIC)
        return step_image_atomic(wave, operation, opcode);
    return steps[opcode->action](wave, operation, opcode);
}

bool memory_describe(uint32_t opcode, hexwave_opcode *description)
{
    const struct memory_opcode *row = &memory_opcodes[opcode];
    if (row->action == ACTION_NONE)
        return false;
    description->out_of_scope = row->action == ACTION_OUT_OF_SCOPE;
    description->executed = !description->out_of_scope;
    description->vectorised = opcode_has_fast_form(row);
    description->exact = description->executed;
    return true;
}
