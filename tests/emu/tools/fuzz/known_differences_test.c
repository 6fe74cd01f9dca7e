/* Which answers of a peer pass as known differences. Each is the reference's, with some locations replaced. */
#include "emu/tools/fuzz/comparator.h"
#include "emu/tools/fuzz/protocol.h"
#include "semantics/bits.h"

#include <criterion/criterion.h>

struct answer {
    const char *why, *json;
    enum fuzz_verdict verdict;
};

static json_t *parse(const char *text)
{
    hexwave_error error;
    json_t *object = fuzz_read_object(text, strlen(text), &error);
    cr_assert_not_null(object, "%s", error.message);
    return object;
}

static void expect_verdicts(const char *peer, const char *target, const char *request, const struct answer *answers)
{
    hexwave_error error = {0};
    hexwave_fuzz_options options = {.against = peer};
    struct fuzz_comparator comparator = {0};
    struct fuzz_case test = {0};
    json_t *object = parse(request);
    const struct target *machine = target_named(target);
    cr_assert(fuzz_comparator_init(&comparator,
                                   (struct fuzz_shape){machine, fuzz_guest_of(machine->guest)->settings[0].value},
                                   &options, &error) &&
                  fuzz_case_init(&test, &comparator.layout, &error) && fuzz_read_request(object, &test, &error),
              "%s", error.message);
    json_decref(object);
    fuzz_machine_answer(&comparator.machines[0], &test, &comparator.wanted);
    for (; answers->why; answers++) {
        object = parse(answers->json);
        fuzz_case_copy(&comparator.given, &comparator.wanted);
        cr_assert(fuzz_read_answer(object, &comparator.given, &error), "%s", error.message);
        cr_expect_eq(fuzz_comparator_verdict(&comparator, &test, &comparator.wanted, &comparator.given),
                     answers->verdict, "%s: %s", answers->why, request);
        json_decref(object);
    }
    fuzz_case_free(&test);
    fuzz_comparator_free(&comparator);
}

#define STATE(locations) "{\"state\": {" locations "}}"
#define LOCATION(name, dwords) "\"" name "\": \"" dwords "\""
#define ONE(name, dwords) STATE(LOCATION(name, dwords))
#define CASE(code, locations) "{\"code\": \"" code "\", \"state\": {" locations "}}"
#define STATUS(number) "{\"status\": " #number "}"
#define ANSWERS(...) ((const struct answer[]){__VA_ARGS__, {NULL}})

Test(approximate, allows_two_units_in_active_lanes)
{
    /* v_rcp_f32 v0, v1: 1 / 2 in the even lanes */
    expect_verdicts("cat", "gfx1250", CASE("0155007e", LOCATION("v1", "40000000") "," LOCATION("exec_lo", "55555555")),
                    ANSWERS({"the same", ONE("v0", "3f000000 0"), VERDICT_SAME},
                            {"two above", ONE("v0", "3f000002 0"), VERDICT_KNOWN},
                            {"two below", ONE("v0", "3efffffe 0"), VERDICT_KNOWN},
                            {"three above", ONE("v0", "3f000003 0"), VERDICT_DIFFERENT},
                            {"the sign", ONE("v0", "bf000000 0"), VERDICT_DIFFERENT},
                            {"an inactive lane", ONE("v0", "3f000000 1"), VERDICT_DIFFERENT},
                            {"the source", ONE("v1", "40000001"), VERDICT_DIFFERENT},
                            {"another register too", STATE(LOCATION("v0", "3f000001 0") "," LOCATION("s0", "1")),
                             VERDICT_DIFFERENT},
                            {"a status", STATUS(132), VERDICT_DIFFERENT}));
    expect_verdicts("cat", "gfx1250", CASE("0155007e", LOCATION("v1", "0")),
                    ANSWERS({"a NaN for infinity", ONE("v0", "7f800001"), VERDICT_DIFFERENT}));
    /* With the high bits of dst set, the result is v256. */
    expect_verdicts("cat", "gfx1250", CASE("0155007e", LOCATION("v1", "40000000") "," LOCATION("mode", "10f0")),
                    ANSWERS({"the result", ONE("v256", "3f000001"), VERDICT_KNOWN},
                            {"its namesake", ONE("v0", "1"), VERDICT_DIFFERENT}));
}

