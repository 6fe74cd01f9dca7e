#include "semantics/bits.h"
#include "tests/support/process.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <hexwave/hexwave.h>
#include <stdio.h>
#include <sys/stat.h>

TestSuite(fuzz, .init = enter_scratch_folder);

static uint64_t digest_of(struct outcome outcome)
{
    const char *line = strstr(must_succeed(outcome).output, "digest ");
    cr_assert_not_null(line, "%s", outcome.output);
    return strtoull(line + strlen("digest "), NULL, 16);
}

static void expect_text(const char *text, const char *part) { cr_expect_not_null(strstr(text, part), "%s", text); }

static char *only_file(const char *pattern)
{
    static char path[256];
    glob_t found;
    cr_assert(glob(pattern, 0, NULL, &found) == 0 && found.gl_pathc == 1, "no single %s", pattern);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

Test(fuzz, every_host_agrees_with_the_reference)
{
    struct outcome outcome = HEXWAVE("fuzz", "--cases", "400000");
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.output, outcome.errors);
    expect_text(outcome.output, "400000 cases of ");
}

#define COMPILED_RUN \
    "fuzz", "--compile", "always", "--host", "auto", "--target", "hexagonv73", "--only", "A2_sub", "--cases", "32"

Test(fuzz, code_that_does_not_compile_fails_the_run)
{
    setenv("HEXWAVE_CC", "false", 1);
    struct outcome outcome = HEXWAVE(COMPILED_RUN);
    cr_expect_eq(outcome.status, HEXWAVE_BAD_INPUT);
    expect_text(outcome.errors, "does not compile");
}

/* This compiler turns each subtraction of the unit into an addition. */
Test(fuzz, a_difference_in_compiled_code_is_saved_and_replayed)
{
    expect_text(must_succeed(HEXWAVE(COMPILED_RUN)).output, "instructions ran compiled");
    char script[256];
    snprintf(script, sizeof script, "#!/bin/sh\nsed '/^#define LOCAL/,$ s/ - / + /g' | %s \"$@\"\n",
             getenv("HEXWAVE_CC") ?: "cc");
    write_text("wrong-cc", script);
    chmod("wrong-cc", 0700);
    setenv("HEXWAVE_CC", "./wrong-cc", 1);
    struct outcome found = HEXWAVE(COMPILED_RUN, "--max-differences", "1");
    cr_assert_eq(found.status, HEXWAVE_FINDING, "%s%s", found.output, found.errors);
    expect_text(found.output, "differs from the reference (compiled)");
    cr_expect_eq(HEXWAVE("fuzz", "--replay", only_file("fuzz-*.json"), "--host", "auto").status, HEXWAVE_FINDING);
}

#define SMALL_RUN "fuzz", "--target", "gfx1201", "--only", "v_m[ai]*", "--cases", "9999"

Test(fuzz, the_digest_depends_on_the_seed_and_not_on_the_host)
{
    uint64_t digest = digest_of(HEXWAVE(SMALL_RUN, "--seed", "5"));
    cr_expect_eq(digest_of(HEXWAVE(SMALL_RUN, "--seed", "5", "--host", "scalar")), digest);
    cr_expect_neq(digest_of(HEXWAVE(SMALL_RUN, "--seed", "6")), digest);
}

Test(fuzz, shards_add_up_to_the_whole)
{
    static const char *const shards[] = {"1/3", "2/3", "3/3"};
    uint64_t digest = 0, cases = 0;
    for (size_t i = 0; i < ARRAY_LEN(shards); i++) {
        struct outcome outcome = HEXWAVE(SMALL_RUN, "--shard", shards[i]);
        cr_expect_gt(strtoull(outcome.output, NULL, 10), 0);
        cases += strtoull(outcome.output, NULL, 10);
        digest += digest_of(outcome);
    }
    cr_expect_eq(cases, 9999);
    cr_expect_eq(digest, digest_of(HEXWAVE(SMALL_RUN)));
}

