#include "emu/amdgpu/opcodes/binding.h"

/* Outside VOP3P a pair of halves has no selects, and one `neg` serves both. */
static void select_natural_halves(struct amdgpu_operand *operand)
{
    operand->high = false;
    operand->high_for_high = true;
    operand->neg_high = operand->neg;
}

void collect_sources(const struct amdgpu_operation *operation, const struct binding *binding,
                     struct amdgpu_operand sources[MAX_LANE_SOURCES])
{
    const struct amdgpu_operand *next = operation->src;
    for (unsigned i = 0; i < binding->source_count; i++) {
        enum lane_type type = binding->sources[i];
        if (type == LANE_OLD || type == LANE_OLD64)
            sources[i] = operation->dst;
        else if (type == LANE_MASK && binding->shape == SHAPE_SCALAR)
            sources[i] = (struct amdgpu_operand){.kind = OPERAND_SPECIAL, .index = SOURCE_SCC, .count = 1};
        else if (i == 1 && (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC)))
            sources[i] =
                (struct amdgpu_operand){.kind = OPERAND_SGPR, .index = SGPR_EXEC_LO, .count = 1 + is_64_bit(type)};
        else
            sources[i] = *next++;
        if (binding->flags & BINDING_SIGNEDNESS)
            sources[i].neg = sources[i].neg_high = false;
        if (type == LANE_F32 && !(binding->flags & (BINDING_PACKED | BINDING_MIXED)))
            sources[i].abs |= sources[i].neg_high; /* a dot product's addend */
        if (holds_two_halves(type, binding) && operation->encoding != ENCODING_VOP3P)
            select_natural_halves(&sources[i]);
    }
    if (binding->flags & BINDING_FROM_HIGH)
        sources[0].high = true;
    if (binding->flags & BINDING_REVERSED) {
        struct amdgpu_operand first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
}
