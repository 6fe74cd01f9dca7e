#include "isa/amdgpu/opcodes.h"

#include "isa/amdgpu/table.h"

enum amdgpu_opcode amdgpu_meaning(const struct amdgpu_features *features, enum amdgpu_opcode mnemonic)
{
    size_t first = 0;
    for (size_t end = amdgpu_row_count; first < end;) {
        size_t middle = (first + end) / 2;
        if (amdgpu_rows[middle].opcode < mnemonic)
            first = middle + 1;
        else
            end = middle;
    }
    for (size_t i = first; i < amdgpu_row_count && amdgpu_rows[i].opcode == mnemonic; i++)
        if (is_in_families(features, amdgpu_rows[i].families))
            return amdgpu_rows[i].meaning;
    return mnemonic;
}