Test(fuzz, step_serves_what_against_asks)
{
    const char *peer = HEXWAVE_WORDS " step --host auto";
    struct outcome outcome = HEXWAVE("fuzz", "--cases", "3000", "--against", peer);
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.output, outcome.errors);
    expect_text(outcome.output, " step --host auto, and 0 known");
}

Test(fuzz, step_serves_wave64)
{
    const char *peer = HEXWAVE_WORDS " step --host auto";
    struct outcome outcome = HEXWAVE("fuzz", "--wave-size", "64", "--cases", "2000", "--against", peer);
    cr_expect_eq(outcome.status, 0, "%s%s", outcome.output, outcome.errors);
}

/* v_cmp_eq_u32 vcc, 1, v0 on gfx1201, where v0 is 1 in the odd lanes. */
#define ODD_LANES "\"target\":\"gfx1201\",\"code\":\"8100947c\",\"state\":{\"v0\":\"0 1\"}}\n"

static const char *answer_to(const char *request, const char *options)
{
    char command[512];
    write_text("request", request);
    snprintf(command, sizeof command, HEXWAVE_WORDS " step %s < request", options);
    return RUN("sh", "-c", command).output;
}

Test(fuzz, a_request_or_an_option_gives_the_wave_size)
{
    const char *both_halves = "\"vcc_lo\":\"aaaaaaaa\",\"vcc_hi\":\"aaaaaaaa\"}", *one = "\"vcc_lo\":\"aaaaaaaa\"}";
    expect_text(answer_to("{" ODD_LANES, ""), one);
    expect_text(answer_to("{" ODD_LANES, "--wave-size 64"), both_halves);
    expect_text(answer_to("{\"wave_size\":64," ODD_LANES, ""), both_halves);
    expect_text(answer_to("{\"version\":2,\"wave_size\":32," ODD_LANES, "--wave-size 64"), one);
    expect_text(answer_to("{\"version\":1,\"wave_size\":64," ODD_LANES, ""), one);
    expect_text(answer_to("{\"wave_size\":64,\"waves\":9," ODD_LANES, ""), "cannot be 9 in wave64");
    expect_text(answer_to("{\"wave_size\":48," ODD_LANES, ""), "no wave48");
}

/* v_accvgpr_write_b32 a3, v1 */
Test(fuzz, agprs_are_locations)
{
    const char *request = "{\"code\":\"0340d9d301010018\",\"state\":{\"v1\":\"7\"}}\n";
    expect_text(answer_to(request, "--target gfx908"), "\"a3\":\"00000007\"");
    expect_text(answer_to(request, "--target gfx942"), "\"a3\":\"00000007\"");
}

/* Takes v_max_i32 for v_max_u32. */
static const char faulty_peer[] = "import json, subprocess, sys\n"
                                  "step = subprocess.Popen([*sys.argv[1:], 'step'], stdin=-1, text=True)\n"
                                  "for line in sys.stdin:\n"
                                  "    case = json.loads(line)\n"
                                  "    code = bytearray.fromhex(case['code'])\n"
                                  "    code[2 if code[3] >= 0xd4 else 3] += 2 if code[3] >= 0xd4 else 4\n"
                                  "    print(json.dumps(case | {'code': code.hex()}), file=step.stdin, flush=True)\n";

Test(fuzz, a_difference_is_shrunk_saved_and_replayed)
{
    const char *peer = "python3 peer.py " HEXWAVE_WORDS;
    write_text("peer.py", faulty_peer);
    struct outcome found = HEXWAVE("fuzz", "--target", "gfx1100", "--only", "v_max_i32", "--against", peer);
    cr_assert_eq(found.status, 1, "%s%s", found.output, found.errors);
    expect_text(found.output, "\n  code  v_max_i32");
    const char *exec = strstr(found.output, "exec_lo "), *output = strstr(found.output, "  out ");
    cr_assert(exec && output, "%s", found.output);
    cr_expect_eq(__builtin_popcountl(strtoul(exec + strlen("exec_lo "), NULL, 16)), 1, "%s", found.output);
    cr_expect_null(strstr(output + 1, "  out "), "%s", found.output);

    const char *saved = only_file("fuzz-gfx1100-v_max_i32-*.json");
    struct outcome again = HEXWAVE("fuzz", "--replay", saved, "--against", peer);
    cr_expect_eq(again.status, 1);
    cr_expect_eq(strncmp(again.output, found.output, again.output_size), 0, "%s", again.output);
    expect_text(must_succeed(HEXWAVE("fuzz", "--replay", saved)).output, "no difference");
}

