#include "emu/tools/fuzz/pursue.h"

#include "emu/support/error.h"
#include "emu/tools/fuzz/report.h"
#include "emu/tools/fuzz/shrink.h"

#include <stdlib.h>
#include <string.h>

/* Each starts the peer anew. */
enum { HISTORY_TRIALS = 40 };

struct pursuit {
    struct fuzz_panel *panel;
    uint8_t *seen;
    hexwave_fuzz_summary *summary;
    hexwave_error *error;
    bool has_failed;

    const struct fuzz_case *test;
    struct fuzz_case wanted, given; /* as first seen */
    const char *dissenter;
    struct fuzz_case *history, *trial; /* these borrow the earlier cases, and end in a copy of `test` */
    size_t history_count;
};

static bool differs_afresh(struct pursuit *pursuit, const struct fuzz_case *cases, size_t count)
{
    enum fuzz_verdict verdict = VERDICT_FAILED;
    if (!pursuit->has_failed && fuzz_panel_restart(pursuit->panel, pursuit->error))
        verdict = fuzz_panel_judge(pursuit->panel, cases, count, pursuit->error);
    pursuit->has_failed = verdict == VERDICT_FAILED;
    return verdict == VERDICT_DIFFERENT;
}

/* Blames the opcode that the case was made for if shrinking kept it. False if one of its opcodes is reported already.
 */
static bool assign_blame(uint8_t *seen, struct fuzz_case *test)
{
    uint32_t opcodes[FUZZ_MAX_OPCODES], blamed = test->opcode;
    bool has_own = false;
    size_t count = fuzz_case_opcodes(test, opcodes);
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

static void shrink_history(struct pursuit *pursuit)
{
    unsigned trials_left = HISTORY_TRIALS;
    for (size_t run = pursuit->history_count - 1; run > 0; run /= 2) {
        for (size_t start = 0; start + 1 < pursuit->history_count && trials_left > 0; trials_left--) {
            size_t count = pursuit->history_count, end = start + run < count ? start + run : count - 1;
            memcpy(pursuit->trial, pursuit->history, start * sizeof *pursuit->trial);
            memcpy(pursuit->trial + start, pursuit->history + end, (count - end) * sizeof *pursuit->trial);
            if (differs_afresh(pursuit, pursuit->trial, count - (end - start))) {
                pursuit->history_count -= end - start;
                memcpy(pursuit->history, pursuit->trial, pursuit->history_count * sizeof *pursuit->trial);
            } else {
                start = end;
            }
        }
    }
}

static struct fuzz_case *last_of(const struct pursuit *pursuit)
{
    return &pursuit->history[pursuit->history_count - 1];
}

static bool repeats(struct pursuit *pursuit)
{
    return differs_afresh(pursuit, pursuit->history, pursuit->history_count);
}

/* Keeps only the earlier cases that the difference needs. False if even all of them do not bring it back. */
static bool reproduce(struct pursuit *pursuit)
{
    if (differs_afresh(pursuit, last_of(pursuit), 1)) {
        pursuit->history[0] = *last_of(pursuit);
        pursuit->history_count = 1;
        return true;
    }
    if (!repeats(pursuit))
        return false;
    shrink_history(pursuit);
    return true;
}

/* Falls back on the case as it was, since a peer may have learnt from the trials of shrinking. */
static struct fuzz_finding confirm(struct pursuit *pursuit, bool is_reproduced)
{
    struct fuzz_finding finding = {pursuit->history, pursuit->history_count, .repeats = true};
    if (is_reproduced && repeats(pursuit))
        return finding;
    fuzz_case_copy(last_of(pursuit), pursuit->test);
    if (is_reproduced && repeats(pursuit))
        return finding;
    fuzz_case_copy(&pursuit->panel->wanted, &pursuit->wanted);
    fuzz_case_copy(&pursuit->panel->given, &pursuit->given);
    pursuit->panel->dissenter = pursuit->dissenter;
    return (struct fuzz_finding){pursuit->test, 1, .repeats = false};
}

static bool pursue(struct pursuit *pursuit)
{
    struct fuzz_panel *panel = pursuit->panel;
    bool is_reproduced = reproduce(pursuit);
    if (pursuit->has_failed ||
        (is_reproduced && !fuzz_shrink_code(panel, pursuit->history, pursuit->history_count, pursuit->error)))
        return false;
    if (!assign_blame(pursuit->seen, last_of(pursuit)))
        return true;
    if (is_reproduced && !fuzz_shrink_state(panel, pursuit->history, pursuit->history_count, pursuit->error))
        return false;
    struct fuzz_finding finding = confirm(pursuit, is_reproduced);
    pursuit->summary->differences++;
    return !pursuit->has_failed && fuzz_report(panel, finding, pursuit->error);
}

static bool keep_copy(struct fuzz_case *copy, const struct fuzz_case *original, hexwave_error *error)
{
    if (!fuzz_case_init(copy, original->layout, error))
        return false;
    fuzz_case_copy(copy, original);
    return true;
}

bool fuzz_pursue(struct fuzz_panel *panel, const struct fuzz_case *cases, size_t count, uint8_t *seen,
                 hexwave_fuzz_summary *summary, hexwave_error *error)
{
    struct fuzz_case *lists = calloc(2 * count, sizeof *lists);
    if (!lists)
        return fail_no_memory(error);
    memcpy(lists, cases, (count - 1) * sizeof *cases);
    struct pursuit pursuit = {panel,
                              seen,
                              summary,
                              error,
                              .test = &cases[count - 1],
                              .dissenter = panel->dissenter,
                              .history = lists,
                              .trial = lists + count,
                              .history_count = count};
    bool done = keep_copy(last_of(&pursuit), pursuit.test, error) &&
                keep_copy(&pursuit.wanted, &panel->wanted, error) && keep_copy(&pursuit.given, &panel->given, error) &&
                pursue(&pursuit);
    fuzz_case_free(last_of(&pursuit));
    fuzz_case_free(&pursuit.wanted);
    fuzz_case_free(&pursuit.given);
    free(lists);
    return done;
}
