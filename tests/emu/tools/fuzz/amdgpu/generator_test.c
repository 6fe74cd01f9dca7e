#include "emu/tools/fuzz/amdgpu/generator.h"
#include "emu/tools/fuzz/race.h"
#include "isa/text.h"

#include <criterion/criterion.h>
#include <stdlib.h>

enum { WAVES = 3, SEQUENCES_EACH = 24, BLOCKS = 60 };

static hexwave_error error;
static struct fuzz_layout layout;
static struct fuzz_machine reference;
static struct fuzz_case test;

static void start_with(const char *target, unsigned wave_size, unsigned waves, unsigned workgroups)
{
    cr_assert(
        fuzz_layout_init(&layout, (struct fuzz_shape){target_named(target), waves, workgroups, wave_size}, &error) &&
        fuzz_machine_init(&reference, &layout, HOST_scalar, &error) && fuzz_case_init(&test, &layout, &error));
}

static void start(const char *target) { start_with(target, 0, WAVES, 1); }

static void finish(void)
{
    fuzz_case_free(&test);
    fuzz_machine_free(&reference);
    fuzz_layout_free(&layout);
}

static bool races(void)
{
    bool found = false;
    cr_assert(fuzz_find_race(&reference, &test, &found, &error));
    return found;
}

Test(generator, two_waves_that_store_to_one_address_race)
{
    static const uint32_t store[] = {0xd8340000, 0x00000100}; /* ds_store_b32 v0, v1 */
    start("gfx1201");
    fuzz_case_add_code(&test, store, sizeof store);
    for (unsigned wave = 0; wave < WAVES; wave++) {
        *fuzz_location(&test, wave_location(&layout, wave, SGPR_EXEC_LO)) = 1;
        *fuzz_location(&test, wave_location(&layout, wave, LOCATION_V0)) = 4 * wave;
        *fuzz_location(&test, wave_location(&layout, wave, LOCATION_V0 + 1)) = 1 + wave;
    }
    cr_expect_not(races());
    *fuzz_location(&test, wave_location(&layout, 1, LOCATION_V0)) = 0;
    cr_expect(races());
    finish();
}

static void expect_no_race_in(uint32_t opcode, struct generator *generator, struct fuzz_draw *draw)
{
    for (unsigned sequences = 0; sequences < SEQUENCES_EACH;) {
        fuzz_case_clear(&test);
        test.opcode = opcode;
        if (!amdgpu_draw_code(generator, draw, &test))
            continue;
        sequences += generator->as.count > 1;
        if (generator->as.count == 1 && !fuzz_one_in(draw, 8))
            continue;
        amdgpu_draw_state(generator, draw, &test);
        char listing[FUZZ_LISTING_SIZE];
        struct text text = text_in(listing, sizeof listing);
        fuzz_case_print_code(&test, "; ", &text);
        if (races())
            cr_expect_fail("%s: %s", layout.target->name, listing);
    }
}

static void expect_no_race(const char *target, unsigned wave_size)
{
    static struct fuzz_draw draw;
    start_with(target, wave_size, WAVES, 1);
    struct generator *generator = amdgpu_fuzz_guest.opcodes.create(&layout, FOR_HOSTS, &error);
    cr_assert_not_null(generator);
    fuzz_draw_seed(&draw, 1);
    for (uint32_t opcode = 0; opcode < AMDGPU_OPCODE_COUNT; opcode++)
        if (generator->pool.opcodes[opcode].class == OPCODE_MEMORY)
            expect_no_race_in(opcode, generator, &draw);
    amdgpu_fuzz_guest.opcodes.destroy(generator);
    finish();
}

Test(generator, no_waves_race_on_gfx803) { expect_no_race("gfx803", 64); }
Test(generator, no_waves_race_on_gfx90a) { expect_no_race("gfx90a", 64); }
Test(generator, no_waves_race_on_gfx950) { expect_no_race("gfx950", 64); }
Test(generator, no_waves_race_on_gfx1030) { expect_no_race("gfx1030", 32); }
Test(generator, no_waves_race_on_gfx1010_in_wave64) { expect_no_race("gfx1010", 64); }
Test(generator, no_waves_race_on_gfx1100) { expect_no_race("gfx1100", 32); }
Test(generator, no_waves_race_on_gfx1100_in_wave64) { expect_no_race("gfx1100", 64); }
Test(generator, no_waves_race_on_gfx1201) { expect_no_race("gfx1201", 32); }
Test(generator, no_waves_race_on_gfx1250) { expect_no_race("gfx1250", 32); }

/* Also holds the generator to listing all that a case writes, which lets a difference show again from a fresh start. */
static void expect_sound_blocks(const char *target, unsigned wave_size)
{
    static struct fuzz_draw draw;
    const struct fuzz_generator *blocks = &amdgpu_fuzz_guest.blocks;
    struct fuzz_case answer;
    start_with(target, wave_size, 4, 2);
    void *generator = blocks->create(&layout, FOR_HOSTS, &error);
    cr_assert(generator && fuzz_case_init(&answer, &layout, &error));
    fuzz_draw_seed(&draw, 1);
    for (unsigned number = 0; number < BLOCKS; number++) {
        do
            fuzz_case_clear(&test);
        while (!blocks->draw_code(generator, &draw, &test));
        blocks->draw_state(generator, &draw, &test);
        fuzz_machine_answer(&reference, &test, &answer);
        cr_expect_eq(answer.status, HEXWAVE_OK, "block %u: %s", number, reference.error.message);
        cr_expect_eq(answer.listed_count, test.listed_count, "block %u writes what it does not list", number);
        cr_expect_not(races(), "block %u", number);
    }
    blocks->destroy(generator);
    fuzz_case_free(&answer);
    finish();
}

Test(blocks, finish_and_never_race_on_gfx803) { expect_sound_blocks("gfx803", 64); }
Test(blocks, finish_and_never_race_on_gfx90a) { expect_sound_blocks("gfx90a", 64); }
Test(blocks, finish_and_never_race_on_gfx950) { expect_sound_blocks("gfx950", 64); }
Test(blocks, finish_and_never_race_on_gfx1030) { expect_sound_blocks("gfx1030", 32); }
Test(blocks, finish_and_never_race_on_gfx1010_in_wave64) { expect_sound_blocks("gfx1010", 64); }
Test(blocks, finish_and_never_race_on_gfx1100) { expect_sound_blocks("gfx1100", 32); }
Test(blocks, finish_and_never_race_on_gfx1100_in_wave64) { expect_sound_blocks("gfx1100", 64); }
Test(blocks, finish_and_never_race_on_gfx1201) { expect_sound_blocks("gfx1201", 32); }
Test(blocks, finish_and_never_race_on_gfx1250) { expect_sound_blocks("gfx1250", 32); }

Test(blocks, branches_keep_their_targets_when_code_is_removed)
{
    const uint32_t nop = 0xbf800000, branch = 0xbfa00000;
    const uint32_t before[] = {branch | 3, branch | 1, nop | 1, nop | 2, nop | 3, branch | 0xfffb, branch | 0xfffd};
    /* The second leads to what is removed, and so to what follows that. The last crosses nothing. */
    const uint32_t after[] = {branch | 1, branch | 0, nop | 3, branch | 0xfffd, branch | 0xfffd};
    start("gfx1201");
    fuzz_case_add_code(&test, before, sizeof before);
    amdgpu_fuzz_guest.remove_code(&test, 8, 8);
    cr_expect(test.code_size == sizeof after && memcmp(test.code, after, sizeof after) == 0);
    finish();
}
