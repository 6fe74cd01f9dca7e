#include "emu/amdgpu/reference/memory/float_atomics.h"

static unsigned kept_denormals(struct atomic_rule rule, bool is_ds, bool in_lds, struct alu_mode mode)
{
    const bool adds = rule.operation == ATOMIC_ADD_FLOAT;
    const bool is_pair = rule.operation == ATOMIC_ADD_F16_PAIR || rule.operation == ATOMIC_ADD_BF16_PAIR;
    if ((mode.generation >= GFX12 && !is_ds) || (adds && rule.bits == 64))
        return ALU_KEEP_DENORMALS;
    if (adds && !in_lds)
        return ALU_KEEP_DENORMAL_OUTPUTS;
    return is_pair || rule.bits == 64 ? mode.denormals16_64 : mode.denormals32;
}

struct atomic_rule with_float_rules(struct atomic_rule rule, const struct amdgpu_operation *operation, bool in_lds,
                                    struct alu_mode mode)
{
    const bool is_gfx11 = mode.generation < GFX12;
    const bool picks = rule.operation == ATOMIC_MIN_FLOAT || rule.operation == ATOMIC_MAX_FLOAT;
    const unsigned kept = kept_denormals(rule, operation->encoding == ENCODING_DS, in_lds, mode);
    rule.flush_inputs = !(kept & ALU_KEEP_DENORMAL_INPUTS);
    rule.flush_outputs = !(kept & ALU_KEEP_DENORMAL_OUTPUTS);
    rule.operand_first = in_lds || (picks && !is_gfx11);
    rule.signalling_wins = is_gfx11;
    rule.picks_unflushed = is_gfx11 && !in_lds;
    return rule;
}
