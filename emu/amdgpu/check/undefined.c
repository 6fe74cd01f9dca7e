#include "emu/amdgpu/check/undefined.h"

#include "emu/amdgpu/check/matrix.h"
#include "emu/amdgpu/check/report.h"
#include "emu/amdgpu/check/shadow.h"
#include "emu/amdgpu/check/trial.h"
#include "emu/amdgpu/check/waits.h"
#include "emu/amdgpu/reference/cross_lane.h"
#include "emu/amdgpu/reference/lane_permutation.h"

static lane_set lanes_read(const struct wave *wave, const struct checked_insn *insn, struct use use)
{
    if (insn->kind != KIND_VECTOR)
        return ALL_LANES;
    if (!use.if_set && !use.if_clear)
        return wave_exec(wave);
    lane_set mask = half_of_mask(wave_read_scalar(wave, &insn->decoded.operations[use.operation].src[2]), wave->half);
    return wave_exec(wave) & (use.if_set ? mask : ~mask);
}

/* Whether a branch's condition is not zero, whatever its undefined bits hold. */
static bool is_surely_nonzero(struct wave_shadow *wave, const struct checked_insn *insn)
{
    uint32_t known = 0;
    for (const struct use *use = insn->uses; use < insn->uses + insn->read_count; use++)
        if (use->role == USE_CONDITION)
            known |= wave_sgpr(wave->wave, use->reg) & ~shadow_of(wave, use->reg)->lanes[0];
    return known;
}

void check_undefined_sinks(struct wave_shadow *wave, const struct checked_insn *insn)
{
    bool is_per_lane = insn->kind == KIND_MEMORY && insn->decoded.operations[0].encoding != ENCODING_SMEM &&
                       insn->decoded.operations[0].encoding != ENCODING_TENSOR;
    for (const struct use *use = insn->uses; use < insn->uses + insn->read_count; use++) {
        if (use->role != USE_ADDRESS && use->role != USE_CONDITION)
            continue;
        lane_set lanes = undefined_lanes(wave, *use, is_per_lane ? wave_exec(wave->wave) : ALL_LANES);
        if (!lanes || (use->role == USE_CONDITION && is_surely_nonzero(wave, insn)))
            continue;
        const struct shadow *shadow = shadow_of(wave, use->reg);
        report_undefined(wave, use->reg >= FIRST_VGPR ? __builtin_ctz(lanes) : NO_LANE,
                         origin_of(shadow, insn, use->reg),
                         insn->kind == KIND_CONTROL ? "decides a branch" : "is used in an address");
    }
}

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

static struct taint find_taint(struct wave_shadow *wave, const struct checked_insn *insn)
{
    struct taint taint = {.is_whole = true};
    for (const struct use *use = insn->uses; use < insn->uses + insn->read_count; use++) {
        lane_set lanes =
            has_undefined_bits(wave, use->reg) ? undefined_lanes(wave, *use, lanes_read(wave->wave, insn, *use)) : 0;
        if (!lanes)
            continue;
        const struct shadow *shadow = shadow_of(wave, use->reg);
        taint.lower[use->operation] |= use->is_upper ? 0 : lanes;
        taint.upper[use->operation] |= lanes;
        taint.origins[use->operation] = origin_of(shadow, insn, use->reg);
        taint.is_whole &= is_wholly_undefined(shadow, *use, lanes);
    }
    return taint;
}

static lane_set lanes_written(const struct wave *wave, const struct checked_insn *insn)
{
    const struct amdgpu_dpp *dpp = &insn->decoded.operations[0].dpp;
    lane_set exec = wave_exec(wave);
    if (dpp->kind == DPP_NONE)
        return exec;
    struct lane_permutation permutation = dpp_permutation(dpp);
    const wave_mask whole = wave_whole_exec(wave - wave->half);
    return half_of_mask(written_lanes(&permutation, whole, readable_lanes(&permutation, whole)), wave->half);
}

/* Both halves read before either writes: a lane mask may overwrite a scalar source. */
static void follow_arithmetic(struct wave_shadow *wave, const struct checked_insn *insn)
{
    const unsigned halves = insn->kind == KIND_SCALAR ? 1 : wave->halves;
    struct taint taints[MAX_HALVES];
    for (unsigned half = 0; half < halves; half++) {
        const struct taint *taint = &taints[half];
        taints[half] = find_taint(wave + half, insn);
        bool is_tainted = taint->upper[0] || taint->upper[1];
        if (is_tainted && !(insn->taints_all && taint->is_whole && insn->kind != KIND_CROSS_LANE)) {
            try_out(wave, insn, taint->origins[!taint->upper[0]]);
            return;
        }
    }
    if (insn->keeps_bits) {
        try_out(wave, insn, shadow_of(wave, insn->uses[insn->read_count].reg)->origin);
        return;
    }
    for (unsigned half = 0; half < halves; half++) {
        const struct taint *taint = &taints[half];
        lane_set written = lanes_written(wave[half].wave, insn);
        for (const struct use *use = insn->uses + insn->read_count; use < insn->uses + insn->use_count; use++)
            write_result(wave + half, *use, written, (use->is_upper ? taint->upper : taint->lower)[use->operation],
                         taint->origins[use->operation]);
    }
}

