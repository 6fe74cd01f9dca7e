/* A few frequent operations have rules. Any other is run several times by the reference, with different garbage in the
 * undefined bits, and the bits of its results that differ are undefined: so masking, packing and shifting garbage away
 * needs no rule, and is never reported. */
#include "emu/amdgpu/check/flow.h"

#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/lane_permutation.h"
#include "emu/amdgpu/reference/matrix_layout.h"
#include "emu/amdgpu/reference/step.h"
#include "emu/runtime/check/garbage.h"

static lane_set lanes_read(const struct wave *wave, const struct checked_site *site, struct use use)
{
    if (site->kind != SITE_VECTOR)
        return ALL_LANES;
    if (!use.if_set && !use.if_clear)
        return wave_exec(wave);
    lane_set mask = (lane_set)wave_read_scalar(wave, &site->instruction.operations[use.operation].src[2]);
    return wave_exec(wave) & (use.if_set ? mask : ~mask);
}

void flow_check_sinks(struct wave_shadow *wave, const struct checked_site *site)
{
    bool is_per_lane = site->kind == SITE_MEMORY && site->instruction.operations[0].encoding != ENCODING_SMEM &&
                       site->instruction.operations[0].encoding != ENCODING_TENSOR;
    for (const struct use *use = site->uses; use < site->uses + site->read_count; use++) {
        if (use->role != USE_ADDRESS && use->role != USE_CONDITION)
            continue;
        lane_set lanes = undefined_lanes(wave, *use, is_per_lane ? wave_exec(wave->wave) : ALL_LANES);
        if (!lanes)
            continue;
        const struct shadow *shadow = shadow_of(wave, use->reg);
        if (use->role == USE_CONDITION && wave_sgpr(wave->wave, use->reg) & ~shadow->lanes[0])
            continue; /* it is not zero, whatever the garbage */
        report_undefined(wave, use->reg >= FIRST_VGPR ? __builtin_ctz(lanes) : NO_LANE,
                         origin_of(shadow, site, use->reg),
                         site->kind == SITE_CONTROL ? "decides a branch" : "is used in an address");
    }
}

/* Trying it out */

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
            unsigned lane = take_slot(&rest);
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

static void try_once(struct wave *wave, const struct checked_site *site, struct trial *trials, unsigned round)
{
    for (unsigned i = 0; i < site->use_count; i++) {
        vreg value;
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            value.u32[lane] = with_garbage(trials[i].saved.u32[lane], trials[i].undefined.u32[lane], round,
                                           site->uses[i].reg * WAVE_LANES + lane);
        write_register(wave, site->uses[i].reg, &value);
    }
    uint64_t pc = wave->pc;
    wave_execute(wave, &site->instruction);
    wave->pc = pc;
    for (struct trial *trial = trials + site->read_count; trial < trials + site->use_count; trial++) {
        vreg result;
        read_register(wave, site->uses[trial - trials].reg, &result);
        if (round == 0)
            trial->first_result = result;
        for (unsigned lane = 0; lane < WAVE_LANES; lane++)
            trial->differences.u32[lane] |= result.u32[lane] ^ trial->first_result.u32[lane];
    }
}

/* The results' registers get garbage too, so that what stays unwritten in them stays undefined. */
static void try_out(struct wave_shadow *wave, const struct checked_site *site, struct origin origin)
{
    struct trial *trials = wave->gang->check->trials;
    for (unsigned i = 0; i < site->use_count; i++) {
        read_register(wave->wave, site->uses[i].reg, &trials[i].saved);
        read_undefined(wave, site->uses[i].reg, &trials[i].undefined);
        trials[i].differences = (vreg){0};
    }
    for (unsigned round = 0; round < GARBAGE_ROUNDS; round++)
        try_once(wave->wave, site, trials, round);
    for (unsigned i = 0; i < site->use_count; i++) {
        write_register(wave->wave, site->uses[i].reg, &trials[i].saved);
        if (i >= site->read_count)
            write_undefined(wave, site->uses[i].reg, &trials[i].differences, origin);
    }
}

/* Rules */

