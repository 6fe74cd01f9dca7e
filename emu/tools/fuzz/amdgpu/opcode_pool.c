#include "emu/tools/fuzz/amdgpu/opcode_pool.h"

#include "emu/amdgpu/opcodes/effects.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/tools/fuzz/case.h"
#include "isa/amdgpu/table.h"

#include <fnmatch.h>

/* For the opcodes whose rows leave it open. The first pattern that matches counts. */
static const struct {
    const char *pattern;
    enum opcode_class class;
} classes[] = {
    {"v_*mma[c_]*", OPCODE_MATRIX},     {"v_*mfma*", OPCODE_MATRIX},          {"s_cbranch_*fork", OPCODE_FORK},
    {"s_cbranch_join", OPCODE_FORK},    {"s_*branch*", OPCODE_BRANCH},        {"s_call_*", OPCODE_BRANCH},
    {"s_s[ew]*pc_[bi]64", OPCODE_JUMP}, {"s_add_pc_i64", OPCODE_JUMP},        {"[vd]*", OPCODE_PLAIN},
    {"s_*barrier*", OPCODE_BARRIER},    {"s_set_gpr_idx_*", OPCODE_INDEXING}, {"s_subvector_loop_*", OPCODE_BRANCH},
};

/* What compilers emit most, and so what an interpreter is most likely to treat specially in a sequence. */
static const char *const common_patterns[] = {
    "v_mov_b32",  "v_dual_mov_b32", "v_lshlrev_b[36]?", "v_cndmask_b32",      "v_cmp*_lt_[fi]32", "v_add_f32",
    "v_fma*_f32", "v_ma[cd]_f32",   "v_add*_u32",       "v_read*lane_b32",    "v_writelane_b32",  "v_mad_*u64_u32",
    "s_mov_b32",  "s_cmp_lt_i32",   "s_cselect_b32",    "s_and_saveexec_b??", "s_or_b32",         "s_add*_u32",
};

static bool matches(const char *pattern, uint32_t opcode)
{
    return fnmatch(pattern, amdgpu_opcodes[opcode].name, 0) == 0;
}

enum opcode_class amdgpu_opcode_class(const struct target *target, uint32_t opcode)
{
    if (!fuzz_describe_opcode(target, opcode).executed)
        return OPCODE_ABSENT;
    const struct binding *binding = binding_of(amdgpu_meaning(features_of(target), opcode));
    if (binding->shape == SHAPE_MEMORY)
        return OPCODE_MEMORY;
    if (is_lanewise(binding))
        return OPCODE_PLAIN;
    if (binding->flags & BINDING_INDEXED)
        return OPCODE_RELATIVE;
    for (size_t i = 0; i < ARRAY_LEN(classes); i++)
        if (matches(classes[i].pattern, opcode))
            return classes[i].class;
    return OPCODE_CONTROL;
}

static void find_named_kinds(const char *name, struct pooled_opcode *pooled)
{
    static const struct {
        const char *ending;
        enum fuzz_kind kind;
    } types[] = {{"bf16", FUZZ_BF16}, {"f16", FUZZ_F16}, {"f32", FUZZ_F32}, {"f64", FUZZ_F64}, {"16", FUZZ_I16},
                 {"32", FUZZ_I32},    {"64", FUZZ_I64},  {"8", FUZZ_I8},    {"6", FUZZ_I8},    {"4", FUZZ_I8}};
    for (size_t end = strlen(name); end > 0 && pooled->named_kind_count < MAX_NAMED_KINDS; end--) {
        for (size_t i = 0; i < ARRAY_LEN(types) && (name[end] == '_' || name[end] == '\0'); i++) {
            size_t length = strlen(types[i].ending);
            if (length < end && strncmp(name + end - length, types[i].ending, length) == 0) {
                pooled->named_kinds[pooled->named_kind_count++] = types[i].kind;
                break;
            }
        }
    }
}

static void add_opcode(struct opcode_pool *pool, const struct target *target, uint32_t opcode)
{
    struct pooled_opcode *pooled = &pool->opcodes[opcode];
    pooled->class = amdgpu_opcode_class(target, opcode);
    if (pooled->class == OPCODE_ABSENT)
        return;
    find_named_kinds(amdgpu_opcodes[opcode].name, pooled);
    enum memory_action action = memory_of(opcode)->action;
    if (pooled->class == OPCODE_MEMORY && (action == ACTION_LOAD || action == ACTION_STORE))
        number_list_add(&pool->loads_and_stores, opcode);
    if (pooled->class == OPCODE_MATRIX)
        number_list_add(&pool->matrix, opcode);
    if (pooled->class != OPCODE_PLAIN)
        return;
    number_list_add(&pool->plain, opcode);
    if (binding_of(opcode)->effects & EFFECT_CROSS_LANE)
        number_list_add(&pool->cross_lane, opcode);
    for (size_t i = 0; i < ARRAY_LEN(common_patterns); i++)
        if (matches(common_patterns[i], opcode))
            number_list_add(&pool->common, opcode);
}

static void add_row(struct opcode_pool *pool, unsigned number)
{
    const struct amdgpu_row *row = &amdgpu_rows[number];
    const struct amdgpu_format *format = &amdgpu_formats[row->format];
    struct pooled_opcode *pooled = &pool->opcodes[row->opcode];
    if (pooled->row_count == MAX_OPCODE_ROWS)
        return;
    pooled->rows[pooled->row_count++] = number;
    if (!format->is_sdwa && !(amdgpu_forms[row->form].flags & ROW_TO_LDS)) {
        pooled->rows[pooled->row_count - 1] = pooled->rows[pooled->plain_row_count];
        pooled->rows[pooled->plain_row_count++] = number;
    }
    if (!opcode_pool_has(pool, row->meaning) && pooled->plain_row_count && pooled->class != OPCODE_ABSENT &&
        format->encoding != ENCODING_VOPD && format->encoding != ENCODING_VOPD3)
        pool->mnemonics[row->meaning] = row->opcode;
    if (pooled->class != OPCODE_ABSENT && (format->encoding == ENCODING_VOPD || format->encoding == ENCODING_VOPD3))
        number_list_add(&pool->half_rows[format->encoding == ENCODING_VOPD3][format->is_second_half], number);
}

void opcode_pool_fill(struct opcode_pool *pool, const struct target *target, unsigned wave_size)
{
    const struct amdgpu_features *features = features_with_lanes(target, wave_size);
    for (uint32_t opcode = 0; opcode < AMDGPU_OPCODE_COUNT; opcode++) {
        pool->mnemonics[opcode] = opcode;
        if (is_in_families(features, amdgpu_opcodes[opcode].families))
            add_opcode(pool, target, opcode);
    }
    for (unsigned number = 0; number < amdgpu_row_count; number++)
        if (is_in_families(features, amdgpu_rows[number].families))
            add_row(pool, number);
}
