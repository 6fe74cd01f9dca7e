#include "emu/amdgpu/opcodes/binding.h"
#include "emu/amdgpu/opcodes/memory.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/amdgpu/approximate.h"
#include "emu/tools/fuzz/amdgpu/generator.h"

#include <fnmatch.h>
#include <stdlib.h>

enum { MATRIX_WEIGHT = 4, CONTROL_WEIGHT = 16 };

/* The first pattern that matches counts. */
static const struct {
    const char *pattern;
    enum opcode_nature nature;
} natures[] = {
    {"v_*mma[c_]*", NATURE_MATRIX},     {"s_*branch*", NATURE_BRANCH}, {"s_call_*", NATURE_BRANCH},
    {"s_s[ew]*pc_[bi]64", NATURE_JUMP}, {"s_add_pc_i64", NATURE_JUMP}, {"[sv]_*rel*_b[36][24]", NATURE_RELATIVE},
    {"v_illegal", NATURE_CONTROL},      {"[vd]*", NATURE_PLAIN},
};

/* What compilers emit most, and so what an interpreter is most likely to treat specially in a sequence. */
static const char *const common_patterns[] = {
    "v_mov_b32",        "v_dual_mov_b32", "v_add_nc_u32",  "v_add_co*_u32",      "v_lshlrev_b[36]?", "v_cndmask_b32",
    "v_cmp*_lt_[fi]32", "v_add_f32",      "v_fma*_f32",    "v_read*lane_b32",    "v_writelane_b32",  "v_mad_*u64_u32",
    "s_mov_b32",        "s_cmp_lt_i32",   "s_cselect_b32", "s_and_saveexec_b32", "s_or_b32",         "s_add*_u32",
};

static bool matches(const char *pattern, uint32_t opcode)
{
    return fnmatch(pattern, amdgpu_opcodes[opcode].name, 0) == 0;
}

enum opcode_nature amdgpu_nature_of(const struct target *target, uint32_t opcode)
{
    if (!fuzz_describe_opcode(target, opcode).executed)
        return NATURE_ABSENT;
    const struct binding *binding = binding_of(opcode);
    if (binding->shape == SHAPE_MEMORY)
        return NATURE_MEMORY;
    if (is_lanewise(binding))
        return NATURE_PLAIN;
    for (size_t i = 0; i < ARRAY_LEN(natures); i++)
        if (matches(natures[i].pattern, opcode))
            return natures[i].nature;
    return NATURE_CONTROL;
}

static unsigned weight_of(const struct target *target, uint32_t opcode, enum fuzz_purpose purpose)
{
    switch (amdgpu_nature_of(target, opcode)) {
    case NATURE_ABSENT: return 0;
    case NATURE_PLAIN: return FUZZ_FULL_WEIGHT;
    case NATURE_MATRIX: return purpose == FOR_HOSTS ? MATRIX_WEIGHT : FUZZ_FULL_WEIGHT;
    case NATURE_MEMORY: return purpose == FOR_EMITTING ? 0 : FUZZ_FULL_WEIGHT;
    case NATURE_BRANCH: return purpose == FOR_HOSTS ? FUZZ_FULL_WEIGHT : 0;
    default: return purpose == FOR_HOSTS ? CONTROL_WEIGHT : 0;
    }
}

static void find_named_kinds(const char *name, struct opcode_plan *plan)
{
    static const struct {
        const char *ending;
        enum fuzz_kind kind;
    } types[] = {{"bf16", FUZZ_BF16}, {"f16", FUZZ_F16}, {"f32", FUZZ_F32}, {"f64", FUZZ_F64}, {"16", FUZZ_I16},
                 {"32", FUZZ_I32},    {"64", FUZZ_I64},  {"8", FUZZ_I8},    {"6", FUZZ_I8},    {"4", FUZZ_I8}};
    for (size_t end = strlen(name); end > 0 && plan->named_kind_count < MAX_NAMED_KINDS; end--) {
        for (size_t i = 0; i < ARRAY_LEN(types) && (name[end] == '_' || name[end] == '\0'); i++) {
            size_t length = strlen(types[i].ending);
            if (length < end && strncmp(name + end - length, types[i].ending, length) == 0) {
                plan->named_kinds[plan->named_kind_count++] = types[i].kind;
                break;
            }
        }
    }
}

static void add_number(struct number_list *list, unsigned number) { list->numbers[list->count++] = number; }

static void plan_opcode(struct generator *generator, uint32_t opcode)
{
    struct opcode_plan *plan = &generator->plans[opcode];
    plan->nature = amdgpu_nature_of(generator->layout->target, opcode);
    find_named_kinds(amdgpu_opcodes[opcode].name, plan);
    enum memory_action action = memory_of(opcode)->action;
    if (plan->nature == NATURE_MEMORY && (action == ACTION_LOAD || action == ACTION_STORE))
        add_number(&generator->memory_opcodes, opcode);
    if (plan->nature != NATURE_PLAIN)
        return;
    add_number(&generator->plain_opcodes, opcode);
    for (size_t i = 0; i < ARRAY_LEN(common_patterns); i++)
        if (matches(common_patterns[i], opcode))
            add_number(&generator->common_opcodes, opcode);
}

static void plan_row(struct generator *generator, unsigned number)
{
    const struct amdgpu_row *row = &amdgpu_rows[number];
    const struct amdgpu_format *format = &amdgpu_formats[row->format];
    struct opcode_plan *plan = &generator->plans[row->opcode];
    if (!is_in_families(features_of(generator->layout->target), row->families))
        return;
    if (plan->row_count < MAX_OPCODE_ROWS)
        plan->rows[plan->row_count++] = number;
    if (plan->nature != NATURE_ABSENT && (format->encoding == ENCODING_VOPD || format->encoding == ENCODING_VOPD3))
        add_number(&generator->half_rows[format->encoding == ENCODING_VOPD3][format->is_second_half], number);
}

static void *create_generator(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error)
{
    struct generator *generator = calloc(1, sizeof *generator);
    if (!generator) {
        fail_no_memory(error);
        return NULL;
    }
    generator->layout = layout;
    generator->purpose = purpose;
    for (uint32_t opcode = 0; opcode < AMDGPU_OPCODE_COUNT; opcode++)
        plan_opcode(generator, opcode);
    for (unsigned number = 0; number < amdgpu_row_count; number++)
        plan_row(generator, number);
    return generator;
}

const struct fuzz_guest amdgpu_fuzz_guest = {
    .default_targets = (const char *const[]){"gfx1100", "gfx1151", "gfx1201", "gfx1250", NULL},
    .setting_name = "waves",
    /* Eleven waves reach past the first host register of a scalar row. */
    .settings = {{1}, {3, 2, 3}, {11, 1, 11}},
    .allows_setting = amdgpu_allows_waves,
    .describe_locations = amdgpu_describe_locations,
    .create_machine = amdgpu_create_machine,
    .destroy_machine = amdgpu_destroy_machine,
    .run = amdgpu_run_machine,
    .reverse_waves = amdgpu_reverse_waves,
    .weight = weight_of,
    .opcodes = {create_generator, free, amdgpu_draw_code, amdgpu_draw_state},
    .remove_code = fuzz_case_remove_code,
    .forgive_last_bits = amdgpu_forgive_last_bits,
    .emit = amdgpu_emit,
};
