#include "emu/amdgpu/system/loader/document_size.h"
#include "semantics/bits.h"
#include "tests/emu/amdgpu/system/session.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(loader, .init = session_start, .fini = session_end);

static const char relocated[] = "constant uint primes[] = {2, 3, 5, 7};"
                                "global uint counter, *volatile pointer = &counter;"
                                "__attribute__((noinline)) uint prime(uint i) { return primes[i]; }"
                                "kernel void k(global uint *out, uint i) { out[0] = prime(i); out[1] = ++*pointer; }";

static hexwave_status look_up(uint32_t index)
{
    return launch_with((hexwave_launch){.kernel = "k", .block = {1}, .timeout_seconds = 1},
                       ARGUMENTS(RESULTS, VALUE(uint32_t, index)));
}

Test(loader, every_kind_of_code_object_is_relocated)
{
    static const char *const flags[][3] = {
        {"-mcode-object-version=4", "-w"},
        {"-mcode-object-version=5", "-Wl,--strip-all"},
        {"-c", "-g"},
        {"-c", "-ffunction-sections"},
    };
    for (size_t i = 0; i < ARRAY_LEN(flags); i++) {
        BUILD("gfx1201", "k.cl", relocated, "-cl-std=CL2.0", flags[i][0], flags[i][1]);
        expect_success(look_up(2));
        EXPECT_WORDS(5, 1);
        expect_success(look_up(3));
        EXPECT_WORDS(7, 2);
    }
}

/* A hidden symbol is reached from the code itself, which must be predecoded again when it moves. */
Test(loader, undefined_globals_are_bound_at_each_launch)
{
    static const char *const visibilities[] = {"-DSEEN=\"default\"", "-DSEEN=\"hidden\""};
    uint32_t values[] = {41, 42};
    for (size_t i = 0; i < ARRAY_LEN(visibilities); i++) {
        BUILD("gfx1100", "k.cl",
              "extern __attribute__((visibility(SEEN))) global uint outside; kernel void k(global uint *out) { *out = "
              "outside; }",
              "-cl-std=CL2.0", "-c", visibilities[i]);
        for (size_t n = 0; n < ARRAY_LEN(values); n++) {
            hexwave_global global = {
                "outside",
                hexwave_buffer_create(session.device, &(hexwave_buffer_options){4, &values[n]}, &session.error)};
            expect_success(
                launch_with((hexwave_launch){.block = {1}, .globals = &global, .global_count = 1}, ARGUMENTS(RESULTS)));
            EXPECT_WORDS(values[n]);
            hexwave_buffer_destroy(global.buffer);
        }
        expect_failure(launch_with((hexwave_launch){.block = {1}}, ARGUMENTS(RESULTS)), HEXWAVE_BAD_INPUT,
                       "undefined symbol outside");
    }
}

Test(loader, what_cannot_run_is_refused_by_name)
{
    build_source("gfx700", "k.cl", relocated, (const char *const[]){"-cl-std=CL2.0", NULL});
    cr_assert_not(load_built());
    expect_failure(session.error.status, HEXWAVE_BAD_INPUT, "unsupported target gfx700");
}

/* The sanitizers are the judges of what happens on the way. */
Test(loader, corrupt_files_end_in_a_message)
{
    static const char *const kinds[] = {"-c", "-w"};
    unsigned seed = 1, refused = 0;
    for (size_t kind = 0; kind < ARRAY_LEN(kinds); kind++) {
        BUILD("gfx1250", "k.cl", relocated, "-cl-std=CL2.0", kinds[kind]);
        size_t size;
        char *bytes = read_file("built", &size);
        for (unsigned round = 0; round < 1500; round++) {
            size_t place = (size_t)rand_r(&seed) % size;
            char original = bytes[place];
            bytes[place] = (char)(round % 2 ? rand_r(&seed) : 0xff);
            session.error = (hexwave_error){0};
            hexwave_module_destroy(session.module);
            session.module = hexwave_module_load(session.device, bytes, round % 16 ? size : place,
                                                 &(hexwave_module_options){0}, &session.error);
            if (!session.module || look_up(1) != HEXWAVE_OK) {
                cr_assert(session.error.status != HEXWAVE_OK && session.error.message[0]);
                refused++;
            }
            bytes[place] = original;
        }
    }
    cr_expect_gt(refused, 300);
}

Test(loader, metadata_cannot_claim_more_than_it_holds)
{
    static const uint8_t map[] = {0x81, 0xa1, 'k', 0xdc, 0, 2, 0xcd, 1, 0, 0xd9, 2, 'a', 'b'};
    for (size_t size = 0; size <= sizeof map; size++)
        cr_expect_eq(document_fits(map, size), size == sizeof map, "%zu bytes", size);
    cr_expect_not(document_fits((const uint8_t[]){0xdf, 0xff, 0xff, 0xff, 0xff, 0, 0}, 7));
}