/* Answers as hexwave does, but for status 133 where the Python expression in its first argument holds. */
static const char moody_peer[] =
    "import json, os, subprocess, sys\n"
    "step = subprocess.Popen([*sys.argv[2:], 'step'], stdin=-1, stdout=-1, text=True)\n"
    "texts = []\n"
    "for line in sys.stdin:\n"
    "    print(line, end='', file=step.stdin, flush=True)\n"
    "    answer = step.stdout.readline()\n"
    "    texts.append(json.loads(line)['text'])\n"
    "    print('{\"status\": 133}\\n' if eval(sys.argv[1]) else answer, end='', flush=True)\n";

static void expect_replay(const char *peer, const char *note)
{
    write_text("peer.py", moody_peer);
    struct outcome found = HEXWAVE("fuzz", "--target", "gfx1100", "--only", "v_m??_i32", "--cases", "8",
                                   "--max-differences", "1", "--save", "new", "--against", peer);
    cr_assert_eq(found.status, 1, "%s%s", found.output, found.errors);
    expect_text(found.output, note);
    struct outcome again = HEXWAVE("fuzz", "--replay", only_file("new/*.json"), "--against", peer);
    cr_expect_eq(again.status, 1, "%s%s", again.output, again.errors);
    expect_text(again.output, note);
}

Test(fuzz, a_difference_is_saved_with_the_earlier_case_that_it_needs)
{
    expect_replay("python3 peer.py 'len({text[:5] for text in texts}) > 1' " HEXWAVE_WORDS, "of which 1 are saved");
    const char *mended = HEXWAVE_WORDS " step";
    must_succeed(HEXWAVE("fuzz", "--replay", only_file("new/*.json"), "--against", mended));
}

Test(fuzz, a_difference_that_came_only_once_replays_from_its_answer)
{
    expect_replay("python3 peer.py 'not os.path.exists(\"once\") and not os.mkdir(\"once\")' " HEXWAVE_WORDS,
                  "does not repeat");
}

Test(fuzz, a_case_of_the_first_release_replays)
{
    write_text(
        "old.json",
        "{\"version\":1,\"target\":\"gfx1201\",\"waves\":1,\"code\":\"01050006\",\"text\":\"v_add_f32_e32 v0, v1, v2\","
        "\"state\":{\"v1\":\"3f800000\"},\"opcode\":\"v_add_f32\",\"reference\":{\"status\":0,\"state\":{\"v1\":"
        "\"3f800000\","
        "\"v0\":\"3f800000\"}},\"other\":{\"status\":132}}\n");
    expect_text(must_succeed(HEXWAVE("fuzz", "--replay", "old.json")).output, "no difference");
    cr_expect_eq(HEXWAVE("fuzz", "--replay", "old.json", "--against", "sed -u 's/.*/{\"status\":132}/'").status, 1);
}

/* Each wave stores v1 to its workgroup's LDS: ds_store_b32 v0, v1. */
#define TWO_WORKGROUPS                                                                                  \
    "{\"version\":2,\"target\":\"gfx1201\",\"waves\":2,\"workgroups\":2,\"code\":\"000034d800010000\"," \
    "\"state\":{\"v1\":\"11\",\"w1.v1\":\"22\",\"discard_registers\":\"1\"},\"opcode\":\"block\"}\n"

