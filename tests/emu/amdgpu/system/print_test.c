#include "emu/amdgpu/system/launch/print.h"
#include "tests/emu/amdgpu/system/session.h"

#include <criterion/criterion.h>
#include <string.h>

TestSuite(print, .init = session_start, .fini = session_end);

Test(print, opencl_records_are_printed_after_the_launch)
{
    BUILD("gfx1201", "k.cl",
          "global char *__printf_alloc(uint size) {"
          "  global uint *buffer = ((global uint *constant *)__builtin_amdgcn_implicitarg_ptr())[9];"
          "  return (global char *)(buffer + 2) + __atomic_fetch_add(buffer, size, __ATOMIC_RELAXED);"
          "}"
          "kernel void k(int n) {"
          "  printf(\"%d: %5s|%-6.2f|%v3hld|%#v2hhx|%lu|%c%%\\n\", n, \"abcde\", n / 2.0f, (int3)(1, 2, n), (char2)(n, "
          "1), 1ul << 40, 'z');"
          "  printf(\"done\\n\");"
          "}",
          "-cl-std=CL2.0");
    for (int again = 0; again < 2; again++) {
        expect_success(launch_with((hexwave_launch){.block = {1}}, ARGUMENTS(VALUE(int32_t, -3))));
        cr_expect_str_eq(session.printed[0], "-3: abcde|-1.50 |1,2,-3|0xfd,0x1|1099511627776|z%\ndone\n");
    }
}

Test(print, a_full_buffer_stops_the_launch)
{
    BUILD("gfx1201", "k.cl",
          "global char *__printf_alloc(uint size) {"
          "  global uint *buffer = ((global uint *constant *)__builtin_amdgcn_implicitarg_ptr())[9];"
          "  if (8 + buffer[0] + size > buffer[1]) return 0;"
          "  return (global char *)(buffer + 2) + __atomic_fetch_add(buffer, size, __ATOMIC_RELAXED);"
          "}"
          "kernel void k(uint skipped) { printf(\"first\\n\"); __printf_alloc(skipped); printf(\"second\\n\"); }",
          "-cl-std=CL2.0");
    hexwave_launch launch = {.block = {1}};
    expect_failure(launch_with(launch, ARGUMENTS(VALUE(uint32_t, 4))), HEXWAVE_BAD_INPUT, "record is malformed");
    expect_failure(launch_with(launch, ARGUMENTS(VALUE(uint32_t, (256 << 20) - 12))), HEXWAVE_BAD_INPUT, "has filled");
    cr_expect_str_eq(session.printed[0], "first\n");
    expect_success(launch_with(launch, ARGUMENTS(VALUE(uint32_t, 0))));
    cr_expect_str_eq(session.printed[0], "first\nsecond\n");
}

/* The device's side of the hostcall protocol, for one work-item. */
#define HOSTCALL                                                                                            \
    "ulong call(uint service, ulong descriptor, ulong first, ulong second) {"                               \
    "  volatile global ulong *buffer = ((global ulong *constant *)__builtin_amdgcn_implicitarg_ptr())[10];" \
    "  ulong link = buffer[3], index = link & buffer[5];"                                                   \
    "  volatile global ulong *packet = (global ulong *)buffer[0] + 3 * index;"                              \
    "  volatile global ulong *payload = (global ulong *)buffer[1] + 512 * index;"                           \
    "  ulong rest = packet[0];"                                                                             \
    "  payload[0] = descriptor; payload[1] = first; payload[2] = second;"                                   \
    "  packet[0] = 0; packet[1] = 1; packet[2] = service | 1ul << 32; buffer[4] = link;"                    \
    "  if (((global ulong *)buffer[2])[2]) __builtin_amdgcn_s_sendmsg(1, 0);"                               \
    "  while (packet[2] >> 32) __builtin_amdgcn_s_sleep(1);"                                                \
    "  packet[0] = rest;"                                                                                   \
    "  return payload[0];"                                                                                  \
    "}"

Test(print, a_failed_assertion_is_printed_before_its_trap)
{
    BUILD("gfx1250", "k.cl",
          HOSTCALL "kernel void k(global uint *out, uint service, uint fails) {"
                   "  ulong format = as_ulong((char8)('%', 's', '=', '%', 'd', '\\n', 0, 0));"
                   "  ulong descriptor = call(service, 1 | 2 << 5, fails, format);"
                   "  *out = call(service, descriptor | 2, 'x', -12);"
                   "  if (fails) __builtin_trap();"
                   "}",
          "-cl-std=CL2.0");
    hexwave_launch launch = {.block = {1}};
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, VALUE(uint32_t, 2), VALUE(uint32_t, 1))), HEXWAVE_TRAPPED,
                   "trap");
    cr_expect_str_eq(session.printed[1], "x=-12\n");
    expect_failure(launch_with(launch, ARGUMENTS(RESULTS, VALUE(uint32_t, 3), VALUE(uint32_t, 0))),
                   HEXWAVE_BAD_INSTRUCTION, "service 3");
    expect_success(launch_with(launch, ARGUMENTS(RESULTS, VALUE(uint32_t, 2), VALUE(uint32_t, 0))));
    cr_expect_str_eq(session.printed[0], "x=-12\n");
    EXPECT_WORDS(6);
}

Test(print, a_format_may_end_with_its_message)
{
    BUILD("gfx1201", "k.cl",
          HOSTCALL "kernel void k(global uint *out) {"
                   "  *out = call(2, 1 | 2 | 2 << 5, 0, as_ulong((char8)('n', 'o', ' ', 'N', 'U', 'L', '%', 'd')));"
                   "}",
          "-cl-std=CL2.0");
    expect_success(launch_with((hexwave_launch){.block = {1}}, ARGUMENTS(RESULTS)));
    cr_expect_str_eq(session.printed[0], "no NUL%d");
    EXPECT_WORDS(8);
}

static void keep(void *context, int stream, const char *text, size_t size)
{
    (void)stream;
    strncat(context, text, size);
}

Test(print, a_format_reads_nothing_but_its_arguments)
{
    static const uint64_t words[] = {4, 0x1234567890abcdef};
    static const struct {
        const char *format, *text;
        int64_t result;
    } cases[] = {
        {"%*hx|", "cdef|", 5},
        {"%d %d %d|", "4 -1867788817 %d|", 17},
        {"a%n", "a%n", 3},
        {"%d%s", "4%s", 3},
        {"50%", "50%", 3},
        {"%y %d", "%y 4", 4},
        {"%9999999d|", "%9999999d|", 10},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[64] = "";
        struct print_arguments arguments = {(const uint8_t *)words, sizeof words};
        cr_expect_eq(print_formatted((hexwave_sink){keep, text}, 1, cases[i].format, arguments), cases[i].result, "%s",
                     cases[i].format);
        cr_expect_str_eq(text, cases[i].text);
    }
}

Test(print, wide_fields_are_printed_whole)
{
    static const uint64_t word = 7;
    struct print_arguments arguments = {(const uint8_t *)&word, sizeof word};
    cr_expect_eq(print_formatted((hexwave_sink){0}, 1, "%70000d", arguments), 70000);
}