/* The lanes in which each operation has undefined sources. */
struct taint {
    lane_set lower[2], upper[2];
    struct origin origins[2];
    bool is_whole; /* in each of them, all that is read of such a source is undefined */
};

static bool is_wholly_undefined(const struct shadow *shadow, struct use use, lane_set lanes)
{
    if (use.reg < FIRST_VGPR)
        return use.role == USE_MASK || !(bits_of_halves(use.halves) & ~shadow->lanes[0]);
    return !(lanes & shadow->detailed) && (use.halves != HALF_BOTH || !(lanes & (shadow->lanes[0] ^ shadow->lanes[1])));
}

static struct taint find_taint(struct wave_shadow *wave, const struct checked_site *site)
{
    struct taint taint = {.is_whole = true};
    for (const struct use *use = site->uses; use < site->uses + site->read_count; use++) {
        lane_set lanes =
            is_in_doubt(wave, use->reg) ? undefined_lanes(wave, *use, lanes_read(wave->wave, site, *use)) : 0;
        if (!lanes)
            continue;
        const struct shadow *shadow = shadow_of(wave, use->reg);
        taint.lower[use->operation] |= use->is_upper ? 0 : lanes;
        taint.upper[use->operation] |= lanes;
        taint.origins[use->operation] = origin_of(shadow, site, use->reg);
        taint.is_whole &= is_wholly_undefined(shadow, *use, lanes);
    }
    return taint;
}

static lane_set lanes_written(const struct wave *wave, const struct checked_site *site)
{
    const struct amdgpu_dpp *dpp = &site->instruction.operations[0].dpp;
    lane_set exec = wave_exec(wave);
    if (dpp->kind == DPP_NONE)
        return exec;
    struct route route = route_of_dpp(dpp);
    return route_written(&route, exec, route_readable(&route, exec));
}

static void follow_arithmetic(struct wave_shadow *wave, const struct checked_site *site)
{
    struct taint taint = find_taint(wave, site);
    bool is_tainted = taint.upper[0] || taint.upper[1];
    if (is_tainted && !(site->spreads && taint.is_whole && site->kind != SITE_ACROSS)) {
        try_out(wave, site, taint.origins[!taint.upper[0]]);
        return;
    }
    lane_set written = lanes_written(wave->wave, site);
    for (const struct use *use = site->uses + site->read_count; use < site->uses + site->use_count; use++)
        write_result(wave, *use, written, (use->is_upper ? taint.upper : taint.lower)[use->operation],
                     taint.origins[use->operation]);
}

/* Compilers spill SGPRs into the lanes of a VGPR, so these two are frequent, and must keep every bit. */
static void follow_lane_move(struct wave_shadow *wave, const struct checked_site *site)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    lane_set exec = wave_exec(wave->wave);
    unsigned lane = operation->opcode != OP_V_READFIRSTLANE_B32
                        ? (unsigned)(wave_read_scalar(wave->wave, &operation->src[1]) % WAVE_LANES)
                    : exec ? (unsigned)__builtin_ctz(exec)
                           : 0;
    uint32_t bits = 0;
    struct origin origin = {0};
    for (const struct use *use = site->uses; use < site->uses + site->read_count; use++) {
        const struct shadow *source = shadow_of(wave, use->reg);
        uint32_t undefined = use->reg >= FIRST_VGPR ? shadow_bits(source, lane) : source->lanes[0];
        bits |= undefined;
        origin = undefined ? origin_of(source, site, use->reg) : origin;
    }
    if (site->use_count == site->read_count)
        return;
    unsigned reg = site->uses[site->read_count].reg;
    struct shadow *result = shadow_of(wave, reg);
    if (reg >= FIRST_VGPR)
        shadow_set_bits(result, lane, bits);
    else
        result->lanes[0] = bits;
    result->origin = bits ? origin : result->origin;
    shadow_commit(wave, reg);
}