Test(approximate, allows_nothing_that_is_left_unwritten)
{
#define EIGHT(dword) dword " " dword " " dword " " dword " " dword " " dword " " dword " " dword " "
#define ROWS(first, second) EIGHT(first) EIGHT(first) EIGHT(second) EIGHT(second)
    /* v_rcp_f32_dpp v0, v1 quad_perm:[0,1,2,3] row_mask:1 */
    expect_verdicts("cat", "gfx1250", CASE("fa54007e01e4001f", LOCATION("v1", "40000000")),
                    ANSWERS({"the first row", ONE("v0", ROWS("3f000001", "0")), VERDICT_KNOWN},
                            {"the masked row", ONE("v0", ROWS("3f000000", "1")), VERDICT_DIFFERENT}));
    /* v_rcp_f16 v0.h, v1.l */
    expect_verdicts("cat", "gfx1250", CASE("01a9007f", LOCATION("v1", "4000")),
                    ANSWERS({"its half", ONE("v0", "38010000"), VERDICT_KNOWN},
                            {"two units", ONE("v0", "38020000"), VERDICT_DIFFERENT},
                            {"the other half", ONE("v0", "38000001"), VERDICT_DIFFERENT}));
    /* v_s_rcp_f16 s0, s1 */
    expect_verdicts("cat", "gfx1250", CASE("000085d601000000", LOCATION("s1", "4000")),
                    ANSWERS({"the result", ONE("s0", "3801"), VERDICT_KNOWN},
                            {"the zeros above it", ONE("s0", "13800"), VERDICT_DIFFERENT}));
}

Test(approximate, each_kind_has_its_bound)
{
    /* v_rcp_f64 v[0:1], v[2:3] */
    expect_verdicts("cat", "gfx1250", CASE("025f007e", LOCATION("v3", "40000000")),
                    ANSWERS({"2^29 units", ONE("v0", "20000000"), VERDICT_KNOWN},
                            {"2^30 units", ONE("v0", "40000000"), VERDICT_DIFFERENT}));
    /* v_dot2_f32_f16 v0, v1, v2, v3: 1 * 1 - 1 * 1 + 0, so 2^-20 * 2 */
    expect_verdicts(
        "cat", "gfx90a", CASE("0040a3d301050e1c", LOCATION("v1", "bc003c00") "," LOCATION("v2", "3c003c00")),
        ANSWERS({"2^-19", ONE("v0", "36000000"), VERDICT_KNOWN}, {"2^-18", ONE("v0", "36800000"), VERDICT_DIFFERENT}));
    /* v_sin_f32 v0, v1, of half a turn */
    expect_verdicts(
        "cat", "gfx1250", CASE("016b007e", LOCATION("v1", "3f000000")),
        ANSWERS({"-2^-21", ONE("v0", "b5000000"), VERDICT_KNOWN}, {"2^-19", ONE("v0", "36000000"), VERDICT_DIFFERENT}));
    /* v_cvt_scalef32_pk16_fp6_f16 v[0:2], v[8:15], 1.0, of zeros. Element 5 is bits 30 to 35. */
    expect_verdicts(
        "cat", "gfx1250", CASE("0000cfd608e50100", ""),
        ANSWERS({"one unit", ONE("v0", "40000000"), VERDICT_KNOWN}, {"four units", ONE("v1", "1"), VERDICT_DIFFERENT}));
    /* v_wmma_f32_16x16x4_f32 v[0:7], v[8:9], v[10:11], 0 neg_lo:[1,0,0]: products of 1 and -1, so 4 * 2^-23 * 4 */
    expect_verdicts("cat", "gfx1250",
                    CASE("00005dcc0815023a", LOCATION("v8", "3f800000") "," LOCATION("v9", "bf800000") "," LOCATION(
                                                 "v10", "3f800000") "," LOCATION("v11", "3f800000")),
                    ANSWERS({"2^-19", ONE("v7", "36000000"), VERDICT_KNOWN},
                            {"2^-18", ONE("v7", "36800000"), VERDICT_DIFFERENT},
                            {"a factor", ONE("v8", "3f800001"), VERDICT_DIFFERENT}));
    /* v0.sf += vdmpy(v1.hf,v2.hf): 2 + 1 * 1 + 1 * 1, so 2^-22 * 4 */
    expect_verdicts(
        "cat", "hexagonv73",
        CASE("60e1421c", LOCATION("v0", "40000000") "," LOCATION("v1", "3c003c00") "," LOCATION("v2", "3c003c00")),
        ANSWERS({"two units", ONE("v0", "40800002"), VERDICT_KNOWN},
                {"three units", ONE("v0", "40800003"), VERDICT_DIFFERENT}));
    /* v_mul_f32 v0, v1, v1 */
    expect_verdicts("cat", "gfx1250", CASE("01030010", LOCATION("v1", "40000000")),
                    ANSWERS({"an exact opcode", ONE("v0", "40800001"), VERDICT_DIFFERENT}));
}

