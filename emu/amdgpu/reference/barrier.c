#include "emu/amdgpu/reference/barrier.h"

#include "isa/amdgpu/opcodes.h"

enum { ID_BITS = 5, MEMBERS_SHIFT = 16, COUNT_BITS = 7, STATE_MEMBERS_SHIFT = 4, STATE_SIGNALS_SHIFT = 16 };

/* The operand is a constant, or M0, which can name only the named barriers. */
static int barrier_id(const struct wave *wave, const struct amdgpu_operand *operand)
{
    uint64_t value = wave_read_scalar(wave, operand);
    return operand->kind == OPERAND_SGPR ? (int)bit_field(value, 0, ID_BITS) : (int32_t)value;
}

static bool is_named(int id) { return id >= 1 && id <= NAMED_BARRIERS; }

/* NULL for the numbers that do nothing outside a trap handler. */
static struct barrier *barrier_numbered(struct workgroup *workgroup, int id)
{
    if (id == BARRIER_ID_WORKGROUP)
        return &workgroup->barrier;
    if (id == BARRIER_ID_CLUSTER)
        return &(workgroup - workgroup->rank)->cluster_barrier;
    return is_named(id) ? &workgroup->named_barriers[id] : NULL;
}

static uint8_t members_in_m0(const struct wave *wave)
{
    return (uint8_t)bit_field(wave_sgpr(wave, SGPR_M0), MEMBERS_SHIFT, COUNT_BITS);
}

bool execute_barrier(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    (void)instruction;
    gang_signal_workgroups(wave->gang, wave_slots(wave));
    gang_wait(wave->gang, wave_slots(wave), BARRIER_WORKGROUP);
    return true;
}

bool execute_barrier_signal(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    struct workgroup *workgroup = wave->workgroup;
    int id = barrier_id(wave, &operation->src[0]);
    struct barrier *barrier = barrier_numbered(workgroup, id);
    if (operation->opcode == OP_S_BARRIER_SIGNAL_ISFIRST)
        wave_set_sgpr(wave, ROW_SCC, barrier && barrier->signals == 0);
    if (id == BARRIER_ID_WORKGROUP) {
        gang_signal_workgroups(wave->gang, wave_slots(wave));
    } else if (id == BARRIER_ID_CLUSTER) {
        barrier->signals++;
        try_cluster_barrier(workgroup - workgroup->rank);
    } else if (barrier) {
        if (operation->src[0].kind == OPERAND_SGPR && members_in_m0(wave))
            barrier->members = members_in_m0(wave);
        barrier->signals++;
        try_named_barrier(workgroup, (unsigned)id);
    }
    return true;
}

/* Any number from 0 up stands for the named barrier that the wave has joined. */
bool execute_barrier_wait(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    int id = (int16_t)instruction->operations[0].immediate;
    if (id == BARRIER_ID_WORKGROUP)
        gang_wait(wave->gang, wave_slots(wave), BARRIER_WORKGROUP);
    else if (id == BARRIER_ID_CLUSTER)
        gang_wait(wave->gang, wave_slots(wave), BARRIER_CLUSTER);
    else if (id >= 0 && wave->joined_barrier)
        gang_wait(wave->gang, wave_slots(wave), BARRIER_NAMED);
    return true;
}

bool execute_barrier_init(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    int id = barrier_id(wave, &instruction->operations[0].src[0]);
    if (is_named(id))
        wave->workgroup->named_barriers[id] = (struct barrier){.members = members_in_m0(wave)};
    return true;
}

bool execute_barrier_join(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    int id = barrier_id(wave, &instruction->operations[0].src[0]);
    uint32_t joined = is_named(id) ? (uint32_t)id : 0;
    if (joined != wave->joined_barrier)
        wave->gang->completed[BARRIER_NAMED] &= ~wave_slots(wave);
    wave->joined_barrier = joined;
    return true;
}

/* SCC tells whether the wave was the last member. */
bool execute_barrier_leave(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    (void)instruction;
    unsigned id = wave->joined_barrier;
    struct barrier *barrier = &wave->workgroup->named_barriers[id];
    wave->joined_barrier = 0;
    if (barrier->members) {
        barrier->members--;
        try_named_barrier(wave->workgroup, id);
    }
    wave_set_sgpr(wave, ROW_SCC, id && barrier->members == 0);
    return true;
}

uint32_t barrier_state(const struct barrier *barrier)
{
    if (!barrier || !barrier->members)
        return 0;
    return 1U | (uint32_t)barrier->members << STATE_MEMBERS_SHIFT | (uint32_t)barrier->signals << STATE_SIGNALS_SHIFT;
}

bool execute_barrier_state(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const struct barrier *barrier = barrier_numbered(wave->workgroup, barrier_id(wave, &operation->src[0]));
    wave_write_scalar(wave, &operation->dst, barrier_state(barrier));
    return true;
}