/* The lanes in which any of an operand's registers from `first` to `end` has undefined bits. */
static lane_set undefined_in(struct wave_shadow *wave, const struct amdgpu_operand *operand, unsigned first,
                             unsigned end)
{
    lane_set lanes = 0;
    for (unsigned i = first; i < end && operand->kind == OPERAND_VGPR; i++)
        lanes |= undefined_lanes(wave, (struct use){(uint16_t)(FIRST_VGPR + operand->index + i), HALF_BOTH}, ALL_LANES);
    return lanes;
}

/* Garbage in a row of A or a column of B stays in that row or column. Trying it out would be too slow, so it is
 * followed only where each element of C and D has a register of its own. */
static void follow_matrix(struct wave_shadow *wave, const struct checked_site *site)
{
    const struct amdgpu_operation *operation = site->instruction.operations;
    struct taint taint = find_taint(wave, site);
    struct matrix_form form = matrix_form_of(operation, site->instruction.features);
    if (!taint.upper[0] || form.tiles != 1 || dot_type_bits(form.c) != 32 || dot_type_bits(form.d) != 32) {
        define_results(wave, site, ALL_LANES);
        return;
    }
    lane_set rows = undefined_in(wave, &operation->src[0], 0, operation->src[0].count);
    lane_set columns = undefined_in(wave, &operation->src[1], 0, operation->src[1].count);
    lane_set results[TILE / 2], half = (lane_set)low_bits(TILE);
    for (unsigned i = 0; i < ARRAY_LEN(results); i++)
        results[i] = columns | columns << TILE | columns >> TILE | undefined_in(wave, &operation->src[2], i, i + 1);
    for (unsigned row = 0; row < TILE; row++) {
        struct matrix_place place = place_of_row(&form, form.d, row);
        results[place.position] |= (rows | rows >> TILE) >> row & 1 ? half << place.half * TILE : 0;
    }
    for (unsigned i = 0; i < ARRAY_LEN(results); i++)
        write_result(wave, site->uses[site->read_count + i], ALL_LANES, results[i], taint.origins[0]);
}

/* It is followed as the plain move that M0 makes of it. */
static void follow_relative(struct wave_shadow *wave, const struct checked_site *site)
{
    struct checked_site moved = {.instruction = site->instruction, .pc = site->pc};
    struct amdgpu_operation *operation = moved.instruction.operations;
    bool is_vector = operation->dst.kind == OPERAND_VGPR;
    if (!displace_operands(wave->wave, operation,
                           is_vector ? wave->wave->gang->dispatch->vgpr_count : SGPR_GENERAL_COUNT))
        return;
    operation->opcode = operation->meaning = operation->opcode == OP_V_SWAPREL_B32 ? OP_V_SWAP_B32
                                             : is_vector                           ? OP_V_MOV_B32
                                             : operation->dst.count == 1           ? OP_S_MOV_B32
                                                                                   : OP_S_MOV_B64;
    site_describe(&moved);
    follow_arithmetic(wave, &moved);
    for (unsigned i = moved.read_count; i < moved.use_count; i++) {
        struct origin *origin = &shadow_of(wave, moved.uses[i].reg)->origin;
        origin->site = origin->site == &moved ? site : origin->site;
    }
}

void flow_follow(struct wave_shadow *wave, const struct checked_site *site)
{
    switch (site->kind) {
    case SITE_VECTOR:
    case SITE_SCALAR:
    case SITE_ACROSS: follow_arithmetic(wave, site); break;
    case SITE_READ_LANE:
    case SITE_WRITE_LANE: follow_lane_move(wave, site); break;
    case SITE_MATRIX: follow_matrix(wave, site); break;
    case SITE_RELATIVE: follow_relative(wave, site); break;
    default: define_results(wave, site, ALL_LANES); break;
    }
    if (UNLIKELY(is_in_doubt(wave, SGPR_EXEC_LO))) {
        const struct shadow *exec = shadow_of(wave, SGPR_EXEC_LO);
        report_undefined(wave, __builtin_ctz(exec->lanes[0]), origin_of(exec, site, SGPR_EXEC_LO),
                         "decides a branch, through EXEC");
        write_result(wave, (struct use){SGPR_EXEC_LO}, ALL_LANES, 0, exec->origin);
    }
}
