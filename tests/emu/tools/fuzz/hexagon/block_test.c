#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "emu/tools/fuzz/hexagon/block_builder.h"
#include "emu/tools/fuzz/hexagon/code.h"
#include "emu/tools/fuzz/hexagon/machine.h"

static struct fuzz_layout layout;
static struct fuzz_case test;

static void set_up(void)
{
    hexwave_error error;
    cr_assert(fuzz_layout_init(&layout, (struct fuzz_shape){target_named("hexagonv81"), VREG_BYTES}, &error) &&
              fuzz_case_init(&test, &layout, &error));
}

static void tear_down(void)
{
    fuzz_case_free(&test);
    fuzz_layout_free(&layout);
}

TestSuite(hexagon_block, .init = set_up, .fini = tear_down);

struct straight_run {
    unsigned packets, longest;
};

static void measure_run(void *context, const struct thread *t, const struct hex_packet *packet)
{
    struct straight_run *run = context;
    bool may_leave = packet->ends_loop0 || packet->ends_loop1;
    (void)t;
    for (int i = 0; i < packet->count; i++)
        may_leave |= (packet->instructions[i].info->flags & HEX_BRANCH) != 0;
    run->packets = may_leave ? 0 : run->packets + 1;
    run->longest = run->packets > run->longest ? run->packets : run->longest;
}

Test(hexagon_block, nearly_all_run_to_their_end_and_some_outrun_a_trace)
{
    enum { BLOCKS = 400 };
    const struct fuzz_generator *blocks = &hexagon_fuzz_guest.blocks;
    hexwave_error error;
    struct fuzz_draw *draw = calloc(1, sizeof *draw);
    void *generator = blocks->create(&layout, FOR_HOSTS, &error);
    cr_assert(draw && generator);
    fuzz_draw_seed(draw, 1);
    struct straight_run run = {0};
    unsigned finished = 0;
    for (unsigned i = 0; i < BLOCKS; i++) {
        do
            fuzz_case_clear(&test);
        while (!blocks->draw_code(generator, draw, &test));
        blocks->draw_state(generator, draw, &test);
        *fuzz_location(&test, LOCATION_R + BLOCK_ROOT) = CASE_MEMORY + CASE_MEMORY_BYTES / 2;
        *fuzz_location(&test, LOCATION_R + BLOCK_ROOT + 1) = CASE_MEMORY + CASE_MEMORY_BYTES / 2 - VREG_BYTES;
        uint32_t exit;
        run.packets = 0;
        finished += hexagon_trace_case(&test, measure_run, &run, &exit) == HEXWAVE_OK && exit == 0;
    }
    cr_expect_geq(finished, BLOCKS * 9 / 10, "%u finished", finished);
    cr_expect_gt(run.longest, 512, "%u packets", run.longest);
    blocks->destroy(generator);
    free(draw);
}

/* The words are from llvm-mc. */
Test(hexagon_block, removing_a_packet_keeps_branches_on_their_targets)
{
    /* a: jump b; nop; nop; b: r0 = ##b - 4; jump a */
    static const uint32_t before[] = {0x5800c006, 0x7f00c000, 0x7f00c000, 0x00014000, 0x7800c100, 0x59fffff6};
    static const uint32_t after[] = {0x5800c004, 0x7f00c000, 0x00014000, 0x7800c080, 0x59fffff8};
    fuzz_case_add_code(&test, before, sizeof before);
    hexagon_remove_code(&test, sizeof(uint32_t), sizeof(uint32_t));
    cr_assert_eq(test.code_size, sizeof after);
    cr_expect_arr_eq(test.code, after, sizeof after);
}
