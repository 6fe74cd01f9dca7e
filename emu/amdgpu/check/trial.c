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

static void try_once(struct wave *wave, const struct checked_insn *insn, struct trial *trials, unsigned round)
{
    for (unsigned i = 0; i < insn->use_count; i++) {
        vreg value;
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            value.u32[lane] = with_garbage(trials[i].saved.u32[lane], trials[i].undefined.u32[lane], round,
                                           insn->uses[i].reg * WAVE_LANES + lane);
        write_register(wave, insn->uses[i].reg, &value);
    }
    uint64_t pc = wave->pc;
    wave_execute(wave, &insn->decoded);
    wave->pc = pc;
    for (struct trial *trial = trials + insn->read_count; trial < trials + insn->use_count; trial++) {
        vreg result;
        read_register(wave, insn->uses[trial - trials].reg, &result);
        if (round == 0)
            trial->first_result = result;
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            trial->differences.u32[lane] |= result.u32[lane] ^ trial->first_result.u32[lane];
    }
}

/* The results' registers get garbage too, so that what stays unwritten in them stays undefined. */
void try_out(struct wave_shadow *wave, const struct checked_insn *insn, struct origin origin)
{
    struct trial *trials = wave->gang->check->trials;
    for (unsigned i = 0; i < insn->use_count; i++) {
        read_register(wave->wave, insn->uses[i].reg, &trials[i].saved);
        read_undefined(wave, insn->uses[i].reg, &trials[i].undefined);
        trials[i].differences = (vreg){0};
    }
    for (unsigned round = 0; round < GARBAGE_ROUNDS; round++)
        try_once(wave->wave, insn, trials, round);
    for (unsigned i = 0; i < insn->use_count; i++) {
        write_register(wave->wave, insn->uses[i].reg, &trials[i].saved);
        if (i >= insn->read_count)
            write_undefined(wave, insn->uses[i].reg, &trials[i].differences, origin);
    }
}
