#include "emu/amdgpu/opcodes/binding.h"

#include "isa/amdgpu/opcodes.h"

/* Outside VOP3P a pair of halves has no selects, and one `neg` serves both. */
static void select_natural_halves(struct amdgpu_operand *operand)
{
    operand->high = false;
    operand->high_for_high = true;
    operand->neg_high = operand->neg;
}

static struct subword subword_of(enum sdwa_select select, enum sdwa_unused rest)
{
    if (select == SDWA_DWORD)
        return (struct subword){0, 32};
    return select < SDWA_WORD_0 ? (struct subword){8 * select, 8, rest}
                                : (struct subword){16 * (select - SDWA_WORD_0), 16, rest};
}

struct subword source_subword(const struct amdgpu_operation *operation, const struct binding *binding, unsigned source)
{
    const struct amdgpu_sdwa *sdwa = &operation->sdwa;
    if (!sdwa->is_used || source >= ARRAY_LEN(sdwa->source_selects))
        return subword_of(SDWA_DWORD, SDWA_PAD);
    source ^= !!(binding->flags & BINDING_REVERSED);
    return subword_of(sdwa->source_selects[source], sdwa->sign_extends[source] ? SDWA_SIGN_EXTEND : SDWA_PAD);
}

/* gfx9 zeroes it wherever gfx8 has the same encoding, but in v_mac_f16 and its kin. */
static bool zeroes_upper_half(const struct amdgpu_features *features, const struct amdgpu_operation *operation)
{
    if (features->half_results != HALF_RESULTS_GFX9)
        return features->half_results == HALF_RESULTS_GFX8 ||
               (features->half_results == HALF_RESULTS_GFX10 && operation->opcode == OP_V_SAT_PK_U8_I16);
    switch (operation->mnemonic) {
    case OP_V_MAD_LEGACY_F16:
    case OP_V_MAD_LEGACY_I16:
    case OP_V_MAD_LEGACY_U16:
    case OP_V_FMA_LEGACY_F16:
    case OP_V_DIV_FIXUP_LEGACY_F16: return true;
    case OP_V_ADD_I16:
    case OP_V_SUB_I16:
    case OP_V_CVT_PK_FP8_F32:
    case OP_V_CVT_PK_BF8_F32:
    case OP_V_CVT_SR_F16_F32:
    case OP_V_CVT_SR_BF16_F32: return false;
    default: return operation->source_count < 3;
    }
}

struct subword result_subword(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                              const struct binding *binding)
{
    const bool is_half = is_16_bit(binding->result) && !(binding->flags & BINDING_PACKED);
    const struct amdgpu_sdwa *sdwa = &operation->sdwa;
    if (sdwa->is_used && binding->result != LANE_NONE && !is_64_bit(binding->result))
        return subword_of(is_half && sdwa->dst_select == SDWA_DWORD ? SDWA_WORD_0 : sdwa->dst_select,
                          sdwa->dst_select == SDWA_DWORD ? SDWA_PAD : sdwa->dst_unused);
    if (!is_half)
        return subword_of(SDWA_DWORD, SDWA_PAD);
    if (operation->dst.high || (binding->flags & BINDING_HIGH))
        return subword_of(SDWA_WORD_1, SDWA_PRESERVE);
    return subword_of(SDWA_WORD_0, zeroes_upper_half(features, operation) ? SDWA_PAD : SDWA_PRESERVE);
}

struct amdgpu_operand packed_dword(const struct amdgpu_features *features, struct amdgpu_operand pair, bool upper)
{
    const bool high =
        (upper ? pair.high_for_high : pair.high) && (pair.kind == OPERAND_VGPR || features->packed_scalar_pairs);
    const bool is_register = pair.kind == OPERAND_VGPR || pair.kind == OPERAND_SGPR;
    if (high && !is_register)
        pair = (struct amdgpu_operand){operand_is_constant(&pair) ? operand_constant(&pair) >> 32 : 0,
                                       .kind = OPERAND_LITERAL, .neg = pair.neg, .neg_high = pair.neg_high};
    pair.index += high && is_register;
    pair.count = 1;
    pair.neg = upper ? pair.neg_high : pair.neg;
    pair.high = pair.high_for_high = pair.neg_high = false;
    return pair;
}

void collect_sources(const struct amdgpu_features *features, const struct amdgpu_operation *operation,
                     const struct binding *binding, struct amdgpu_operand sources[MAX_LANE_SOURCES])
{
    const struct amdgpu_operand *next = operation->src;
    for (unsigned i = 0; i < binding->source_count; i++) {
        enum lane_type type = binding->sources[i];
        if (type == LANE_OLD || type == LANE_OLD64)
            sources[i] = operation->dst;
        else if (type == LANE_MASK && binding->shape == SHAPE_SCALAR)
            sources[i] = (struct amdgpu_operand){.kind = OPERAND_SPECIAL, .index = SOURCE_SCC, .count = 1};
        else if (i == 1 && (binding->flags & (BINDING_SAVEEXEC | BINDING_WREXEC)))
            sources[i] =
                (struct amdgpu_operand){.kind = OPERAND_SGPR, .index = SGPR_EXEC_LO, .count = 1 + is_64_bit(type)};
        else
            sources[i] = *next++;
        if (operation->opcode == OP_V_PK_MOV_B32)
            sources[i] = packed_dword(features, sources[i], false);
        if (binding->flags & BINDING_SIGNEDNESS)
            sources[i].neg = sources[i].neg_high = false;
        if (type == LANE_F32 && !(binding->flags & (BINDING_PACKED | BINDING_MIXED)))
            sources[i].abs |= sources[i].neg_high; /* a dot product's addend */
        if (holds_two_halves(type, binding) && operation->encoding != ENCODING_VOP3P)
            select_natural_halves(&sources[i]);
    }
    if (binding->flags & BINDING_FROM_HIGH)
        sources[0].high = true;
    if (binding->flags & BINDING_REVERSED) {
        struct amdgpu_operand first = sources[0];
        sources[0] = sources[1];
        sources[1] = first;
    }
}
