#include "emu/amdgpu/reference/control.h"

#include "emu/amdgpu/reference/barrier.h"
#include "isa/amdgpu/opcodes.h"

bool execute_branch(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    struct condition condition = branch_condition(instruction->operations[0].opcode);
    if (wave_is_nonzero(wave, condition.row) == condition.on_nonzero)
        wave->next_pc = branch_target(wave->pc, instruction);
    return true;
}

bool execute_call(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    wave_write_scalar(wave, &instruction->operations[0].dst, wave->next_pc);
    wave->next_pc = branch_target(wave->pc, instruction);
    return true;
}

/* s_setpc has no destination, and s_swappc saves the return address there. */
bool execute_jump(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    uint64_t target = wave_read_scalar(wave, &operation->src[0]);
    wave_write_scalar(wave, &operation->dst, wave->next_pc);
    wave->next_pc = target;
    return true;
}

bool execute_add_pc(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operand *distance = &instruction->operations[0].src[0];
    uint64_t value = wave_read_scalar(wave, distance);
    wave->next_pc += distance->kind == OPERAND_LITERAL ? (uint64_t)sign_extend(value, 32) : value;
    return true;
}

bool execute_get_pc(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    wave_write_scalar(wave, &instruction->operations[0].dst, wave->next_pc);
    return true;
}

bool execute_end(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    (void)instruction;
    gang_end_waves(wave->gang, wave_slots(wave));
    return true;
}

/* With no debugger attached, the HSA trap handler returns from llvm.debugtrap. */
bool execute_trap(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    enum { TRAP_ID_BITS = 8, TRAP_ABORT = 2, TRAP_DEBUG = 3 };
    unsigned id = (unsigned)bit_field(instruction->operations[0].immediate, 0, TRAP_ID_BITS);
    if (id == TRAP_DEBUG)
        return true;
    return wave_fail(wave, HEXWAVE_TRAPPED, NO_LANE, "the kernel trapped%s",
                     id == TRAP_ABORT ? ", as on abort() or a failed assert" : "");
}

bool execute_halt(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    if (operation->opcode != OP_S_SENDMSGHALT && !(operation->immediate & 1))
        return true;
    return wave_fail(wave, HEXWAVE_TRAPPED, NO_LANE, "the wave halted itself, and only a debugger could resume it");
}

static bool refuse_message(struct wave *wave, unsigned message)
{
    return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported message %u", message);
}

bool execute_message(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct dispatch *dispatch = wave->gang->dispatch;
    unsigned message = (unsigned)bit_field(instruction->operations[0].immediate, 0, MESSAGE_BITS);
    if (message == MESSAGE_INTERRUPT)
        return !dispatch->interrupt || dispatch->interrupt(wave);
    return (message == MESSAGE_DEALLOCATE_VGPRS && instruction->features->dealloc_vgprs_message) ||
           refuse_message(wave, message);
}

uint64_t wave_read_clock(struct wave *wave)
{
    enum { TICKS_BETWEEN_READS = 256 };
    return wave->clock += TICKS_BETWEEN_READS;
}

bool execute_read_clock(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    wave_write_scalar(wave, &instruction->operations[0].dst, wave_read_clock(wave));
    return true;
}

bool execute_wave_number(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    wave_write_scalar(wave, &instruction->operations[0].dst, wave->number);
    return true;
}

bool execute_query(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    enum {
        GET_DOORBELL = 128,
        GET_DISPATCH_ID = 129,
        GET_REAL_TIME = 131,
        GET_ENGINE = 135,
        GET_CLUSTER_BARRIER = 136
    };
    const struct amdgpu_operation *operation = instruction->operations;
    const struct workgroup *first = wave->workgroup - wave->workgroup->rank;
    uint64_t answer = 0;
    switch (operation->immediate) {
    case GET_DOORBELL:
    case GET_DISPATCH_ID:
    case GET_ENGINE: break;
    case GET_REAL_TIME: answer = wave_read_clock(wave); break;
    case GET_CLUSTER_BARRIER: answer = barrier_state(&first->cluster_barrier); break;
    default: return refuse_message(wave, operation->immediate);
    }
    wave_write_scalar(wave, &operation->dst, answer);
    return true;
}

/* A compute dispatch has a fixed allocation, so a request succeeds only if it fits in that. */
bool execute_allocate_vgprs(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    enum { REQUEST_BITS = 9 };
    uint64_t request = bit_field(wave_read_scalar(wave, &instruction->operations[0].src[0]), 0, REQUEST_BITS);
    wave_set_sgpr(wave, ROW_SCC, request <= wave->gang->dispatch->vgpr_count);
    return true;
}

bool execute_kill(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    return !(instruction->operations[0].immediate & 1) || execute_end(wave, instruction);
}
