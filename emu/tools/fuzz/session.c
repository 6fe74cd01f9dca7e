#include "emu/tools/fuzz/session.h"

#include "emu/support/error.h"
#include "emu/tools/fuzz/report.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { DEFAULT_MAX_DIFFERENCES = 20, CODE_ATTEMPTS = 1000, HOSTS_HISTORY = 64 };

enum { FEWEST_STATES = 2, SEQUENCE_STATES = 4, CODES_WANTED = 40 };

struct fuzz_session {
    const hexwave_fuzz_options *options;
    hexwave_fuzz_summary *summary;
    uint8_t *seen;
    enum fuzz_purpose purpose;
    struct fuzz_panel panel;
    void *generator;
    struct fuzz_draw draw;
    struct fuzz_case test;
    unsigned states_left; /* for its code */

    size_t parcel_size;
    unsigned files_written;
    struct fuzz_case parcel[FUZZ_PARCEL], wanted[FUZZ_PARCEL], given[FUZZ_PARCEL];
};

bool fuzz_has_enough(const hexwave_fuzz_options *options, const hexwave_fuzz_summary *summary)
{
    return summary->differences >= (options->max_differences ? options->max_differences : DEFAULT_MAX_DIFFERENCES);
}

static bool set_up(struct fuzz_session *session, const struct target *target, unsigned setting, hexwave_error *error)
{
    const struct fuzz_layout *layout = &session->panel.layout;
    if (!fuzz_panel_init(&session->panel, target, setting, session->options, error) ||
        !fuzz_case_init(&session->test, layout, error))
        return false;
    fuzz_panel_describe(&session->panel, session->summary->compared, sizeof session->summary->compared);
    for (size_t i = 0; i < (session->purpose == FOR_HOSTS ? HOSTS_HISTORY : FUZZ_PARCEL); i++)
        if (!fuzz_case_init(&session->parcel[i], layout, error) ||
            !fuzz_case_init(&session->wanted[i], layout, error) || !fuzz_case_init(&session->given[i], layout, error))
            return false;
    session->generator = layout->guest->create_generator(layout, session->purpose, error);
    return session->generator != NULL;
}

struct fuzz_session *fuzz_session_create(const struct target *target, unsigned setting,
                                         const hexwave_fuzz_options *options, hexwave_fuzz_summary *summary,
                                         uint8_t *seen, hexwave_error *error)
{
    struct fuzz_session *session = calloc(1, sizeof *session);
    if (!session) {
        fail_no_memory(error);
        return NULL;
    }
    session->options = options;
    session->summary = summary;
    session->seen = seen;
    session->purpose = fuzz_purpose_of(options);
    if (set_up(session, target, setting, error))
        return session;
    fuzz_session_destroy(session);
    return NULL;
}

void fuzz_session_destroy(struct fuzz_session *session)
{
    if (!session)
        return;
    if (session->generator)
        session->panel.layout.guest->destroy_generator(session->generator);
    for (size_t i = 0; i < FUZZ_PARCEL; i++) {
        fuzz_case_free(&session->parcel[i]);
        fuzz_case_free(&session->wanted[i]);
        fuzz_case_free(&session->given[i]);
    }
    fuzz_case_free(&session->test);
    fuzz_panel_free(&session->panel);
    free(session);
}

static bool draw_code(struct fuzz_session *session, uint32_t opcode, hexwave_error *error)
{
    const struct fuzz_layout *layout = &session->panel.layout;
    for (unsigned attempt = 0; attempt < CODE_ATTEMPTS; attempt++) {
        fuzz_case_clear(&session->test);
        session->test.opcode = opcode;
        if (layout->guest->draw_code(session->generator, &session->draw, &session->test))
            return true;
    }
    return fail(error, HEXWAVE_BAD_INPUT, "found no way to encode %s for %s",
                fuzz_describe_opcode(layout->target, opcode).name, layout->target->name);
}

static void draw_state(struct fuzz_session *session)
{
    static const uint8_t tempers[] = {TEMPER_EDGES, TEMPER_EDGES, TEMPER_EDGES, TEMPER_MIXED,
                                      TEMPER_MIXED, TEMPER_TAME,  TEMPER_TAME,  TEMPER_RANDOM};
    session->draw.temper = tempers[fuzz_below(&session->draw, sizeof tempers)];
    session->panel.layout.guest->draw_state(session->generator, &session->draw, &session->test);
}