/* The peer forgets the upper half's result. */
Test(fuzz, a_difference_in_wave64_is_saved_with_its_wave_size)
{
    const char *peer = "sh -c \"" HEXWAVE_WORDS " step | sed -u s/vcc_hi/s99/\"";
    struct outcome outcome =
        HEXWAVE("fuzz", "--target", "gfx1100", "--wave-size", "64", "--only", "v_cmp_t_u32", "--against", peer);
    cr_expect_eq(outcome.status, 1, "%s", outcome.errors);
    expect_text(outcome.output, "differs from the reference (wave64)");
    const char *saved = only_file("fuzz-gfx1100-*.json");
    expect_text(read_file(saved, NULL), "{\"version\":2,\"target\":\"gfx1100\",\"waves\":1,\"wave_size\":64,");
    cr_expect_eq(HEXWAVE("fuzz", "--replay", saved, "--against", peer).status, 1);
    must_succeed(HEXWAVE("fuzz", "--replay", saved));
}

Test(fuzz, a_block_case_replays_on_its_workgroups)
{
    write_text("block.json", TWO_WORKGROUPS);
    expect_text(must_succeed(HEXWAVE("fuzz", "--replay", "block.json")).output, "no difference");
    struct outcome outcome = HEXWAVE("fuzz", "--replay", "block.json", "--against",
                                     "sed -u -e 'w request' -e 's/.*/{\"state\":{\"v1\":\"0\",\"w1.v1\":\"0\"}}/'");
    cr_expect_eq(outcome.status, 1, "%s", outcome.errors);
    expect_text(outcome.output, "out   lds        [0] 00000011 by the reference");
    expect_text(outcome.output, "out   g1.lds     [0] 00000022 by the reference");
    cr_expect_null(strstr(outcome.output, "out   v1"), "%s", outcome.output);
    expect_text(read_file("request", NULL), "{\"version\":2,\"target\":\"gfx1201\",\"waves\":2,\"workgroups\":2,");
}

/* Answers as hexwave does, but runs the Python statement in its first argument on each `case` and `answer`. */
static const char partial_peer[] = "import json, re, subprocess, sys\n"
                                   "step = subprocess.Popen([*sys.argv[2:], 'step'], stdin=-1, stdout=-1, text=True)\n"
                                   "for line in sys.stdin:\n"
                                   "    print(line, end='', file=step.stdin, flush=True)\n"
                                   "    case, answer = json.loads(line), step.stdout.readline().strip()\n"
                                   "    exec(sys.argv[1])\n"
                                   "    print(answer, flush=True)\n";

#define PARTIAL_PEER(statement) "--against", "python3 peer.py '" statement "' " HEXWAVE_WORDS
#define FAILS_IF(condition) PARTIAL_PEER("if " condition ": answer = json.dumps(dict(status=132))")

Test(fuzz, what_a_peer_does_not_implement_is_summed_up)
{
    write_text("peer.py", partial_peer);
    struct outcome outcome = must_succeed(HEXWAVE(
        "fuzz", "--target", "gfx1201", "--only", "v_m[ia][nx]_[iu][13][62]", "--cases", "80",
        PARTIAL_PEER("if not case[\"text\"].startswith(\"v_max_u\"): answer = json.dumps(dict(implemented=False))")));
    expect_text(outcome.output, "not implemented: gfx1201 (v_max_i16, v_max_i32, v_min_i16, v_min_i32 and 2 more)\n");
    expect_text(outcome.output, "60 cases were not compared");
    outcome =
        HEXWAVE("fuzz", "--target", "gfx1201", "--cases", "9", "--against", "sed -u 's/.*/{\"implemented\":false}/'");
    cr_expect_eq(outcome.status, 2);
    expect_text(outcome.errors, "nothing was compared");
}

