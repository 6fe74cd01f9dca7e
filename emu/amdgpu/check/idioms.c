#include "emu/amdgpu/check/idioms.h"

#include "emu/amdgpu/reference/control.h"
#include "emu/amdgpu/reference/fetch.h"

enum { LOOK_AHEAD = 12, SWAP_LOOK_AHEAD = 32, MAX_POLL_BYTES = 96 };

static bool changes_address(const struct gang *gang, const struct effects *load, const struct amdgpu_instruction *other)
{
    struct effects effects;
    for (unsigned half = 0; half < other->count; half++) {
        effects_of(gang->features, &other->operations[half], &effects);
        for (const struct register_use *read = load->reads; read < load->reads + load->read_count; read++)
            if (read->role == USE_ADDRESS && effects_write(&effects, read->value))
                return true;
    }
    return false;
}

/* Whether nothing from `pc` to `end` but the load reaches memory, and nothing changes its address. */
static bool only_polls(const struct checked_insn *insn, const struct gang *gang, uint64_t pc, uint64_t end)
{
    struct effects load;
    effects_of(gang->features, insn->decoded.operations, &load);
    struct amdgpu_instruction other;
    for (; pc < end; pc += other.size) {
        if (gang_fetch(gang, pc, insn->mode, &other) != FETCH_OK ||
            (pc != insn->pc && is_memory_operation(other.operations)) || changes_address(gang, &load, &other))
            return false;
    }
    return true;
}

static bool same_operand(struct amdgpu_operand a, struct amdgpu_operand b)
{
    return a.kind == b.kind && a.index == b.index;
}

/* Whether the next access is a compare-and-swap of the same place, for which the load is only a first guess. */
static bool seeds_swap(const struct checked_insn *insn, const struct gang *gang)
{
    const struct amdgpu_operation *first = insn->decoded.operations;
    struct effects load;
    effects_of(gang->features, first, &load);
    struct amdgpu_instruction next;
    uint64_t pc = insn->pc + insn->decoded.size;
    for (unsigned i = 0; i < SWAP_LOOK_AHEAD && gang_fetch(gang, pc, insn->mode, &next) == FETCH_OK; i++) {
        const struct amdgpu_operation *operation = next.operations;
        const struct memory_opcode *opcode = memory_of(operation->opcode);
        if (is_memory_operation(operation) && opcode->action != ACTION_FENCE)
            return opcode->action == ACTION_ATOMIC && opcode->atomic == ATOMIC_COMPARE_SWAP &&
                   operation->encoding == first->encoding && same_operand(operation->address, first->address) &&
                   same_operand(operation->base, first->base) && operation->memory.offset == first->memory.offset;
        if (operation->opcode == OP_S_ENDPGM || is_barrier(operation->opcode) || changes_address(gang, &load, &next))
            break;
        pc += next.size;
    }
    return false;
}

bool looks_atomic(const struct checked_insn *insn, const struct gang *gang)
{
    if (insn->memory->action != ACTION_LOAD || insn->memory->bits > 64 || insn->memory->pair_stride)
        return false;
    if (seeds_swap(insn, gang))
        return true;
    struct amdgpu_instruction next;
    uint64_t pc = insn->pc + insn->decoded.size;
    for (unsigned i = 0; i < LOOK_AHEAD && gang_fetch(gang, pc, insn->mode, &next) == FETCH_OK; i++, pc += next.size) {
        const struct amdgpu_operation *operation = next.operations;
        const struct binding *binding = binding_of_operation(operation);
        if (is_memory_operation(operation))
            return is_invalidation(operation->opcode);
        if (binding->shape != SHAPE_CALL)
            continue;
        if (is_barrier(operation->opcode) || binding->execute == execute_end)
            return false;
        uint64_t target = branch_target(pc, &next);
        if (binding->execute == execute_branch && target <= insn->pc)
            return pc - target <= MAX_POLL_BYTES && only_polls(insn, gang, target, pc);
    }
    return false;
}

bool leads_to_swap(const struct checked_insn *insn, const struct gang *gang)
{
    enum { LONGEST_SWAP_LOOP = 128 }; /* unoptimised, with spills */
    struct amdgpu_instruction next;
    uint64_t pc = insn->pc;
    for (unsigned i = 0; i < LONGEST_SWAP_LOOP && gang_fetch(gang, pc, insn->mode, &next) == FETCH_OK; i++) {
        const struct memory_opcode *opcode = memory_of(next.operations->opcode);
        if (opcode->action == ACTION_ATOMIC && opcode_may_be_widened(opcode))
            return true;
        if (next.operations->opcode == OP_S_ENDPGM)
            break;
        pc += next.size;
    }
    return false;
}
