#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <hexwave/hexwave.h>
#include <stdlib.h>

TestSuite(call, .init = enter_scratch_folder);

static const char source[] = SOURCE_DIR "/tests/emu/hexagon/system/guests/functions.c";

#define COMPILE(...) must_succeed(RUN("clang-22", "--target=hexagon", "-mhvx", "-c", source, "-o", "f.o", __VA_ARGS__))
#define CALL(name, ...) HEXWAVE("run", "f.o", "--kernel", name, __VA_ARGS__)
#define ARG(spec) "--arg", spec
#define EXPECT_FILE(path, type, ...) expect_file(path, (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}))

static void expect_file(const char *path, const void *want, size_t size)
{
    size_t got_size;
    const char *got = read_file(path, &got_size);
    cr_assert_eq(got_size, size);
    for (size_t i = 0; i < size; i++)
        cr_assert_eq(got[i], ((const char *)want)[i], "byte %zu of %s", i, path);
}

static void expect_failure(struct outcome outcome, int status, const char *words)
{
    cr_expect(outcome.status == status && strstr(outcome.errors, words), "%d: %s", outcome.status, outcome.errors);
}

static void write_counting(const char *path, int first, size_t size)
{
    int words[64];
    for (size_t i = 0; i < ARRAY_LEN(words); i++)
        words[i] = first + (int)i;
    write_file(path, words, size);
}

Test(call, scalars_and_structures_take_registers_then_the_stack)
{
    COMPILE("-O2");
    write_text("small", "abc");
    write_counting("large", 40, 20);
    must_succeed(CALL("scalars", ARG("out:out:i64:7"), ARG("i64:-5000000000"), ARG("i8:-3"), ARG("value:small"),
                      ARG("i16:-300"), ARG("i64:6000000000"), ARG("value:large"), ARG("f32:9.5")));
    EXPECT_FILE("out", int64_t, -5000000000, -3, 'c', -300, 6000000000, 44, 9);
}

Test(call, vectors_and_pairs_in_both_lengths)
{
    for (int length = 64; length <= 128; length *= 2) {
        COMPILE("-O2", length == 64 ? "-mhvx-length=64b" : "-mhvx-length=128b");
        write_counting("v", 100, length), write_counting("w", 200, length);
        write_counting("p", 300, 2 * length), write_counting("q", 400, 2 * length);
        must_succeed(CALL("vectors", "--hvx-length", length == 64 ? "64" : "128", ARG("out:out:i32:6"), ARG("value:v"),
                          ARG("value:p"), ARG("value:w"), ARG("value:p"), ARG("value:p"), ARG("value:p"),
                          ARG("value:p"), ARG("value:p"), ARG("value:q"), ARG("value:w"), ARG("value:q")));
        int words = length / 4;
        EXPECT_FILE("out", int, 99 + words, 299 + 2 * words, 200, 400 + words, 201, 399 + 2 * words);
    }
}

Test(call, every_code_model_links)
{
    static const char *const models[][3] = {{"-fno-pic", "-G0", "-O2"},
                                            {"-fno-pic", "-G8", "-O2"},
                                            {"-fno-pic", "-G8", "-O0"},
                                            {"-fPIE", "-g", "-Os"},
                                            {"-fPIC", "-ffunction-sections", "-O2"},
                                            {"-fPIC", "-mlong-calls", "-O1"}};
    write_counting("outside", 77, 4), write_counting("table", 0, 8);
    for (size_t i = 0; i < ARRAY_LEN(models); i++) {
        COMPILE("-fcommon", models[i][0], models[i][1], models[i][2]);
        must_succeed(CALL("linking", ARG("out:out:i32:8"), ARG("i32:1"), "--global", "outside=in:outside", "--global",
                          "outside_table=inout:table:changed"));
        EXPECT_FILE("out", int, 77, 3, 5, 7, 11, 'e', 8, 1);
        EXPECT_FILE("changed", int, 0, 101);

        expect_failure(
            CALL("linking", ARG("out:out:i32:8"), ARG("i32:1"), "--global", "outside_table=inout:table:changed"), 2,
            "undefined symbol 'outside'");
        expect_failure(CALL("calls_missing", NULL), 2, "undefined symbol 'missing'");
    }
    expect_failure(CALL("linking", "--global", "stranger=in:outside"), 2, "stranger");
}