Test(fuzz, each_switch_keeps_its_kind_of_case_from_a_peer)
{
    static const struct {
        const char *option, *only, *against[2];
    } cases[] = {
        {"--no-dpp", "v_add_f32", {FAILS_IF("\"dpp\" in case[\"text\"]")}},
        {"--no-modifiers",
         "v_add_f[13][62]",
         {FAILS_IF("re.search(r\"-v|[|]|clamp|mul:|div:|[.]h|op_sel\", case[\"text\"])")}},
        {"--no-odd-modes", "v_add_f32", {FAILS_IF("case[\"state\"].get(\"mode\", \"000000f0\") != \"000000f0\"")}},
        {"--exclude=v_dual_[b-z]*", "v_dual_add_f32", {FAILS_IF("re.search(\"v_dual_[b-z]\", case[\"text\"])")}},
    };
    write_text("peer.py", partial_peer);
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        const char *words[] = {"fuzz",   "--target",    "gfx1201",           "--cases",           "100",
                               "--only", cases[i].only, cases[i].against[0], cases[i].against[1], cases[i].option,
                               NULL};
        must_succeed(run_hexwave(words, NULL));
        words[ARRAY_LEN(words) - 2] = NULL;
        cr_expect_eq(run_hexwave(words, NULL).status, 1, "%s", cases[i].option);
    }
}

Test(fuzz, nan_payloads_are_forgiven_only_in_float_results)
{
    static const struct {
        const char *why, *code, *location;
        int status;
    } cases[] = {
        {"v_add_f32 v0, v1, v2", "01050006", "v0", 0},
        {"its source is no result", "01050006", "v1", 1},
        {"v_mov_b32 v0, v1 moves bits", "0103007e", "v0", 1},
        {"ds_add_f32 v0, v1", "000054d800010000", "lds", 0},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        char saved[256], peer[256];
        snprintf(saved, sizeof saved,
                 "{\"target\":\"gfx1201\",\"code\":\"%s\",\"state\":{\"v1\":\"7fc00001\",\"lds\":\"7fc00001\"}}",
                 cases[i].code);
        snprintf(peer, sizeof peer, "sed -u 's/.*/{\"state\":{%s\"%s\":\"ffc00000\"}}/'",
                 strcmp(cases[i].location, "v1") == 0 ? "\"v0\":\"7fc00001\"," : "", cases[i].location);
        write_text("case", saved);
        cr_expect_eq(HEXWAVE("fuzz", "--replay", "case", "--against", peer).status, 1, "%s", cases[i].why);
        cr_expect_eq(HEXWAVE("fuzz", "--replay", "case", "--against", peer, "--no-nan-payloads").status,
                     cases[i].status, "%s", cases[i].why);
    }
}

Test(fuzz, what_would_do_nothing_is_refused)
{
    static const struct {
        const char *complaint, *words[10];
    } cases[] = {
        {"--seed has no effect with --replay", {"fuzz", "--replay", "case", "--seed", "0"}},
        {"--target has no effect with --replay", {"fuzz", "--replay", "case", "--target", "gfx1100"}},
        {"--emit has no effect with --replay", {"fuzz", "--replay", "case", "--emit", "."}},
        {"only one of", {"fuzz", "--replay", "case", "--host", "scalar", "--against", "cat"}},
        {"--save has no effect with --emit", {"fuzz", "--emit", ".", "--save", "."}},
        {"not a JSON object", {"fuzz", "--replay", "/dev/null"}},
        {"give --against", {"fuzz", "--timeout", "1"}},
        {"give --against", {"fuzz", "--no-nan-payloads"}},
        {"--wave-size has no effect with --replay", {"fuzz", "--replay", "case", "--wave-size", "64"}},
        {"gfx1250 has no wave64", {"fuzz", "--target", "gfx1250", "--wave-size", "64"}},
        {"gfx942 has no wave32", {"step", "--target", "gfx942", "--wave-size", "32"}},
        {"hexagonv73 has no wave32", {"fuzz", "--target", "hexagonv73", "--wave-size", "32"}},
        {"32 or 64, not 48", {"fuzz", "--wave-size", "48"}},
        {"no effect on Hexagon", {"fuzz", "--target", "hexagonv73", "--no-dpp"}},
        {"--blocks goes with neither", {"fuzz", "--blocks", "--only", "v_*"}},
        {"no block cases", {"fuzz", "--blocks", "--target", "gfx1201", "--against", "cat"}},
        {"which is to be excluded", {"fuzz", "--exclude", "nothing*"}},
        {"above 0", {"fuzz", "--against", "cat", "--timeout", "0"}},
        {"no case", {"fuzz", "--cases", "1", "--shard", "1/1000"}},
    };
    write_text("case", "{\"target\": \"gfx1201\", \"code\": \"01050006\"}");
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome = run_hexwave(cases[i].words, NULL);
        cr_expect_eq(outcome.status, 2, "%s", cases[i].complaint);
        expect_text(outcome.errors, cases[i].complaint);
    }
}

