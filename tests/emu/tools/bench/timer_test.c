#include <criterion/criterion.h>
#include <hexwave/bench.h>
#include <string.h>

struct survey {
    hexwave_opcode_timer *timer;
    size_t timed;
};

static void time_opcode(void *context, const hexwave_opcode *opcode)
{
    struct survey *survey = context;
    hexwave_error error;
    double seconds = 0;
    if (!opcode->executed || !opcode->vector)
        return;
    if (hexwave_opcode_timer_select(survey->timer, opcode->name, &error) &&
        hexwave_opcode_timer_sample(survey->timer, 0, &seconds, &error))
        survey->timed++;
    else /* These are only the first halves of scaled WMMA and MFMA. */
        cr_expect_not_null(strstr(opcode->name, "_ld_scale"), "%s", error.message);
}

static size_t count_timed(const char *target, const char *host)
{
    hexwave_error error;
    hexwave_device *device = hexwave_device_create(NULL, &error);
    struct survey survey = {hexwave_opcode_timer_create(target, host, &error)};
    cr_assert(device && survey.timer, "%s", error.message);
    cr_assert(hexwave_target_opcodes(device, target, time_opcode, &survey, &error));
    hexwave_opcode_timer_destroy(survey.timer);
    hexwave_device_destroy(device);
    return survey.timed;
}

Test(timer, every_vector_opcode_has_a_loop_that_runs)
{
    cr_expect_gt(count_timed("gfx803", "auto"), 500);
    cr_expect_gt(count_timed("gfx950", "auto"), 800);
    cr_expect_gt(count_timed("gfx1030", "auto"), 600);
    cr_expect_gt(count_timed("gfx1100", "auto"), 800);
    cr_expect_gt(count_timed("gfx1201", "scalar"), 800);
    cr_expect_gt(count_timed("gfx1250", "auto"), 800);
    cr_expect_gt(count_timed("hexagonv81", "auto"), 600);
}

Test(timer, refuses_what_it_cannot_time)
{
    hexwave_error error;
    double seconds = 0;
    cr_expect_null(hexwave_opcode_timer_create("gfx700", NULL, &error));
    hexwave_opcode_timer *timer = hexwave_opcode_timer_create("gfx1201", NULL, &error);
    cr_expect_not(hexwave_opcode_timer_select(timer, "s_mov_b32", &error));
    cr_expect_str_eq(error.message, "gfx1201 executes no vector opcode named s_mov_b32");
    cr_expect_not(hexwave_opcode_timer_sample(timer, 0, &seconds, &error));
    hexwave_opcode_timer_destroy(timer);
}
