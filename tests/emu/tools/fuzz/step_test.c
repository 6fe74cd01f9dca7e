#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>

TestSuite(step, .init = enter_scratch_folder);

static struct outcome step(const char *requests)
{
    write_text("requests", requests);
    return run_hexwave((const char *const[]){"step", "--target", "gfx1250", NULL}, "requests");
}

Test(step, answers_with_the_listed_locations_and_those_that_changed)
{
    /* 1 + 2 in every lane. */
    const char *request = "{\"code\": \"01050006\", \"state\": {\"v1\": \"3f800000\", \"v2\": \"40000000\"}}\n";
    cr_expect_str_eq(must_succeed(step(request)).output,
                     "{\"status\":0,\"state\":{\"v1\":\"3f800000\",\"v2\":\"40000000\",\"v0\":\"40400000\"},"
                     "\"text\":\"v_add_f32_e32 v0, v1, v2\"}\n");
}

Test(step, a_request_starts_from_a_clean_state)
{
    /* s_add_co_u32 s0, s0, 1 */
    const char *output = must_succeed(step("{\"code\": \"[0x00,0x81,0x00,0x80]\", \"state\": {\"s0\": \"ffffffff\"}}\n"
                                           "\n{\"code\": \"00810080\"}"))
                             .output;
    cr_expect_not_null(strstr(output, "{\"s0\":\"00000000\",\"scc\":\"00000001\"}"), "%s", output);
    cr_expect_not_null(strstr(output, "{\"s0\":\"00000001\"}"), "%s", output);
}

Test(step, a_fault_or_an_endless_loop_is_an_answer)
{
    /* s_load_b32 s0, s[0:1], 0 and s_branch -1 */
    const char *output = must_succeed(step("{\"code\": \"000000f4000000f8\"}\n{\"code\": \"ffffa0bf\"}\n")).output;
    cr_expect_not_null(strstr(output, "{\"status\":139,"), "%s", output);
    cr_expect_not_null(strstr(output, "{\"status\":124,"), "%s", output);
}

Test(step, a_bad_request_is_named_and_answered)
{
    static const struct {
        const char *request, *complaint;
    } cases[] = {
        {"[]", "not a JSON object"},
        {"{\"code\": \"\xff\"}", "not a JSON object"},
        {"{}", "needs \"code\""},
        {"{\"code\": \"0105000\"}", "pairs of hex digits"},
        {"{\"code\": \"01050006\", \"version\": 3}", "version 3"},
        {"{\"code\": \"01050006\", \"target\": \"gfx700\"}", "unsupported target"},
        {"{\"code\": \"01050006\", \"waves\": 17}", "\"waves\" cannot be 17"},
        {"{\"code\": \"01050006\", \"hvx_length\": 64}", "no use for \"hvx_length\""},
        {"{\"code\": \"01050006\", \"state\": {\"s0\": \"1\", \"s0\": \"2\"}}", "duplicate"},
        {"{\"code\": \"01050006\", \"state\": {\"v1024\": \"0\"}}", "has no \"v1024\""},
        {"{\"code\": \"01050006\", \"state\": {\"s0\": \"1 2\"}}", "holds only 1"},
        {"{\"code\": \"01050006\", \"state\": {\"s0\": \"123456789\"}}", "dwords in hex"},
        {"{\"code\": \"01050006\", \"state\": {\"s0\": 1}}", "dwords in hex"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome = step(cases[i].request);
        cr_expect_eq(outcome.status, 2, "%s", cases[i].request);
        cr_expect_not_null(strstr(outcome.errors, cases[i].complaint), "%s: %s", cases[i].request, outcome.errors);
        cr_expect_not_null(strstr(outcome.output, "{\"status\":2,\"error\":"), "%s", cases[i].request);
    }
}
