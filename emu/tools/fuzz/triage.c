#include "emu/tools/fuzz/triage.h"

#include "emu/support/error.h"
#include "emu/tools/fuzz/report.h"
#include "emu/tools/fuzz/shrink.h"

#include <stdlib.h>
#include <string.h>

/* Each starts the peer anew. */
enum { HISTORY_TRIALS = 40 };

struct triage {
    struct fuzz_comparator *comparator;
    uint8_t *seen;
    hexwave_fuzz_summary *summary;
    hexwave_error *error;
    bool has_failed;

    const struct fuzz_case *test;
    struct fuzz_case wanted, given; /* as first seen */
    const char *other_name;
    struct fuzz_case *history, *trial; /* these borrow the earlier cases, and end in a copy of `test` */
    size_t history_count;
};

static bool differs_afresh(struct triage *triage, const struct fuzz_case *cases, size_t count)
{
    enum fuzz_verdict verdict = VERDICT_FAILED;
    if (!triage->has_failed && fuzz_comparator_restart(triage->comparator, triage->error))
        verdict = fuzz_comparator_run(triage->comparator, cases, count, triage->error);
    triage->has_failed = verdict == VERDICT_FAILED;
    return verdict == VERDICT_DIFFERENT;
}

/* Blames the opcode that the case was made for if shrinking kept it. False if one of its opcodes is reported already.
 */
static bool assign_blame(uint8_t *seen, struct fuzz_case *test)
{
    uint32_t opcodes[FUZZ_MAX_OPCODES], blamed = test->opcode;
    size_t count = fuzz_case_opcodes(test, opcodes);
    bool has_own = test->opcode == FUZZ_BLOCK && count > 1;
    if (test->opcode == FUZZ_BLOCK) /* the next would most likely shrink to the same, and take as long */
        seen[FUZZ_BLOCK] |= SEEN_DIFFERENT;
    for (size_t i = 0; i < count; i++) {
        if (seen[opcodes[i]] & SEEN_DIFFERENT)
            return false;
        has_own |= opcodes[i] == test->opcode;
        blamed = opcodes[i];
    }
    test->opcode = has_own ? test->opcode : blamed;
    seen[test->opcode] |= SEEN_DIFFERENT;
    return true;
}

static void shrink_history(struct triage *triage)
{
    unsigned trials_left = HISTORY_TRIALS;
    for (size_t run = triage->history_count - 1; run > 0; run /= 2) {
        for (size_t start = 0; start + 1 < triage->history_count && trials_left > 0; trials_left--) {
            size_t count = triage->history_count, end = start + run < count ? start + run : count - 1;
            memcpy(triage->trial, triage->history, start * sizeof *triage->trial);
            memcpy(triage->trial + start, triage->history + end, (count - end) * sizeof *triage->trial);
            if (differs_afresh(triage, triage->trial, count - (end - start))) {
                triage->history_count -= end - start;
                memcpy(triage->history, triage->trial, triage->history_count * sizeof *triage->trial);
            } else {
                start = end;
            }
        }
    }
}

static struct fuzz_case *last_of(const struct triage *triage) { return &triage->history[triage->history_count - 1]; }

static bool repeats(struct triage *triage) { return differs_afresh(triage, triage->history, triage->history_count); }

/* Keeps only the earlier cases that the difference needs. False if even all of them do not bring it back. */
static bool reproduce(struct triage *triage)
{
    if (differs_afresh(triage, last_of(triage), 1)) {
        triage->history[0] = *last_of(triage);
        triage->history_count = 1;
        return true;
    }
    if (!repeats(triage))
        return false;
    shrink_history(triage);
    return true;
}

/* Falls back on the case as it was, since a peer may have learnt from the trials of shrinking. */
static struct fuzz_finding confirm(struct triage *triage, bool is_reproduced)
{
    struct fuzz_finding finding = {triage->history, triage->history_count, .repeats = true};
    if (is_reproduced && repeats(triage))
        return finding;
    fuzz_case_copy(last_of(triage), triage->test);
    if (is_reproduced && repeats(triage))
        return finding;
    fuzz_case_copy(&triage->comparator->wanted, &triage->wanted);
    fuzz_case_copy(&triage->comparator->given, &triage->given);
    triage->comparator->other_name = triage->other_name;
    return (struct fuzz_finding){triage->test, 1, .repeats = false};
}

static bool reduce_and_report(struct triage *triage)
{
    struct fuzz_comparator *comparator = triage->comparator;
    bool is_reproduced = reproduce(triage);
    if (triage->has_failed ||
        (is_reproduced && !fuzz_shrink_code(comparator, triage->history, triage->history_count, triage->error)))
        return false;
    if (!assign_blame(triage->seen, last_of(triage)))
        return true;
    if (is_reproduced && !fuzz_shrink_state(comparator, triage->history, triage->history_count, triage->error))
        return false;
    struct fuzz_finding finding = confirm(triage, is_reproduced);
    triage->summary->differences++;
    return !triage->has_failed && fuzz_report(comparator, finding, triage->error);
}

static bool keep_copy(struct fuzz_case *copy, const struct fuzz_case *original, hexwave_error *error)
{
    if (!fuzz_case_init(copy, original->layout, error))
        return false;
    fuzz_case_copy(copy, original);
    return true;
}

bool fuzz_triage(struct fuzz_comparator *comparator, const struct fuzz_case *cases, size_t count, uint8_t *seen,
                 hexwave_fuzz_summary *summary, hexwave_error *error)
{
    struct fuzz_case *lists = calloc(2 * count, sizeof *lists);
    if (!lists)
        return fail_no_memory(error);
    memcpy(lists, cases, (count - 1) * sizeof *cases);
    struct triage triage = {comparator,
                            seen,
                            summary,
                            error,
                            .test = &cases[count - 1],
                            .other_name = comparator->other_name,
                            .history = lists,
                            .trial = lists + count,
                            .history_count = count};
    bool done = keep_copy(last_of(&triage), triage.test, error) &&
                keep_copy(&triage.wanted, &comparator->wanted, error) &&
                keep_copy(&triage.given, &comparator->given, error) && reduce_and_report(&triage);
    fuzz_case_free(last_of(&triage));
    fuzz_case_free(&triage.wanted);
    fuzz_case_free(&triage.given);
    free(lists);
    return done;
}
