#include "tests/emu/amdgpu/system/session.h"

#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <string.h>

struct session session;

void session_start(void)
{
    enter_scratch_folder();
    session.device = hexwave_device_create(&(hexwave_device_options){.threads = 2}, &session.error);
    cr_assert(session.device, "%s", session.error.message);
    hexwave_buffer_options options = {.size = RESULT_WORDS * sizeof *session.words, .name = "the results"};
    session.results = hexwave_buffer_create(session.device, &options, &session.error);
    cr_assert(session.results, "%s", session.error.message);
    session.words = hexwave_buffer_data(session.results);
}

void session_end(void)
{
    hexwave_module_destroy(session.module);
    hexwave_buffer_destroy(session.results);
    hexwave_device_destroy(session.device);
}

void build_source(const char *target, const char *file, const char *source, const char *const *flags)
{
    char processor[32];
    snprintf(processor, sizeof processor, "-mcpu=%s", target);
    write_text(file, source);
    const char *command[24] = {"clang-22", "--target=amdgcn-amd-amdhsa", processor, "-nogpulib", "-O2", file, "-o",
                               "built"};
    for (size_t next = 8; *flags; flags++)
        command[next++] = *flags;
    must_succeed(run_program(command, NULL));
}

bool load_built(void)
{
    hexwave_module_destroy(session.module);
    session.module = hexwave_module_open(session.device, "built", &(hexwave_module_options){0}, &session.error);
    return session.module != NULL;
}

static void keep_printed(void *context, int stream, const char *text, size_t size)
{
    (void)context;
    char *kept = session.printed[stream - 1];
    if (strlen(kept) + size < sizeof session.printed[0])
        strncat(kept, text, size);
}

hexwave_status launch_with(hexwave_launch launch, const hexwave_argument *arguments, size_t count)
{
    memset(session.words, 0, RESULT_WORDS * sizeof *session.words);
    memset(session.printed, 0, sizeof session.printed);
    launch.arguments = arguments;
    launch.argument_count = count;
    launch.output.write = keep_printed;
    launch.max_instructions = 10000000;
    return hexwave_run(session.module, &launch, NULL, &session.error) ? HEXWAVE_OK : session.error.status;
}

void expect_words(const uint32_t *wanted, size_t count)
{
    for (size_t i = 0; i < count; i++)
        cr_expect_eq(session.words[i], wanted[i], "word %zu: got %u, want %u", i, session.words[i], wanted[i]);
}

void expect_success(hexwave_status status) { cr_assert_eq(status, HEXWAVE_OK, "%s", session.error.message); }

void expect_failure(hexwave_status status, hexwave_status wanted, const char *words)
{
    cr_expect_eq(status, wanted, "status %d, not %d with '%s'", status, wanted, words);
    cr_expect(strstr(session.error.message, words), "'%s' is not in: %s", words, session.error.message);
}
