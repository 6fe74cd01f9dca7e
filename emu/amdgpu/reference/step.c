#include "emu/amdgpu/reference/step.h"

#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/fetch.h"
#include "emu/amdgpu/reference/lanewise.h"
#include "emu/amdgpu/reference/memory/actions.h"
#include "emu/amdgpu/reference/memory/ordering.h"
#include "emu/amdgpu/state/host_thread.h"
#include "isa/amdgpu/opcodes.h"

/* Short, because a wave that spins is slow to use it up. */
enum { REFERENCE_TURN = 1 << 10 };

static bool refuse(struct wave *wave, const struct amdgpu_operation *operation)
{
    const struct amdgpu_opcode_facts *facts = &amdgpu_opcodes[operation->mnemonic];
    return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported %sinstruction %s",
                     facts->graphics ? "graphics " : "", facts->name);
}

static bool execute_upper_half(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    if (!instruction->features->wave64 || !is_access_by_halves(instruction->operations))
        return true;
    wave[1].pc = wave->pc;
    return execute_memory(wave + 1, instruction);
}

static bool execute_single(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = &instruction->operations[0];
    const struct binding *binding = binding_of_operation(operation);
    switch (binding->shape) {
    case SHAPE_VECTOR: execute_vector(wave, operation, binding); return true;
    case SHAPE_SCALAR: execute_scalar(wave, operation, binding); return true;
    case SHAPE_CALL: return binding->execute(wave, instruction);
    case SHAPE_MEMORY: return execute_memory(wave, instruction) && execute_upper_half(wave, instruction);
    case SHAPE_NOTHING: keep_order(wave->gang, instruction); return true;
    default: return refuse(wave, operation);
    }
}

/* Both halves read before either writes, so X's result is set aside while Y runs. */
static bool execute_pair(struct wave *wave, const struct amdgpu_instruction *pair)
{
    const struct amdgpu_operand *x_dst = &pair->operations[0].dst;
    vreg *x_registers = &wave->vgprs[x_dst->index], before[2], after[2];
    size_t size = x_dst->count * sizeof(vreg);
    struct amdgpu_instruction half;
    memcpy(&half, pair, offsetof(struct amdgpu_instruction, operations));
    half.count = 1;

    memcpy(before, x_registers, size);
    half.operations[0] = pair->operations[0];
    if (!execute_single(wave, &half))
        return false;
    memcpy(after, x_registers, size);
    memcpy(x_registers, before, size);
    half.operations[0] = pair->operations[1];
    if (!execute_single(wave, &half))
        return false;
    memcpy(x_registers, after, size);
    return true;
}

static bool execute_indexed(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct amdgpu_instruction moved;
    memcpy(&moved, instruction, offsetof(struct amdgpu_instruction, operations[1]));
    return !displace_operands(wave, moved.operations, wave->gang->dispatch->vgpr_count) || execute_single(wave, &moved);
}

bool wave_execute(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    wave->next_pc = wave->pc + instruction->size;
    if (!(instruction->count == 2               ? execute_pair(wave, instruction)
          : instruction->operations->is_indexed ? execute_indexed(wave, instruction)
                                                : execute_single(wave, instruction)))
        return false;
    wave->pc = wave[wave->to_twin].pc = wave->next_pc;
    return true;
}

bool gang_execute_by_reference(struct gang *gang, slot_set slots, uint64_t pc)
{
    if (!slots)
        return true;
    struct amdgpu_instruction instruction;
    enum fetch_result fetched = gang_fetch(gang, pc, gang->rows[ROW_MODE][__builtin_ctz(slots)], &instruction);
    if (fetched != FETCH_OK) {
        gang->waves[__builtin_ctz(slots)].pc = pc;
        return wave_fail_fetch(&gang->waves[__builtin_ctz(slots)], fetched);
    }
    const bool is_by_halves = gang->upper_slots && is_access_by_halves(instruction.operations);
    for (slot_set rest = is_by_halves ? slots : lower_slots(gang, slots); rest;) {
        struct wave *wave = &gang->waves[take_lowest(&rest)];
        wave->pc = pc;
        if (!(is_by_halves ? execute_memory(wave, &instruction) : wave_execute(wave, &instruction)))
            return false;
    }
    return true;
}

bool wave_step(struct wave *wave)
{
    struct host_thread *thread = wave->gang->thread;
    struct amdgpu_instruction instruction;
    enum fetch_result fetched = gang_fetch(wave->gang, wave->pc, wave_sgpr(wave, ROW_MODE), &instruction);
    if (fetched != FETCH_OK)
        return wave_fail_fetch(wave, fetched);
    wave->gang->dirty_sgprs = SGPR_NULL;
    if (wave->gang->stale_slots & wave_slots(wave))
        gang_zero_stale_vgprs(wave->gang, wave_slots(wave));
    if (thread->hooks.before_step)
        thread->hooks.before_step(wave, &instruction);
    thread->instructions++;
    thread->polls += may_poll(&instruction.operations[0]);
    for (unsigned i = 0; thread->opcode_counts && i < instruction.count; i++)
        thread->opcode_counts[instruction.operations[i].mnemonic]++;
    return thread->hooks.execute ? thread->hooks.execute(wave, &instruction) : wave_execute(wave, &instruction);
}

bool gang_take_reference_turn(struct gang *gang)
{
    for (slot_set rest = lower_slots(gang, gang_runnable(gang)); rest;) {
        unsigned slot = take_lowest(&rest);
        for (unsigned count = 0; count < REFERENCE_TURN && gang_runnable(gang) >> slot & 1; count++)
            if (!wave_step(&gang->waves[slot]))
                return false;
    }
    return true;
}
