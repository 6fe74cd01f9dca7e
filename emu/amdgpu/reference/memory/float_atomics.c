#include "emu/amdgpu/reference/memory/float_atomics.h"

static unsigned kept_denormals(struct atomic_rule rule, bool ignores_mode, bool in_lds, struct alu_mode mode)
{
    const bool adds = rule.operation == ATOMIC_ADD_FLOAT;
    const bool is_pair = rule.operation == ATOMIC_ADD_F16_PAIR || rule.operation == ATOMIC_ADD_BF16_PAIR;
    if (ignores_mode || (adds && rule.bits == 64))
        return ALU_KEEP_DENORMALS;
    if (adds && !in_lds)
        return ALU_KEEP_DENORMAL_OUTPUTS;
    return is_pair || rule.bits == 64 ? mode.denormals16_64 : mode.denormals32;
}

struct atomic_rule with_float_rules(struct atomic_rule rule, const struct amdgpu_operation *operation, bool in_lds,
                                    struct alu_mode mode, const struct amdgpu_features *features)
{
    const bool is_2019 = features->ieee2019_atomics;
    const bool picks = rule.operation == ATOMIC_MIN_FLOAT || rule.operation == ATOMIC_MAX_FLOAT;
    const bool adds_f32 = rule.operation == ATOMIC_ADD_FLOAT && rule.bits == 32;
    const bool ignores_mode =
        is_2019 ? operation->encoding != ENCODING_DS : features->gcn_float_atomics && !in_lds && !adds_f32;
    const unsigned kept = kept_denormals(rule, ignores_mode, in_lds, mode);
    rule.flush_inputs = !(kept & ALU_KEEP_DENORMAL_INPUTS);
    rule.flush_outputs = !(kept & ALU_KEEP_DENORMAL_OUTPUTS);
    rule.operand_first = in_lds || (picks && is_2019);
    rule.signalling_wins = !is_2019;
    rule.picks_unflushed = !is_2019 && (!in_lds || features->gcn_float_atomics);
    return rule;
}