/* Making, decoding and predecoding code cost more than running it, so each code gets several states: as many as still
 * leave the batch a variety of codes. A sequence is slow to run, and gets few. */
static unsigned states_for_code(const struct fuzz_session *session, struct fuzz_batch batch)
{
    struct decoded decoded;
    if (session->purpose != FOR_HOSTS || batch.case_count < FEWEST_STATES * CODES_WANTED)
        return FEWEST_STATES;
    if (fuzz_case_decode(&session->test, 0, &decoded, NULL) < session->test.code_size)
        return SEQUENCE_STATES;
    return batch.case_count / CODES_WANTED;
}

/* Makes the batch's case number `index` in session->test. They must be drawn in order. */
static bool draw_case(struct fuzz_session *session, struct fuzz_batch batch, uint32_t index, hexwave_error *error)
{
    if (index == 0)
        fuzz_draw_seed(&session->draw, batch.seed);
    if (index == 0 || session->states_left == 0) {
        if (!draw_code(session, batch.opcode, error))
            return false;
        session->states_left = states_for_code(session, batch);
    }
    session->states_left--;
    draw_state(session);
    return true;
}

static void count_case(struct fuzz_session *session, uint32_t opcode, hexwave_status status)
{
    session->seen[opcode] |= status == HEXWAVE_OK ? SEEN_RUN | SEEN_FINISHED : SEEN_RUN;
    session->summary->stopped_cases += status != HEXWAVE_OK;
    session->summary->cases++;
}

static void reset_machines(struct fuzz_panel *panel)
{
    for (unsigned i = 0; i < panel->machine_count; i++)
        fuzz_machine_reset(&panel->machines[i]);
}

/* Fills the parcel with the batch's case number `last` and some before it, and gives their number; 0 on failure. */
static size_t redraw_history(struct fuzz_session *session, struct fuzz_batch batch, uint32_t last, hexwave_error *error)
{
    size_t count = 0;
    for (uint32_t index = 0; index <= last; index++) {
        if (!draw_case(session, batch, index, error))
            return 0;
        if (index + HOSTS_HISTORY > last)
            fuzz_case_copy(&session->parcel[count++], &session->test);
    }
    return count;
}

/* The hosts differ after the batch's case number `last`. An earlier one may have strayed into a cell that it does not
 * list, so this goes through them again, comparing all state each time. */
static bool investigate(struct fuzz_session *session, struct fuzz_batch batch, uint32_t last, hexwave_error *error)
{
    struct fuzz_panel *panel = &session->panel;
    fuzz_panel_collect(panel, &session->test);
    const char *dissenter = panel->dissenter;
    fuzz_case_copy(&session->wanted[0], &panel->wanted);
    fuzz_case_copy(&session->given[0], &panel->given);
    uint32_t index = 0;
    for (; index <= last; index++) {
        if (!draw_case(session, batch, index, error))
            return false;
        if (fuzz_panel_judge(panel, &session->test, 1, error) == VERDICT_DIFFERENT)
            break;
    }
    if (index > last) {
        panel->dissenter = dissenter;
        fuzz_case_copy(&panel->wanted, &session->wanted[0]);
        fuzz_case_copy(&panel->given, &session->given[0]);
    }
    size_t count = redraw_history(session, batch, index > last ? last : index, error);
    return count > 0 && fuzz_pursue(panel, session->parcel, count, session->seen, session->summary, error);
}

static bool hosts_agree(struct fuzz_session *session)
{
    struct fuzz_panel *panel = &session->panel;
    const struct fuzz_case *test = &session->test;
    hexwave_status status = fuzz_machine_run(&panel->machines[0], test);
    count_case(session, test->opcode, status);
    for (unsigned i = 1; i < panel->machine_count; i++)
        if (fuzz_machine_run(&panel->machines[i], test) != status ||
            (status == HEXWAVE_OK && !fuzz_machines_agree_on_listed(&panel->machines[0], &panel->machines[i], test)))
            return false;
    const struct fuzz_machine *last = &panel->machines[panel->machine_count - 1];
    session->summary->digest += status == HEXWAVE_OK ? fuzz_machine_hash(last, test) : fuzz_mix(status);
    return true;
}

