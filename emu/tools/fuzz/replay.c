/* Running a saved difference again. */
#include "emu/support/environment.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/protocol.h"
#include "emu/tools/fuzz/report.h"

#include <stdlib.h>
#include <string.h>

struct replay {
    json_t *saved;
    struct fuzz_comparator comparator;
    struct fuzz_case *cases; /* those of "before", and then the case itself */
    size_t count;
};

static bool read_cases(struct replay *replay, hexwave_error *error)
{
    const json_t *before = json_object_get(replay->saved, "before");
    if (before && (!json_is_array(before) || json_array_size(before) >= FUZZ_BATCH_CASES))
        return fail(error, HEXWAVE_BAD_INPUT, "\"before\" must be an array of fewer than %d requests",
                    FUZZ_BATCH_CASES);
    size_t earlier = json_array_size(before);
    replay->cases = calloc(earlier + 1, sizeof *replay->cases);
    if (!replay->cases)
        return fail_no_memory(error);
    replay->count = earlier + 1;
    for (size_t i = 0; i < replay->count; i++)
        if (!fuzz_case_init(&replay->cases[i], &replay->comparator.layout, error) ||
            !fuzz_read_request(i < earlier ? json_array_get(before, i) : replay->saved, &replay->cases[i], error))
            return false;
    return true;
}

/* The one that the file blames, or else the first. */
static bool choose_opcode(struct fuzz_case *test, const char *blamed, hexwave_error *error)
{
    uint32_t opcodes[FUZZ_MAX_OPCODES];
    size_t count = fuzz_case_opcodes(test, opcodes);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || (blamed && strcmp(fuzz_describe_opcode(test->layout->target, opcodes[i]).name, blamed) == 0))
            test->opcode = opcodes[i];
    if (blamed && strcmp(fuzz_describe_opcode(test->layout->target, FUZZ_BLOCK).name, blamed) == 0)
        test->opcode = FUZZ_BLOCK;
    return count > 0 || fail(error, HEXWAVE_BAD_INPUT, "its code does not decode");
}

/* That a difference which never repeated does not repeat now says nothing, so the answer that showed it stands. */
static enum fuzz_verdict check_saved_answer(struct replay *replay, const struct fuzz_case *test, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &replay->comparator;
    fuzz_case_copy(&comparator->given, test);
    if (!fuzz_read_answer(json_object_get(replay->saved, "other"), &comparator->given, error))
        return VERDICT_FAILED;
    comparator->other_name = "the saved answer";
    return fuzz_comparator_verdict(comparator, test, &comparator->wanted, &comparator->given);
}

static bool run_again(struct replay *replay, hexwave_fuzz_summary *summary, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &replay->comparator;
    struct fuzz_case *test = &replay->cases[replay->count - 1];
    if (!choose_opcode(test, json_string_value(json_object_get(replay->saved, "opcode")), error))
        return false;
    enum fuzz_verdict verdict = fuzz_comparator_run(comparator, replay->cases, replay->count, error);
    bool repeats = verdict == VERDICT_DIFFERENT;
    if (!repeats && verdict != VERDICT_FAILED && json_is_false(json_object_get(replay->saved, "repeats")))
        verdict = check_saved_answer(replay, test, error);
    *summary = (hexwave_fuzz_summary){.cases = 1, .planned_cases = 1, .opcodes = 1};
    summary->stopped_cases = comparator->wanted.status != HEXWAVE_OK;
    summary->differences = verdict == VERDICT_DIFFERENT;
    summary->known_differences = verdict == VERDICT_KNOWN;
    summary->unimplemented_cases = verdict == VERDICT_UNIMPLEMENTED;
    fuzz_comparator_describe(comparator, summary->compared, sizeof summary->compared);
    fuzz_report_verdict(comparator, verdict, test->opcode);
    if (!fuzz_comparator_account(comparator, summary, error))
        return false;
    if (verdict == VERDICT_UNIMPLEMENTED)
        return fail(error, HEXWAVE_BAD_INPUT, "the peer does not implement this case, so nothing was compared");
    if (verdict == VERDICT_DIFFERENT)
        return fuzz_report(comparator, (struct fuzz_finding){replay->cases, replay->count, repeats}, error);
    return verdict != VERDICT_FAILED;
}

bool hexwave_fuzz_replay(const char *saved, size_t size, const hexwave_fuzz_options *options,
                         hexwave_fuzz_summary *summary, hexwave_error *error)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_fuzz_options given = *options;
    given.emit = NULL;
    struct fuzz_shape shape = {0};
    struct replay *replay = calloc(1, sizeof *replay);
    if (!replay)
        return fail_no_memory(error);
    replay->saved = fuzz_read_object(saved, size, error);
    given.compiles |= !given.against && json_is_true(json_object_get(replay->saved, "compiled"));
    bool done = replay->saved && fuzz_check_sides(&given, error) && fuzz_read_shape(replay->saved, &shape, error) &&
                fuzz_comparator_init(&replay->comparator, shape, &given, error) && read_cases(replay, error) &&
                run_again(replay, summary, error);
    json_decref(replay->saved);
    for (size_t i = 0; i < replay->count; i++)
        fuzz_case_free(&replay->cases[i]);
    free(replay->cases);
    fuzz_comparator_free(&replay->comparator);
    free(replay);
    return done;
}
