/* Hexagon as the fuzzer sees it. */
#include "emu/support/error.h"
#include "emu/tools/fuzz/hexagon/approximate.h"
#include "emu/tools/fuzz/hexagon/block.h"
#include "emu/tools/fuzz/hexagon/code.h"
#include "emu/tools/fuzz/hexagon/constraints.h"
#include "emu/tools/fuzz/hexagon/machine.h"
#include "emu/tools/fuzz/hexagon/program.h"
#include "emu/tools/fuzz/hexagon/qemu.h"
#include "emu/tools/fuzz/hexagon/qfloat_block.h"
#include "emu/tools/fuzz/hexagon/values.h"

#include <stdlib.h>

struct generator {
    struct opcode_pool pool;
    struct sequence sequence;
    struct sources sources;
    struct constraints constraints;
    struct block_builder block;
    bool is_qfloat_block;
};

static void *create_generator(const struct fuzz_layout *layout, enum fuzz_purpose purpose, hexwave_error *error)
{
    struct generator *generator = calloc(1, sizeof *generator);
    if (generator)
        hexagon_fill_pool(&generator->pool, layout, purpose);
    else
        fail_no_memory(error);
    return generator;
}

static bool draw_code(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = context;
    if (!hexagon_draw_sequence(&generator->pool, draw, test->opcode, &generator->sequence) ||
        !hexagon_find_constraints(&generator->pool, &generator->sequence, &generator->constraints))
        return false;
    generator->sources = (struct sources){0};
    for (int i = 0; i < generator->sequence.count; i++)
        hexagon_add_sources(&generator->sources, &generator->sequence.packets[i]);
    hexagon_encode_sequence(&generator->sequence, test);
    return true;
}

static void draw_state(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    const struct generator *generator = context;
    hexagon_draw_sources(&generator->sources, generator->pool.purpose, draw, test);
    hexagon_draw_constraints(&generator->constraints, draw, test);
}

static unsigned block_weight(const struct target *target, enum fuzz_purpose purpose)
{
    enum { WEIGHT = 64 * FUZZ_FULL_WEIGHT };
    (void)target;
    return purpose == FOR_HOSTS ? WEIGHT : 0;
}

static bool draw_block(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    struct generator *generator = context;
    hexagon_start_block(&generator->block, &generator->pool, draw, test);
    generator->is_qfloat_block = fuzz_one_in(draw, 8);
    return (generator->is_qfloat_block ? hexagon_draw_qfloat_block : hexagon_draw_block)(&generator->block);
}

static void draw_block_state(void *context, struct fuzz_draw *draw, struct fuzz_case *test)
{
    const struct generator *generator = context;
    hexagon_draw_block_state(&generator->block.sources, draw, test);
    if (generator->is_qfloat_block)
        hexagon_draw_qfloat_state(draw, test);
}

static bool is_vector_length(unsigned bytes) { return bytes == VREG_BYTES || bytes == VREG_BYTES / 2; }

static bool emit(const char *stem, const struct fuzz_case *cases, const struct fuzz_case *answers, size_t count,
                 hexwave_error *error)
{
    struct case_program program;
    bool written = hexagon_build_program(&program, cases, answers, count, error) &&
                   fuzz_write_file(stem, ".elf", program.bytes, program.size, true, error);
    free(program.bytes);
    return written;
}

const struct fuzz_guest hexagon_fuzz_guest = {
    /* qfloat changes its format between the two. */
    .default_targets = (const char *const[]){"hexagonv73", "hexagonv81", NULL},
    .setting_name = "hvx_length",
    .settings = {{VREG_BYTES}, {VREG_BYTES / 2, 4}},
    .allows_setting = is_vector_length,
    .describe_locations = hexagon_describe_locations,
    .create_machine = hexagon_create_case_machine,
    .destroy_machine = hexagon_destroy_case_machine,
    .use_compiler = hexagon_use_case_compiler,
    .run = hexagon_run_case,
    .weight = hexagon_fuzz_weight,
    .opcodes = {create_generator, free, draw_code, draw_state},
    .block_weight = block_weight,
    .blocks = {create_generator, free, draw_block, draw_block_state},
    .remove_code = hexagon_remove_code,
    .simplify = hexagon_simplify_case,
    .forgive_last_bits = hexagon_forgive_last_bits,
    .peer_name = "qemu-hexagon",
    .open_peer = qemu_open,
    .emit = emit,
};
