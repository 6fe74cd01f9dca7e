#include "emu/amdgpu/translate/fences.h"

#include "emu/amdgpu/opcodes/effects.h"

bool is_fence_due(bool *is_owed, const struct amdgpu_instruction *instruction, enum ordering host)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const enum ordering ordering = ordering_of(instruction->features, operation);
    const bool is_due = (*is_owed || follows_earlier_stores(instruction)) && ordering == ORDERING_NONE &&
                        is_memory_operation(operation) && operation->encoding != ENCODING_DS &&
                        operation->encoding != ENCODING_SCRATCH;
    *is_owed = (*is_owed && !is_due) || ordering > host;
    return is_due;
}