/* Compilers spill SGPRs into the lanes of a VGPR, so these two are frequent, and must keep every bit. */
static void follow_lane_move(struct wave_shadow *wave, const struct checked_insn *insn)
{
    const struct amdgpu_operation *operation = insn->decoded.operations;
    const wave_mask exec = wave_whole_exec(wave->wave);
    unsigned lane = operation->opcode != OP_V_READFIRSTLANE_B32
                        ? (unsigned)(wave_read_scalar(wave->wave, &operation->src[1]) % wave_lanes(wave->wave))
                    : exec ? (unsigned)__builtin_ctzll(exec)
                           : 0;
    wave += lane / WAVE_LANES;
    lane %= WAVE_LANES;
    uint32_t bits = 0;
    struct origin origin = {0};
    for (const struct use *use = insn->uses; use < insn->uses + insn->read_count; use++) {
        const struct shadow *source = shadow_of(wave, use->reg);
        uint32_t undefined = use->reg >= FIRST_VGPR ? shadow_bits(source, lane) : source->lanes[0];
        bits |= undefined;
        origin = undefined ? origin_of(source, insn, use->reg) : origin;
    }
    if (insn->use_count == insn->read_count)
        return;
    unsigned reg = insn->uses[insn->read_count].reg;
    struct shadow *result = shadow_of(wave, reg);
    if (reg >= FIRST_VGPR)
        shadow_set_bits(result, lane, bits);
    else
        result->lanes[0] = bits;
    result->origin = bits ? origin : result->origin;
    shadow_commit(wave, reg);
}

static void follow(struct wave_shadow *wave, const struct checked_insn *insn)
{
    switch (insn->kind) {
    case KIND_VECTOR:
    case KIND_SCALAR:
    case KIND_CROSS_LANE: follow_arithmetic(wave, insn); break;
    case KIND_READ_LANE:
    case KIND_WRITE_LANE: follow_lane_move(wave, insn); break;
    case KIND_MATRIX: follow_matrix(wave, insn); break;
    default: define_all_results(wave, insn); break;
    }
}

/* Makes it the plain operation that M0 makes of it. False if it then does nothing. */
static bool resolve_registers(const struct wave *wave, struct amdgpu_operation *operation)
{
    const uint32_t vgpr_count = wave->gang->dispatch->vgpr_count;
    if (operation->is_indexed && !displace_operands(wave, operation, vgpr_count))
        return false;
    if (!(binding_of_operation(operation)->flags & BINDING_INDEXED))
        return true;
    bool is_vector = operation->dst.kind == OPERAND_VGPR;
    if (!displace_operands(wave, operation, is_vector ? vgpr_count : SGPR_GENERAL_COUNT))
        return false;
    operation->opcode = operation->opcode == OP_V_SWAPREL_B32 ? OP_V_SWAP_B32
                        : is_vector                           ? OP_V_MOV_B32
                        : operation->dst.count == 1           ? OP_S_MOV_B32
                                                              : OP_S_MOV_B64;
    return true;
}

/* Only now are its registers known, so its waits are checked here too. */
static void follow_relative(struct wave_shadow *wave, const struct checked_insn *insn)
{
    struct checked_insn moved = {.decoded = insn->decoded, .pc = insn->pc};
    if (!resolve_registers(wave->wave, moved.decoded.operations))
        return;
    describe_insn(&moved);
    follow(wave, &moved);
    for (unsigned half = 0; half < wave->halves; half++) {
        waits_check_uses(wave + half, &moved);
        for (unsigned i = moved.read_count; i < moved.use_count; i++) {
            struct origin *origin = &shadow_of(wave + half, moved.uses[i].reg)->origin;
            origin->insn = origin->insn == &moved ? insn : origin->insn;
        }
    }
}

static void report_undefined_exec(struct wave_shadow *wave, const struct checked_insn *insn)
{
    const uint16_t reg = SGPR_EXEC_LO + wave->half;
    const struct shadow *exec = shadow_of(wave, reg);
    report_undefined(wave, __builtin_ctz(exec->lanes[0]), origin_of(exec, insn, reg), "decides a branch, through EXEC");
    write_result(wave, (struct use){reg}, ALL_LANES, 0, exec->origin);
}

void propagate_undefined(struct wave_shadow *wave, const struct checked_insn *insn)
{
    if (insn->kind == KIND_RELATIVE)
        follow_relative(wave, insn);
    else
        follow(wave, insn);
    for (unsigned half = 0; half < wave->halves; half++)
        if (UNLIKELY(has_undefined_bits(wave, SGPR_EXEC_LO + half)))
            report_undefined_exec(wave + half, insn);
}
