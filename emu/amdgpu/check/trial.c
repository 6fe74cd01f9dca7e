#include "emu/amdgpu/check/trial.h"

#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/runtime/check/garbage.h"

/* An SGPR has only lane 0 here. */
static void read_register(const struct wave *wave, unsigned reg, vreg *value)
{
    if (reg >= FIRST_VGPR)
        *value = wave->vgprs[reg - FIRST_VGPR];
    else
        *value = (vreg){.u32 = {wave_sgpr(wave, reg)}};
}

static void write_register(struct wave *wave, unsigned reg, const vreg *value)
{
    if (reg >= FIRST_VGPR)
        wave->vgprs[reg - FIRST_VGPR] = *value;
    else
        wave_set_sgpr(wave, reg, value->u32[0]);
}

static void read_undefined(struct wave_shadow *wave, unsigned reg, vreg *bits)
{
    const struct shadow *shadow = shadow_of(wave, reg);
    *bits = (vreg){0};
    if (reg < FIRST_VGPR)
        bits->u32[0] = shadow->lanes[0] & (reg == ROW_SCC ? 1 : UINT32_MAX);
    else
        for (lane_set rest = shadow_lanes(shadow, HALF_BOTH); rest;) {
            unsigned lane = take_lowest(&rest);
            bits->u32[lane] = shadow_bits(shadow, lane);
        }
}

static void write_undefined(struct wave_shadow *wave, unsigned reg, const vreg *bits, struct origin origin)
{
    struct shadow *shadow = shadow_of(wave, reg);
    if (reg < FIRST_VGPR)
        shadow->lanes[0] = reg == ROW_SCC && bits->u32[0] ? UINT32_MAX : bits->u32[0];
    else
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            shadow_set_bits(shadow, lane, bits->u32[lane]);
    shadow->origin = origin;
    shadow_commit(wave, reg);
}

/* Lists the instruction's registers from `first` to `end`: each VGPR once for each half. Returns the list's end. */
static struct trial *list_trials(struct trial *trial, struct wave_shadow *wave, const struct use *first,
                                 const struct use *end)
{
    for (const struct use *use = first; use < end; use++)
        for (unsigned half = 0; half < (use->reg >= FIRST_VGPR ? wave->halves : 1); half++, trial++) {
            trial->holder = wave + half;
            trial->reg = use->reg;
            read_register(wave[half].wave, use->reg, &trial->saved);
            read_undefined(wave + half, use->reg, &trial->undefined);
            trial->differences = (vreg){0};
        }
    return trial;
}

static void put_garbage(const struct trial *trial, unsigned round)
{
    const unsigned first_place = (trial->holder->half * REGISTER_COUNT + trial->reg) * WAVE_LANES;
    vreg value;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        value.u32[lane] = with_garbage(trial->saved.u32[lane], trial->undefined.u32[lane], round, first_place + lane);
    write_register(trial->holder->wave, trial->reg, &value);
}

static void note_differences(struct trial *trial, unsigned round)
{
    vreg result;
    read_register(trial->holder->wave, trial->reg, &result);
    if (round == 0)
        trial->first_result = result;
    for (unsigned lane = 0; lane < WAVE_LANES; lane++)
        trial->differences.u32[lane] |= result.u32[lane] ^ trial->first_result.u32[lane];
}

static void execute_in_place(struct wave *wave, const struct checked_insn *insn)
{
    const uint64_t pc = wave->pc, twin_pc = wave[wave->to_twin].pc;
    wave_execute(wave, &insn->decoded);
    wave[wave->to_twin].pc = twin_pc;
    wave->pc = pc;
}

/* The results' registers get garbage too, so that what stays unwritten in them stays undefined. */
void try_out(struct wave_shadow *wave, const struct checked_insn *insn, struct origin origin)
{
    struct trial *trials = wave->gang->check->trials;
    struct trial *results = list_trials(trials, wave, insn->uses, insn->uses + insn->read_count);
    struct trial *end = list_trials(results, wave, insn->uses + insn->read_count, insn->uses + insn->use_count);
    for (unsigned round = 0; round < GARBAGE_ROUNDS; round++) {
        for (const struct trial *trial = trials; trial < end; trial++)
            put_garbage(trial, round);
        execute_in_place(wave->wave, insn);
        for (struct trial *trial = results; trial < end; trial++)
            note_differences(trial, round);
    }
    for (const struct trial *trial = trials; trial < end; trial++) {
        write_register(trial->holder->wave, trial->reg, &trial->saved);
        if (trial >= results)
            write_undefined(trial->holder, trial->reg, &trial->differences, origin);
    }
}
