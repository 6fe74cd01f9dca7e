#include "emu/amdgpu/reference/memory/ordering.h"

#include "emu/amdgpu/opcodes/memory.h"
#include "emu/amdgpu/reference/fetch.h"

enum ordering ordering_of(const struct amdgpu_instruction *instruction)
{
    const uint32_t opcode = instruction->operations->opcode;
    switch (opcode) {
    case OP_S_WAITCNT: /* from gfx12 on it waits for everything */
        return instruction->generation >= GFX12 ? ORDERING_SEQUENTIAL : ORDERING_ACQUIRE_RELEASE;
    case OP_S_WAITCNT_VSCNT:
    case OP_S_WAIT_IDLE:
    case OP_S_WAIT_ASYNCCNT:
    case OP_S_WAIT_TENSORCNT:
    case OP_S_WAIT_STORECNT:
    case OP_S_WAIT_STORECNT_DSCNT: return ORDERING_SEQUENTIAL;
    case OP_S_WAITCNT_LGKMCNT:
    case OP_S_WAITCNT_VMCNT:
    case OP_S_WAIT_KMCNT:
    case OP_S_WAIT_LOADCNT:
    case OP_S_WAIT_LOADCNT_DSCNT: return ORDERING_ACQUIRE_RELEASE;
    default: return memory_of(opcode)->action == ACTION_FENCE ? ORDERING_ACQUIRE_RELEASE : ORDERING_NONE;
    }
}

bool is_fence_due(bool *is_owed, const struct amdgpu_instruction *instruction, enum ordering host)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const enum ordering ordering = ordering_of(instruction);
    const bool is_due = *is_owed && ordering == ORDERING_NONE && is_memory_operation(operation) &&
                        operation->encoding != ENCODING_DS && operation->encoding != ENCODING_SCRATCH;
    *is_owed = (*is_owed && !is_due) || ordering > host;
    return is_due;
}

const struct uop *run_fence(struct gang *gang, const struct uop *uop)
{
    fence_guest_memory(gang);
    NEXT(gang, uop);
}

bool is_coherent(const struct amdgpu_instruction *instruction)
{
    enum { GLC = 1, SCOPE = 3 << 3 };
    const struct amdgpu_operation *operation = instruction->operations;
    if (instruction->generation >= GFX12)
        return operation->memory.cache_policy & SCOPE;
    return operation->dst.kind != OPERAND_NONE && operation->memory.cache_policy & GLC;
}
