#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <errno.h>
#include <hexwave/hexwave.h>

static void build_program(void)
{
    static const char source[] = SOURCE_DIR "/tests/emu/hexagon/system/guests/program.c";
    enter_scratch_folder();
    must_succeed(RUN("clang-22", "--target=hexagon-unknown-linux-musl", "-mv67", "-O1", "-ffreestanding", "-fno-pic",
                     "-nostdlib", "-static", "-fuse-ld=lld", source, "-o", "program"));
}

TestSuite(process, .init = build_program);

static void expect_words(struct outcome got, const void *want, size_t size)
{
    cr_assert_eq(got.output_size, size, "%s", got.errors);
    for (size_t i = 0; i < size; i++)
        cr_assert_eq(got.output[i], ((const char *)want)[i], "word %zu differs", i / sizeof(int));
}

Test(process, files_and_memory_behave_as_under_qemu)
{
    static const char *const choices[] = {"files", "memory", "blocking"};
    for (size_t i = 0; i < ARRAY_LEN(choices); i++) {
        struct outcome want = RUN("qemu-hexagon", "program", choices[i], "more");
        struct outcome got = HEXWAVE("run", "program", "--", choices[i], "more");
        cr_assert_eq(want.status, 3, "the status is argc: %s", want.errors);
        cr_expect_eq(got.status, want.status, "%s", got.errors);
        expect_words(got, want.output, want.output_size);
    }
}

/* As on Linux. */
Test(process, mappings_and_paths_show_the_guests_own_files)
{
    enum { CUT = 'a' | 'X' << 8 | 'c' << 16, EM_HEXAGON = 164 };
    const int want[] = {CUT | 'd' << 24, 5, 0x68676665, CUT, 0, CUT, 5, -EACCES, CUT, 'c' << 16 | EM_HEXAGON};
    expect_words(HEXWAVE("run", "program", "--", "view"), want, sizeof want);
}

Test(process, semihosting_takes_a_status_from_r2) { cr_expect_eq(HEXWAVE("run", "program", "--", "exit").status, 7); }

Test(process, has_no_processes_or_sockets)
{
    const int want[] = {-EPERM, -EPERM, -EPERM, -EACCES};
    expect_words(HEXWAVE("run", "program", "--", "x"), want, sizeof want);
}

Test(process, semihosting_reaches_files_and_the_console)
{
    struct outcome got = HEXWAVE("run", "program", "--", "h");
    cr_expect_eq(got.status, 45, "4 bytes were not read, of a file of 5: %s", got.errors);
    cr_expect_str_eq(got.output, "ello");
    cr_expect_str_eq(read_file("note", NULL), "hello");
}

Test(process, endings_are_named)
{
    static const struct {
        const char *choice, *words, *timeout;
        int status;
    } cases[] = {
        {"protect", "mapped memory", "100", 139},
        {"thread", "guest threads", "100", 132},
        {"abort", "signal 6", "100", 133},
        {"sleep", "time limit", "0.05", 124},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome got = HEXWAVE("run", "program", "--timeout", cases[i].timeout, "--", cases[i].choice);
        cr_expect(got.status == cases[i].status && strstr(got.errors, cases[i].words), "%s: %d, %s", cases[i].choice,
                  got.status, got.errors);
    }
}

Test(process, each_launch_starts_afresh)
{
    hexwave_error error;
    hexwave_device *device = hexwave_device_create(&(hexwave_device_options){0}, &error);
    hexwave_module *module = hexwave_module_open(device, "program", &(hexwave_module_options){0}, &error);
    cr_assert(module, "%s", error.message);
    hexwave_launch launch = {.argv = (const char *const[]){"program", "count", NULL}};
    hexwave_result first, second;
    cr_assert(hexwave_run(module, &launch, &first, &error), "%s", error.message);
    cr_assert(hexwave_run(module, &launch, &second, &error), "%s", error.message);
    cr_expect_eq(second.exit_status, first.exit_status, "the status shows a counter and the heap's end");
    hexwave_module_destroy(module);
    hexwave_device_destroy(device);
}
