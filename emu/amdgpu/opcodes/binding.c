#include "emu/amdgpu/opcodes/binding.h"

#include "emu/amdgpu/opcodes/families.h"
#include "isa/amdgpu/opcodes.h"

const struct binding *binding_of(enum amdgpu_generation generation, uint32_t opcode)
{
    struct binding_place place = amdgpu_binding_places[opcode][generation];
    return place.table ? &amdgpu_binding_tables[place.table - 1][place.index] : NULL;
}

/* Debugger and trap-handler instructions, those for pixel shaders or wave64 alone, and two that are meant to fault. */
static bool is_refused_by_design(uint32_t opcode)
{
    switch (opcode) {
    case OP_S_CODE_END:
    case OP_S_ENDPGM_ORDERED_PS_DONE:
    case OP_S_RFE_B64:
    case OP_S_RFE_I64:
    case OP_S_SUBVECTOR_LOOP_BEGIN:
    case OP_S_SUBVECTOR_LOOP_END:
    case OP_V_ILLEGAL: return true;
    default: return amdgpu_opcodes[opcode].graphics;
    }
}

bool amdgpu_describe_opcode(const struct target *target, uint32_t opcode, hexwave_opcode *description)
{
    const struct amdgpu_opcode_facts *facts = &amdgpu_opcodes[opcode];
    if (!(facts->generations >> target->generation & 1))
        return false;
    *description = (hexwave_opcode){.name = facts->name, .vector = facts->vector};
    const struct binding *binding = binding_of(target->generation, facts->meaning);
    if (binding) {
        description->executed = true;
        description->vectorised = facts->vector && !(binding->flags & BINDING_SERIAL);
        description->exact = !(binding->flags & BINDING_APPROXIMATE);
    } else if (!memory_describe(opcode, description)) {
        description->out_of_scope = is_refused_by_design(opcode);
    }
    return true;
}