static void expect_of_qemu(const char *request, const struct answer *answers)
{
    expect_verdicts("qemu-hexagon", "hexagonv67", request, answers);
}

Test(qemu_faults, account_only_for_the_state_that_they_reach)
{
    /* { r0 -= sfmpy(r1,r2) } { r3 = add(r0,#1) } { r4 = add(r1,#1) }, of zeros */
    expect_of_qemu(CASE("a0c201ef23c000b024c001b0", ""),
                   ANSWERS({"the sign, and its reader",
                            STATE(LOCATION("r0", "80000000") "," LOCATION("r3", "80000001")), VERDICT_KNOWN},
                           {"another bit", ONE("r0", "1"), VERDICT_DIFFERENT},
                           {"another result", ONE("r4", "2"), VERDICT_DIFFERENT},
                           {"a crash", STATUS(139), VERDICT_DIFFERENT}));
    /* r0 = convert_sf2uw(r1) */
    expect_of_qemu(CASE("00c0618b", LOCATION("r1", "80000000")),
                   ANSWERS({"the invalid flag", ONE("usr", "2"), VERDICT_KNOWN},
                           {"the overflow flag", ONE("usr", "1"), VERDICT_DIFFERENT},
                           {"the result", ONE("r0", "1"), VERDICT_DIFFERENT}));
    /* usr = r1 */
    expect_of_qemu(CASE("08c02162", LOCATION("r1", "41")), ANSWERS({"a reserved bit", ONE("usr", "41"), VERDICT_KNOWN},
                                                                   {"a flag", ONE("usr", "40"), VERDICT_DIFFERENT}));
    /* vscatter(r0,m0,v0.w).w = v1, at offset 4 of a region of 4 bytes. Memory repeats every two dwords. */
    expect_of_qemu(CASE("01c0202f", LOCATION("r0", "202000") "," LOCATION("m0", "3") "," LOCATION(
                                        "v0", "4") "," LOCATION("v1", "7")),
                   ANSWERS({"past the region", ONE("memory", "0 7"), VERDICT_KNOWN},
                           {"inside it", ONE("memory", "7 0"), VERDICT_DIFFERENT}));
    /* r0 = memw_locked(r1), of address 0 */
    expect_of_qemu(CASE("00c00192", ""),
                   ANSWERS({"a fault of the reference alone", "{\"status\": 0, \"state\": {}}", VERDICT_DIFFERENT}));
}