Test(call, an_undefined_symbol_follows_each_launch)
{
    COMPILE("-O2", "-fno-pic", "-G0");
    hexwave_error error;
    hexwave_device *device = hexwave_device_create(&(hexwave_device_options){0}, &error);
    hexwave_module *module = hexwave_module_open(device, "f.o", &(hexwave_module_options){0}, &error);
    cr_assert(module, "%s", error.message);
    int value = 0;
    hexwave_buffer_options options = {.size = sizeof value, .data = &value};
    hexwave_global global = {"outside", hexwave_buffer_create(device, &options, &error)};

    for (value = 1; value <= 4; value++) {
        hexwave_launch launch = {.kernel = "read_outside", .globals = &global, .global_count = value % 2};
        hexwave_result result;
        cr_assert_eq(hexwave_run(module, &launch, &result, &error), launch.global_count != 0);
        cr_assert(launch.global_count ? (int)result.return_value == value : error.status == HEXWAVE_BAD_INPUT);
    }
    hexwave_buffer_destroy(global.buffer);
    hexwave_module_destroy(module);
    hexwave_device_destroy(device);
}

Test(call, buffers_spread_over_the_address_space)
{
    COMPILE("-O2");
    must_succeed(CALL("addresses", ARG("out:out:u32:3"), ARG("out:a:u8:1"), ARG("out:b:u8:5000000")));
    const uint32_t *at = (const uint32_t *)read_file("out", NULL), quarter = 800u << 20;
    cr_expect(at[0] > quarter && at[1] - at[0] > quarter && at[2] - at[1] > quarter && at[2] < 0xcf000000 - quarter);
    cr_expect_eq((at[0] | at[1] | at[2]) % 256, 0);
}

Test(call, support_routines_are_built_in)
{
    for (int small = 0; small < 2; small++) {
        COMPILE(small ? "-Os" : "-O2");
        must_succeed(CALL("support", ARG("out:out:i64:9"), ARG("i32:-100"), ARG("i32:7"), ARG("i64:-10000000000"),
                          ARG("f64:1.75")));
        EXPECT_FILE("out", int64_t, -14, -2, (0x100000000 - 100) / 7, -1428571428, -4, 256, 4, 0x0707070707070707,
                    0x07070707070707);
    }
    expect_failure(CALL("support", ARG("out:out:i64:9"), ARG("i32:1"), ARG("i32:0")), 133, "division by zero");
    expect_failure(CALL("support", ARG("out:out:u8:70"), ARG("i32:1"), ARG("i32:7")), 139, "built-in memcpy");
}

Test(call, a_function_has_no_system_calls)
{
    COMPILE("-O2");
    expect_failure(CALL("writes", NULL), 133, "no system calls");
}

Test(call, dma_follows_a_chain_through_vtcm)
{
    COMPILE("-O2");
    write_text("in", "ab..cd..ef");
    must_succeed(CALL("dma", ARG("out:out:u8:8"), ARG("in:in"), ARG("i32:0")));
    EXPECT_FILE("out", char, 'a', 'b', 'c', 'd', 'e', 'f', 0, 1);
    must_succeed(CALL("dma", ARG("out:wide:u8:8"), ARG("in:in"), ARG("i32:1"), "--target", "hexagonv75"));
    EXPECT_FILE("wide", char, 'a', 'b', 'c', 'd', 'e', 'f', 0, 1);

    expect_failure(CALL("dma", ARG("out:out:u8:8"), ARG("in:in"), ARG("i32:1")), 132, "DMA descriptor");
    expect_failure(CALL("dma", ARG("out:out:u8:5"), ARG("in:in"), ARG("i32:0")), 139, "write of 6 bytes");
    expect_failure(CALL("endless_dma", NULL), 133, "loops");
}

Test(call, the_version_is_the_newest_that_the_file_names)
{
    COMPILE("-O2", "-mv68", "-mhvx=v73");
    must_succeed(CALL("scalars", ARG("out:out:i64:7"), "--stats", "stats"));
    cr_expect(strstr(read_file("stats", NULL), "hexagonv73"));
}

Test(call, a_damaged_object_never_crashes_the_loader)
{
    COMPILE("-O2", "-fPIC");
    size_t size;
    char *bytes = read_file("f.o", &size);
    write_file("f.o", bytes, size / 2);
    expect_failure(CALL("scalars", NULL), 2, "truncated");

    srand48(1);
    for (int round = 0; round < 150; round++) {
        size_t at = size - 1 - lrand48() % (size / 2); /* where the tables lie */
        char good = bytes[at];
        bytes[at] = (char)(round % 2 ? UINT8_MAX : lrand48());
        write_file("f.o", bytes, size);
        bytes[at] = good;
        struct outcome outcome = CALL("scalars", ARG("out:out:i64:7"), "--max-instructions", "10000");
        cr_assert(outcome.status == 0 || strncmp(outcome.errors, "hexwave: ", 9) == 0, "%s", outcome.errors);
    }
}
