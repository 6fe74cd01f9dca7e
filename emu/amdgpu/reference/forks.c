/* Branches that run parts of a wave one after the other: the forks of gfx8 and gfx9, and subvector loops. */
#include "emu/amdgpu/reference/control.h"
#include "isa/amdgpu/opcodes.h"

/* Lanes, and where they go on. The stack of those that wait starts at s0, with four SGPRs for each. */
struct path {
    wave_mask lanes;
    uint64_t pc;
};

static void set_pair(struct wave *wave, unsigned row, uint64_t value)
{
    wave_write_scalar(wave, &(struct amdgpu_operand){.kind = OPERAND_SGPR, .index = (uint16_t)row, .count = 2}, value);
}

static unsigned fork_depth(const struct wave *wave) { return wave_sgpr(wave, ROW_MODE) >> MODE_FORK_DEPTH_SHIFT; }

/* The depth is the top field of MODE, and wraps. */
static void deepen(struct wave *wave, int step)
{
    wave_set_sgpr(wave, ROW_MODE, wave_sgpr(wave, ROW_MODE) + ((uint32_t)step << MODE_FORK_DEPTH_SHIFT));
}

static void follow(struct wave *wave, struct path path)
{
    set_pair(wave, SGPR_EXEC_LO, path.lanes);
    wave->next_pc = path.pc;
}

/* The path with fewer lanes runs first, which bounds the stack. */
bool execute_fork(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    const struct amdgpu_operation *operation = instruction->operations;
    const wave_mask exec = wave_whole_exec(wave), condition = wave_read_scalar(wave, &operation->src[0]);
    const struct path taken = {exec & condition, operation->opcode == OP_S_CBRANCH_G_FORK
                                                     ? wave_read_scalar(wave, &operation->src[1])
                                                     : branch_target(wave->pc, instruction)},
                      fallen = {exec & ~condition, wave->next_pc};
    if (!taken.lanes || !fallen.lanes) {
        follow(wave, fallen.lanes ? fallen : taken);
        return true;
    }
    const bool falls_first = __builtin_popcountll(fallen.lanes) < __builtin_popcountll(taken.lanes);
    const struct path waiting = falls_first ? taken : fallen;
    set_pair(wave, 4 * fork_depth(wave), waiting.lanes);
    set_pair(wave, 4 * fork_depth(wave) + 2, waiting.pc);
    deepen(wave, 1);
    follow(wave, falls_first ? fallen : taken);
    return true;
}

bool execute_join(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    if (wave_read_scalar(wave, &instruction->operations->src[0]) == fork_depth(wave))
        return true;
    deepen(wave, -1);
    follow(wave,
           (struct path){wave_sgpr_pair(wave, 4 * fork_depth(wave)), wave_sgpr_pair(wave, 4 * fork_depth(wave) + 2)});
    return true;
}

static bool refuse_wave32(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    return wave_fail(wave, HEXWAVE_BAD_INSTRUCTION, NO_LANE, "unsupported instruction %s in wave32",
                     amdgpu_opcodes[instruction->operations->mnemonic].name);
}

/* A subvector loop runs for the lower half and then the upper. Its SGPR keeps the half of EXEC that is off. */
bool execute_begin_halves(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    if (!instruction->features->wave64)
        return refuse_wave32(wave, instruction);
    const lane_set lower = wave_sgpr(wave, SGPR_EXEC_LO), upper = wave_sgpr(wave, SGPR_EXEC_HI);
    if (!lower && !upper) {
        wave->next_pc = branch_target(wave->pc, instruction);
        return true;
    }
    wave_write_scalar(wave, instruction->operations->src, lower ? upper : 0);
    wave_set_sgpr(wave, SGPR_EXEC_HI, lower ? 0 : upper);
    return true;
}

bool execute_end_halves(struct wave *wave, const struct amdgpu_instruction *instruction)
{
    if (!instruction->features->wave64)
        return refuse_wave32(wave, instruction);
    const struct amdgpu_operand *saved = instruction->operations->src;
    const lane_set off = (lane_set)wave_read_scalar(wave, saved);
    if (wave_sgpr(wave, SGPR_EXEC_HI)) {
        wave_set_sgpr(wave, SGPR_EXEC_LO, off);
    } else if (off) {
        wave_write_scalar(wave, saved, wave_sgpr(wave, SGPR_EXEC_LO));
        follow(wave, (struct path){(wave_mask)off << WAVE_LANES, branch_target(wave->pc, instruction)});
    }
    return true;
}
