#include "emu/amdgpu/opcodes/describe.h"

#include "emu/amdgpu/opcodes/binding.h"
#include "isa/amdgpu/decode.h"
#include "isa/amdgpu/opcodes.h"
#include "isa/amdgpu/print.h"

bool amdgpu_describe_code(const struct target *target, unsigned wave_size, const uint8_t *code, size_t size,
                          uint64_t address, struct decoded *decoded, struct text *text)
{
    (void)address; /* branches print their raw offset */
    struct amdgpu_instruction instruction;
    const struct amdgpu_features *features = features_with_lanes(target, wave_size);
    if (!amdgpu_decode(features ? features : features_of(target), code, size, &instruction))
        return false;
    decoded->size = instruction.size;
    decoded->opcode_count = instruction.count;
    for (unsigned i = 0; i < instruction.count; i++)
        decoded->opcodes[i] = instruction.operations[i].mnemonic;
    if (text)
        amdgpu_print(&instruction, text);
    return true;
}

bool amdgpu_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description)
{
    const struct amdgpu_opcode_facts *facts = &amdgpu_opcodes[opcode];
    if (!is_in_families(features_of(target), facts->families))
        return false;
    const struct binding *binding = binding_of(amdgpu_meaning(features_of(target), opcode));
    const bool executed = binding->shape != SHAPE_UNSUPPORTED;
    *description = (hexwave_opcode){
        .name = facts->name,
        .vector = facts->vector,
        .executed = executed,
        .vectorised =
            executed && (facts->vector || binding->shape == SHAPE_MEMORY) && !(binding->flags & BINDING_SERIAL),
        .exact = executed && !(binding->flags & BINDING_APPROXIMATE),
        .out_of_scope = !executed && (facts->graphics || (binding->flags & BINDING_OUT_OF_SCOPE)),
    };
    return true;
}

bool amdgpu_is_in_wave_size(const struct target *target, unsigned wave_size, uint32_t opcode)
{
    return is_in_families(features_with_lanes(target, wave_size), amdgpu_opcodes[opcode].families);
}

uint32_t amdgpu_opcode_count(const struct target *target)
{
    (void)target;
    return AMDGPU_OPCODE_COUNT;
}
