/* AMDGPU as the fuzzer sees it. */
#include "emu/support/error.h"
#include "emu/tools/fuzz/amdgpu/approximate.h"
#include "emu/tools/fuzz/amdgpu/blocks/generator.h"
#include "emu/tools/fuzz/amdgpu/generator.h"

#include <stdlib.h>

enum { MATRIX_WEIGHT = 4, CONTROL_WEIGHT = 16, BLOCK_WEIGHT = 256 };

static unsigned weight_of(const struct target *target, uint32_t opcode, enum fuzz_purpose purpose)
{
    switch (amdgpu_opcode_class(target, opcode)) {
    case OPCODE_ABSENT: return 0;
    case OPCODE_PLAIN: return FUZZ_FULL_WEIGHT;
    case OPCODE_MATRIX: return purpose == FOR_HOSTS ? MATRIX_WEIGHT : FUZZ_FULL_WEIGHT;
    case OPCODE_MEMORY: return purpose == FOR_EMITTING ? 0 : FUZZ_FULL_WEIGHT;
    case OPCODE_BRANCH: return purpose == FOR_HOSTS ? FUZZ_FULL_WEIGHT : 0;
    default: return purpose == FOR_HOSTS ? CONTROL_WEIGHT : 0;
    }
}

/* No peer could run them: they rest on the order of lanes that collide, and break the rules on operands. */
static unsigned block_weight_of(const struct target *target, enum fuzz_purpose purpose)
{
    (void)target;
    return purpose == FOR_HOSTS ? BLOCK_WEIGHT : 0;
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
    opcode_pool_fill(&generator->pool, layout->target, layout->wave_size);
    return generator;
}

static const struct fuzz_further_target further_targets[] = {
    {"gfx1201", 64, 1}, {"gfx1100", 64, 1}, {"gfx950", 64, 1},  {"gfx803", 64, 1},
    {"gfx1030", 32, 2}, {"gfx1010", 64, 2}, {"gfx90a", 64, 2},  {"gfx942", 64, 4},
    {"gfx908", 64, 4},  {"gfx906", 64, 4},  {"gfx900", 64, 4},  {"gfx904", 64, 8},
    {"gfx810", 64, 8},  {"gfx1011", 32, 8}, {"gfx1013", 32, 8}, {0},
};

const struct fuzz_guest amdgpu_fuzz_guest = {
    .default_targets = (const char *const[]){"gfx1100", "gfx1151", "gfx1201", "gfx1250", NULL},
    .further_targets = further_targets,
    .setting_name = "waves",
    /* Eleven waves reach past the first host register of a scalar row. */
    .settings =
        {{1}, {3, 2, 3}, {11, 1, 11}, {2, 2, .workgroups = 2}, {4, 4, .workgroups = 2}, {15, 1, .workgroups = 5}},
    .wave64_settings =
        {{1}, {2, 2, 2}, {7, 1, 7}, {2, 2, .workgroups = 2}, {4, 4, .workgroups = 2}, {6, 1, .workgroups = 2}},
    .allows_setting = amdgpu_allows_waves,
    .describe_locations = amdgpu_describe_locations,
    .create_machine = amdgpu_create_machine,
    .destroy_machine = amdgpu_destroy_machine,
    .use_compiler = amdgpu_use_compiler,
    .run = amdgpu_run_machine,
    .reverse_waves = amdgpu_reverse_waves,
    .weight = weight_of,
    .opcodes = {create_generator, free, amdgpu_draw_code, amdgpu_draw_state},
    .block_weight = block_weight_of,
    .blocks = {amdgpu_create_block_generator, free, amdgpu_draw_block_code, amdgpu_draw_block_state},
    .remove_code = amdgpu_remove_code,
    .forgive_last_bits = amdgpu_forgive_last_bits,
    .forgive_nan_payloads = amdgpu_forgive_nan_payloads,
    .emit = amdgpu_emit,
};
