#include <criterion/criterion.h>
#include <glob.h>
#include <string.h>

#include "isa/hexagon/opcode.h"
#include "tests/support/process.h"

enum { CASE_CODE = 0x100000 }; /* a patch to this address, after its count, holds a case's code */

Test(qemu, agrees_on_a_sample)
{
    enter_scratch_folder();
    struct outcome outcome =
        HEXWAVE("fuzz", "--target", "hexagonv73", "--against", "qemu-hexagon", "--cases", "3000", "--only", "*add*");
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.output, outcome.errors);
    cr_expect_not_null(strstr(outcome.output, "3000 cases"), "%s", outcome.output);
}

#define STORE_BESIDE_LOAD "004281a104c08191"  /* { memw(r1+#0) = r2; r4 = memw(r1+#0) }:mem_noshuf */
#define CANLOCATIONED_LOAD "094081412ac08191" /* { if (p0) r9 = memw(r1+#0); r10 = memw(r1+#4) } */
#define REQUEST(code) \
    "\"target\": \"hexagonv67\", \"state\": {\"r1\": \"202000\", \"r2\": \"7\"}, \"code\": \"" code "\""

static const char *replay(const char *saved)
{
    write_text("case", saved);
    return must_succeed(HEXWAVE("fuzz", "--replay", "case", "--against", "qemu-hexagon")).output;
}

Test(qemu, a_case_leaves_nothing_for_the_next)
{
    enter_scratch_folder();
    cr_expect_not_null(strstr(
        replay("{" REQUEST(STORE_BESIDE_LOAD) ", \"before\": [{" REQUEST(CANLOCATIONED_LOAD) "}]}"), "no difference"));
    /* memw_locked(r1,p0) = r2, after r0 = memw_locked(r1) */
    cr_expect_not_null(
        strstr(replay("{" REQUEST("00c2a1a0") ", \"before\": [{" REQUEST("00c00192") "}]}"), "no difference"));
}

Test(qemu, a_stale_cancellation_within_a_case_is_known)
{
    enter_scratch_folder();
    replay("{" REQUEST(CANLOCATIONED_LOAD STORE_BESIDE_LOAD) "}");
}

static char *emit_one_program(const char *opcode)
{
    static char path[256];
    enter_scratch_folder();
    must_succeed(HEXWAVE("fuzz", "--target", "hexagonv67", "--only", opcode, "--cases", "40", "--emit", "programs"));
    glob_t found;
    cr_assert_eq(glob("programs/*.elf", 0, NULL, &found), 0);
    strncpy(path, found.gl_pathv[0], sizeof path - 1);
    globfree(&found);
    return path;
}

Test(emit, programs_pass_under_qemu_and_hexwave)
{
    const char *path = emit_one_program("A2_addsat");
    cr_expect_str_empty(must_succeed(RUN("qemu-hexagon", path)).output);
    cr_expect_str_empty(must_succeed(HEXWAVE("run", path)).output);
}

Test(emit, a_program_notices_a_wrong_result)
{
    const struct hex_opcode_info *add = &hex_opcodes[HEX_A2_addsat], *subtract = &hex_opcodes[HEX_A2_subsat];
    const char *path = emit_one_program("A2_addsat");
    size_t size;
    uint32_t *words = (uint32_t *)read_file(path, &size);
    for (size_t i = 2; i < size / sizeof *words; i++)
        if (words[i - 2] == CASE_CODE && (words[i] & add->mask) == add->match)
            words[i] ^= add->match ^ subtract->match;
    write_file("wrong.elf", words, size);
    struct outcome outcome = HEXWAVE("run", "wrong.elf");
    cr_expect_eq(outcome.status, 1);
    cr_expect_not_null(strstr(outcome.output, "differs: { r"), "%s", outcome.output);
}
