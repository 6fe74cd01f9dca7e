/* The frequent cases of control flow and barriers. */
#include "emu/amdgpu/interpreter/control.h"

#include "emu/amdgpu/interpreter/predecoder.h"
#include "emu/amdgpu/state/barrier.h"
#include "isa/amdgpu/opcodes.h"

static size_t exit_by(struct predecoder *predecoder, struct block_exit exit)
{
    predecoder_exit(predecoder, exit);
    return 1;
}

static size_t exit_by_branch(struct predecoder *predecoder, const struct site *site, uint32_t opcode)
{
    struct condition condition = branch_condition(opcode);
    return exit_by(predecoder, (struct block_exit){EXIT_BRANCH, row_offset(condition.row), condition.on_nonzero,
                                                   branch_target(site->pc, &site->instruction)});
}

size_t HOST_NAME(predecode_branch)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    return exit_by_branch(predecoder, sites, sites->instruction.operations[0].opcode);
}

size_t HOST_NAME(predecode_get_pc)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operand *dst = &sites->instruction.operations[0].dst;
    uint64_t next_pc = sites->pc + sites->instruction.size;
    for (unsigned dword = 0; dst->kind == OPERAND_SGPR && dword < 2; dword++)
        predecoder_set_row(predecoder, row_offset(dst->index + dword), (uint32_t)(next_pc >> 32 * dword));
    return 1;
}

size_t HOST_NAME(predecode_call)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    HOST_NAME(predecode_get_pc)(predecoder, sites, count);
    return exit_by_branch(predecoder, sites, OP_S_BRANCH);
}

size_t HOST_NAME(predecode_jump)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    const struct amdgpu_operation *operation = sites->instruction.operations;
    int32_t target = predecoder_scalar_pair(predecoder, &operation->src[0]);
    if (operation->dst.kind == OPERAND_SGPR) { /* the return address may replace the target */
        int32_t copy = predecoder_temporary_rows(predecoder, 2);
        predecoder_copy_rows(predecoder, copy, target, 2);
        target = copy;
    }
    HOST_NAME(predecode_get_pc)(predecoder, sites, count);
    return exit_by(predecoder, (struct block_exit){.kind = EXIT_JUMP, .row = target});
}

size_t HOST_NAME(predecode_end)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)sites, (void)count;
    return exit_by(predecoder, (struct block_exit){.kind = EXIT_END});
}

size_t HOST_NAME(predecode_message)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)predecoder, (void)count;
    return sites->instruction.operations[0].immediate == MESSAGE_DEALLOCATE_VGPRS;
}

/* gfx1250 code may ask whether it is in a cluster each time it needs a workgroup id. */
static const struct uop *read_cluster_id(struct gang *gang, const struct uop *uop)
{
    uint32_t value = gang->dispatch->cluster[0] != 0;
    for (slot_set rest = gang->active; rest;)
        gang_row(gang, uop->dst)[take_slot(&rest)] = value;
    NEXT(gang, uop);
}

size_t HOST_NAME(predecode_get_register)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operation *operation = sites->instruction.operations;
    if (!reads_cluster_id(operation))
        return 0;
    predecoder_emit(predecoder, read_cluster_id)->dst = scalar_destination(&operation->dst);
    return 1;
}

static const struct uop *signal_workgroups(struct gang *gang, const struct uop *uop)
{
    gang_signal_workgroups(gang, gang->active);
    NEXT(gang, uop);
}

size_t HOST_NAME(predecode_barrier)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)sites, (void)count;
    predecoder_emit(predecoder, signal_workgroups);
    return exit_by(predecoder, (struct block_exit){.kind = EXIT_BARRIER});
}

size_t HOST_NAME(predecode_barrier_signal)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    const struct amdgpu_operand *id = &sites->instruction.operations[0].src[0];
    if (!operand_is_constant(id) || (int32_t)operand_constant(id) != BARRIER_ID_WORKGROUP)
        return 0;
    predecoder_emit(predecoder, signal_workgroups);
    return 1;
}

size_t HOST_NAME(predecode_barrier_wait)(struct predecoder *predecoder, const struct site *sites, size_t count)
{
    (void)count;
    if ((int16_t)sites->instruction.operations[0].immediate != BARRIER_ID_WORKGROUP)
        return 0;
    return exit_by(predecoder, (struct block_exit){.kind = EXIT_BARRIER});
}