/* The listed cells are compared after each case, and all the others at the end. */
static bool compare_hosts(struct fuzz_session *session, struct fuzz_batch batch, hexwave_error *error)
{
    struct fuzz_panel *panel = &session->panel;
    for (uint32_t index = 0; index < batch.case_count; index++) {
        if (!draw_case(session, batch, index, error))
            return false;
        if (!hosts_agree(session))
            return investigate(session, batch, index, error);
        bool is_codes_last = index + 1 == batch.case_count || session->states_left == 0;
        for (unsigned i = 0; is_codes_last && i < panel->machine_count; i++)
            fuzz_machine_reset_listed(&panel->machines[i], &session->test);
    }
    for (unsigned i = 1; i < panel->machine_count; i++)
        if (!fuzz_machines_agree(&panel->machines[0], &panel->machines[i]))
            return investigate(session, batch, batch.case_count - 1, error);
    reset_machines(panel);
    return true;
}

static bool weigh_answer(struct fuzz_session *session, size_t index, hexwave_error *error)
{
    const hexwave_fuzz_options *options = session->options;
    struct fuzz_panel *panel = &session->panel;
    struct fuzz_case *test = &session->parcel[index];
    uint8_t *seen = &session->seen[test->opcode];
    enum fuzz_verdict verdict = fuzz_panel_weigh(panel, test, &session->wanted[index], &session->given[index]);
    if (verdict == VERDICT_KNOWN) {
        if (!(*seen & SEEN_KNOWN))
            fuzz_report_known(panel, test->opcode);
        session->summary->known_differences++;
        *seen |= SEEN_KNOWN;
    }
    if (verdict != VERDICT_DIFFERENT || (*seen & SEEN_DIFFERENT) || fuzz_has_enough(options, session->summary))
        return true;
    panel->dissenter = options->against;
    fuzz_case_copy(&panel->wanted, &session->wanted[index]);
    fuzz_case_copy(&panel->given, &session->given[index]);
    return fuzz_pursue(panel, session->parcel, index + 1, session->seen, session->summary, error);
}

static bool emit_parcel(struct fuzz_session *session, size_t count, hexwave_error *error)
{
    const hexwave_fuzz_options *options = session->options;
    const struct fuzz_layout *layout = &session->panel.layout;
    char stem[PATH_MAX];
    /* The shards of one campaign may share a folder. */
    unsigned number = session->files_written++ * (options->shard_count ? options->shard_count : 1) + options->shard;
    if (snprintf(stem, sizeof stem, "%s/%s-%04u", options->emit, layout->target->name, number) >= (int)sizeof stem)
        return fail(error, HEXWAVE_BAD_INPUT, "the folder's name is too long");
    return layout->guest->emit(stem, session->parcel, session->wanted, count, error);
}

bool fuzz_session_flush(struct fuzz_session *session, hexwave_error *error)
{
    struct fuzz_peer *peer = session->panel.peer;
    size_t count = session->parcel_size;
    session->parcel_size = 0;
    if (count == 0)
        return true;
    if (!peer)
        return emit_parcel(session, count, error);
    for (size_t i = 0; i < count; i++)
        fuzz_case_copy(&session->given[i], &session->parcel[i]);
    bool going = peer->run(peer, session->parcel, session->given, count, error);
    for (size_t i = 0; going && i < count; i++)
        going = weigh_answer(session, i, error);
    return going;
}

static bool fill_parcels(struct fuzz_session *session, struct fuzz_batch batch, hexwave_error *error)
{
    for (uint32_t index = 0; index < batch.case_count; index++) {
        if (!draw_case(session, batch, index, error))
            return false;
        struct fuzz_case *wanted = &session->wanted[session->parcel_size];
        fuzz_machine_answer(&session->panel.machines[0], &session->test, wanted);
        count_case(session, batch.opcode, wanted->status);
        if (session->purpose == FOR_EMITTING && wanted->status != HEXWAVE_OK)
            continue;
        fuzz_case_copy(&session->parcel[session->parcel_size++], &session->test);
        if (session->parcel_size == FUZZ_PARCEL && !fuzz_session_flush(session, error))
            return false;
    }
    return true;
}

bool fuzz_session_run(struct fuzz_session *session, struct fuzz_batch batch, hexwave_error *error)
{
    if (session->seen[batch.opcode] & SEEN_DIFFERENT)
        return true;
    return (session->purpose == FOR_HOSTS ? compare_hosts : fill_parcels)(session, batch, error);
}