Test(fuzz, bad_options_and_broken_peers_are_named)
{
    static const struct {
        const char *option, *value, *complaint;
    } cases[] = {
        {"--only", "nothing*", "no opcode"},
        {"--shard", "4/3", "I/N"},
        {"--against", "qemu-hexagon", "cannot run gfx1201"},
        {"--against", "./absent", "./absent"},
        {"--against", "a | b", "cannot split"},
        {"--against", "true", "ended before it had answered"},
        {"--against", "sed -u 's/.*/{}/'", "an answer needs"},
        {"--against", "sed -n ''", "no answer within 1 s"},
    };
    for (size_t i = 0; i < ARRAY_LEN(cases); i++) {
        struct outcome outcome = HEXWAVE("fuzz", "--target", "gfx1201", "--cases", "9", "--against", "cat", "--timeout",
                                         "1", cases[i].option, cases[i].value);
        cr_expect_eq(outcome.status, 2, "%s", cases[i].value);
        expect_text(outcome.errors, cases[i].complaint);
    }
}

/* The number of cases, of failures, and the first failure. */
static const uint32_t *run_emitted(const char *path, const char *target)
{
    must_succeed(HEXWAVE("run", path, "--target", target, "--arg", "out:verdict:u32:3"));
    return (const uint32_t *)read_file("verdict", NULL);
}

Test(fuzz, emitted_kernels_pass)
{
    static const struct {
        const char *name, *wave_size, *stem;
    } targets[] = {{"gfx803", "64", "gfx803-w64"},   {"gfx908", "64", "gfx908-w64"}, {"gfx950", "64", "gfx950-w64"},
                   {"gfx1030", "32", "gfx1030"},     {"gfx1100", "32", "gfx1100"},   {"gfx1201", "32", "gfx1201"},
                   {"gfx1201", "64", "gfx1201-w64"}, {"gfx1250", "32", "gfx1250"}};
    for (size_t i = 0; i < ARRAY_LEN(targets); i++) {
        char path[64];
        snprintf(path, sizeof path, "out/%s-0000.hsaco", targets[i].stem);
        must_succeed(HEXWAVE("fuzz", "--target", targets[i].name, "--wave-size", targets[i].wave_size, "--cases", "300",
                             "--emit", "out"));
        const uint32_t *verdict = run_emitted(path, targets[i].name);
        cr_expect(verdict[0] > 290 && verdict[1] == 0, "%s: %u of %u fail, first %u", path, verdict[1], verdict[0],
                  verdict[2]);
    }
}

Test(fuzz, an_emitted_kernel_notices_a_missing_instruction)
{
    must_succeed(HEXWAVE("fuzz", "--target", "gfx1201", "--only", "v_not_b32", "--cases", "40", "--emit", "."));
    write_text("broken.s", must_succeed(RUN("sed", "/\\.byte/d", "gfx1201-0000.s")).output);
    const uint32_t *verdict = run_emitted("broken.s", "gfx1201");
    cr_expect(verdict[0] == 40 && verdict[1] > 20 && verdict[2] < 20, "%u %u %u", verdict[0], verdict[1], verdict[2]);
}
