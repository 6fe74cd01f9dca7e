#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <fenv.h>
#include <hexwave/bench.h>
#include <hexwave/fuzz.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

TestSuite(environment, .init = enter_scratch_folder);

static hexwave_error error;
static char printed[4096];

static void collect(void *context, int stream, const char *text, size_t size)
{
    (void)context, (void)stream;
    strncat(printed, text, size < sizeof printed - strlen(printed) ? size : 0);
}

/* Rounds down, flushes, and on x86-64 traps on every exception. */
static fenv_t set_odd_mode(void)
{
    fenv_t mode;
    fesetround(FE_DOWNWARD);
    feclearexcept(FE_ALL_EXCEPT);
    fegetenv(&mode);
#ifdef __x86_64__
    mode.__mxcsr = (mode.__mxcsr | 0x8040) & ~0x1f80u;
#else
    mode.__fpcr |= 1 << 24;
#endif
    fesetenv(&mode);
    return mode;
}

static void expect_mode_kept(fenv_t wanted)
{
    fenv_t mode;
    fegetenv(&mode);
    fesetenv(FE_DFL_ENV);
#ifdef __x86_64__
    cr_expect_eq(mode.__mxcsr, wanted.__mxcsr);
#else
    cr_expect(mode.__fpcr == wanted.__fpcr && mode.__fpsr == wanted.__fpsr);
#endif
}

Test(environment, a_step_keeps_denormals_and_rounds_to_nearest)
{
    /* v_mul_f32 v0, v1, v2: 3 * 2^-149 / 2 is a tie, which goes to the even 2 * 2^-149. */
    static const char request[] = "{\"code\": \"01050010\", \"state\": {\"v1\": \"3\", \"v2\": \"3f000000\"}}";
    hexwave_stepper *stepper = hexwave_stepper_create("auto", "gfx1201", &error);
    cr_assert_not_null(stepper, "%s", error.message);
    fenv_t mode = set_odd_mode();
    bool done = hexwave_step(stepper, request, strlen(request), (hexwave_sink){collect}, &error);
    expect_mode_kept(mode);
    cr_expect(done && strstr(printed, "\"v0\":\"00000002\""), "%s", printed);
    hexwave_stepper_destroy(stepper);
}

Test(environment, fuzzing_and_timing_ignore_the_float_mode)
{
    hexwave_fuzz_options options = {.target = "gfx1201", .only = "v_mul_f32", .cases = 2000};
    hexwave_fuzz_summary usual, odd;
    double seconds = 0;
    cr_assert(hexwave_fuzz(&options, &usual, &error), "%s", error.message);
    fenv_t mode = set_odd_mode();
    hexwave_opcode_timer *timer = hexwave_opcode_timer_create("gfx1201", NULL, &error);
    bool done = timer && hexwave_fuzz(&options, &odd, &error) &&
                hexwave_opcode_timer_select(timer, "v_rcp_f32", &error) &&
                hexwave_opcode_timer_sample(timer, 1e-3, &seconds, &error);
    hexwave_opcode_timer_destroy(timer);
    expect_mode_kept(mode);
    cr_assert(done, "%s", error.message);
    cr_expect(odd.differences == 0 && odd.digest == usual.digest);
}

static void use_decimal_comma(void)
{
    write_text("charmap", "CHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    write_text("numbers", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\nEND LC_NUMERIC\n");
    RUN("localedef", "--force", "--charmap=./charmap", "--inputfile=./numbers", "./comma"); /* it warns of the rest */
    setenv("LOCPATH", ".", 1);
    cr_assert_not_null(setlocale(LC_NUMERIC, "comma"));
}

Test(environment, a_kernel_prints_a_decimal_point_on_every_thread)
{
    enum { WORKGROUPS = 256 };
    use_decimal_comma();
    hexwave_device *device = hexwave_device_create(&(hexwave_device_options){.threads = 2}, &error);
    cr_assert_not_null(device, "%s", error.message);
    hexwave_module *module =
        hexwave_module_compile(device, "kernel void say() { printf(\"%.1f \", 0.5f); }", "cl", NULL, &error);
    cr_assert_not_null(module, "%s", error.message);
    cr_assert(
        hexwave_run(module, &(hexwave_launch){.grid = {WORKGROUPS}, .block = {1}, .output = {collect}}, NULL, &error),
        "%s", error.message);
    cr_expect(strlen(printed) == WORKGROUPS * strlen("0.5 ") && !strchr(printed, ','), "%s", printed);
    cr_expect_str_eq(localeconv()->decimal_point, ",");
    hexwave_module_destroy(module);
    hexwave_device_destroy(device);
}
