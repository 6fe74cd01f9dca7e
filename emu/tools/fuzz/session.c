#include "emu/tools/fuzz/session.h"

#include "emu/compiler/control.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/report.h"

#include <fnmatch.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/param.h>

enum { DEFAULT_MAX_DIFFERENCES = 20, CODE_ATTEMPTS = 1000, HOSTS_HISTORY = 64 };

enum { FEWEST_STATES = 2, SEQUENCE_STATES = 4, CODES_WANTED = 40 };

/* What is compiled at once, in codes of one opcode. That of a block counts as several. */
enum { BATCH_CODES = 96, BLOCK_CODE_COST = 6 };

struct fuzz_session {
    const hexwave_fuzz_options *options;
    hexwave_fuzz_summary *summary;
    uint8_t *seen;
    enum fuzz_purpose purpose;
    struct fuzz_comparator comparator;
    void *opcode_generator, *block_generator; /* each is made on first use */
    const struct fuzz_generator *generator;   /* that of the job in hand */
    void *generator_state;
    struct fuzz_draw draw;
    struct fuzz_case test;
    unsigned states_left; /* for its code */

    struct fuzz_job waiting_jobs[BATCH_CODES]; /* for the compiler */
    unsigned waiting_count, waiting_codes;

    size_t batch_size;
    unsigned files_written;
    struct fuzz_case batch[FUZZ_BATCH_CASES], wanted[FUZZ_BATCH_CASES], given[FUZZ_BATCH_CASES];
};

bool fuzz_has_enough(const hexwave_fuzz_options *options, const hexwave_fuzz_summary *summary)
{
    return summary->differences >= (options->max_differences ? options->max_differences : DEFAULT_MAX_DIFFERENCES);
}

static bool set_up(struct fuzz_session *session, struct fuzz_shape shape, hexwave_error *error)
{
    const struct fuzz_layout *layout = &session->comparator.layout;
    if (!fuzz_comparator_init(&session->comparator, shape, session->options, error) ||
        !fuzz_case_init(&session->test, layout, error))
        return false;
    fuzz_comparator_describe(&session->comparator, session->summary->compared, sizeof session->summary->compared);
    for (size_t i = 0; i < (session->purpose == FOR_HOSTS ? HOSTS_HISTORY : FUZZ_BATCH_CASES); i++)
        if (!fuzz_case_init(&session->batch[i], layout, error) || !fuzz_case_init(&session->wanted[i], layout, error) ||
            !fuzz_case_init(&session->given[i], layout, error))
            return false;
    return true;
}

struct fuzz_session *fuzz_session_create(struct fuzz_shape shape, const hexwave_fuzz_options *options,
                                         hexwave_fuzz_summary *summary, uint8_t *seen, hexwave_error *error)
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
    session->draw.omits_dpp = options->no_dpp;
    session->draw.omits_modifiers = options->no_modifiers;
    session->draw.omits_odd_modes = options->no_odd_modes;
    session->draw.is_for_compiler = options->compiles;
    if (set_up(session, shape, error))
        return session;
    fuzz_session_destroy(session);
    return NULL;
}

void fuzz_session_destroy(struct fuzz_session *session)
{
    if (!session)
        return;
    if (session->opcode_generator)
        session->comparator.layout.guest->opcodes.destroy(session->opcode_generator);
    if (session->block_generator)
        session->comparator.layout.guest->blocks.destroy(session->block_generator);
    for (size_t i = 0; i < FUZZ_BATCH_CASES; i++) {
        fuzz_case_free(&session->batch[i]);
        fuzz_case_free(&session->wanted[i]);
        fuzz_case_free(&session->given[i]);
    }
    fuzz_case_free(&session->test);
    fuzz_comparator_free(&session->comparator);
    free(session);
}

bool fuzz_is_excluded(const hexwave_fuzz_options *options, const char *opcode)
{
    for (const char *const *glob = options->exclude; glob && *glob; glob++)
        if (fnmatch(*glob, opcode, 0) == 0)
            return true;
    return false;
}

/* Beside the case's own, as in the other half of a pair or the rest of a packet. */
static bool holds_excluded_opcode(const struct fuzz_session *session)
{
    uint32_t opcodes[FUZZ_MAX_OPCODES];
    size_t count = session->options->exclude ? fuzz_case_opcodes(&session->test, opcodes) : 0;
    for (size_t i = 0; i < count; i++)
        if (fuzz_is_excluded(session->options, fuzz_describe_opcode(session->test.layout->target, opcodes[i]).name))
            return true;
    return false;
}

static bool draw_code(struct fuzz_session *session, uint32_t opcode, hexwave_error *error)
{
    const struct target *target = session->comparator.layout.target;
    for (unsigned attempt = 0; attempt < CODE_ATTEMPTS; attempt++) {
        fuzz_case_clear(&session->test);
        session->test.opcode = opcode;
        if (session->generator->draw_code(session->generator_state, &session->draw, &session->test) &&
            !holds_excluded_opcode(session))
            return true;
    }
    return fail(error, HEXWAVE_BAD_INPUT, "found no way to encode %s for %s%s",
                fuzz_describe_opcode(target, opcode).name, target->name,
                session->options->exclude ? " without an excluded opcode; exclude it too" : "");
}

static void draw_state(struct fuzz_session *session)
{
    static const uint8_t distributions[] = {VALUES_EDGES, VALUES_EDGES, VALUES_EDGES, VALUES_MIXED,
                                            VALUES_MIXED, VALUES_TAME,  VALUES_TAME,  VALUES_RANDOM};
    session->draw.distribution = DRAW_FROM(&session->draw, distributions);
    session->generator->draw_state(session->generator_state, &session->draw, &session->test);
}

static unsigned compiled_states(struct fuzz_job job)
{
    return job.opcode == FUZZ_BLOCK ? COMPILED_BLOCK_STATES : COMPILED_STATES;
}

/* Making, decoding and predecoding code cost more than running it, so each code gets several states: as many as still
 * leave the job a variety of codes. A sequence is slow to run, and gets few. */
static unsigned states_for_code(const struct fuzz_session *session, struct fuzz_job job)
{
    struct decoded decoded;
    if (session->options->compiles)
        return compiled_states(job);
    if (session->purpose != FOR_HOSTS || job.opcode == FUZZ_BLOCK || job.case_count < FEWEST_STATES * CODES_WANTED)
        return FEWEST_STATES;
    if (fuzz_case_decode(&session->test, 0, &decoded, NULL) < session->test.code_size)
        return SEQUENCE_STATES;
    return job.case_count / CODES_WANTED;
}

/* Makes the job's case number `index` in session->test. They must be drawn in order. */
static bool draw_case(struct fuzz_session *session, struct fuzz_job job, uint32_t index, hexwave_error *error)
{
    if (index == 0)
        fuzz_draw_seed(&session->draw, job.seed);
    if (index == 0 || session->states_left == 0) {
        if (!draw_code(session, job.opcode, error))
            return false;
        session->states_left = states_for_code(session, job);
    }
    session->states_left--;
    draw_state(session);
    return true;
}

static void count_case(struct fuzz_session *session, uint32_t opcode, hexwave_status status)
{
    session->seen[opcode] |= status == HEXWAVE_OK ? SEEN_RUN | SEEN_FINISHED : SEEN_RUN;
    session->summary->stopped_cases += status != HEXWAVE_OK;
    session->summary->block_cases += opcode == FUZZ_BLOCK;
    session->summary->cases++;
}

static void reset_machines(struct fuzz_comparator *comparator)
{
    for (unsigned i = 0; i < comparator->machine_count; i++)
        fuzz_machine_reset(&comparator->machines[i]);
}

/* Fills the batch with the job's case number `last` and some before it, and gives their number; 0 on failure. */
static size_t redraw_history(struct fuzz_session *session, struct fuzz_job job, uint32_t last, hexwave_error *error)
{
    size_t count = 0;
    for (uint32_t index = 0; index <= last; index++) {
        if (!draw_case(session, job, index, error))
            return 0;
        if (index + HOSTS_HISTORY > last)
            fuzz_case_copy(&session->batch[count++], &session->test);
    }
    return count;
}

/* The hosts differ after the job's case number `last`. An earlier one may have strayed into a location that it does not
 * list, so this goes through them again, comparing all state each time. */
static bool investigate(struct fuzz_session *session, struct fuzz_job job, uint32_t last, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &session->comparator;
    fuzz_comparator_collect(comparator, &session->test);
    const char *other_name = comparator->other_name;
    fuzz_case_copy(&session->wanted[0], &comparator->wanted);
    fuzz_case_copy(&session->given[0], &comparator->given);
    uint32_t index = 0;
    for (; index <= last; index++) {
        if (!draw_case(session, job, index, error))
            return false;
        if (fuzz_comparator_run(comparator, &session->test, 1, error) == VERDICT_DIFFERENT)
            break;
    }
    if (index > last) {
        comparator->other_name = other_name;
        fuzz_case_copy(&comparator->wanted, &session->wanted[0]);
        fuzz_case_copy(&comparator->given, &session->given[0]);
    }
    size_t count = redraw_history(session, job, index > last ? last : index, error);
    return count > 0 && fuzz_triage(comparator, session->batch, count, session->seen, session->summary, error);
}

static bool run_on_hosts(struct fuzz_session *session)
{
    struct fuzz_comparator *comparator = &session->comparator;
    const struct fuzz_case *test = &session->test;
    hexwave_status status = fuzz_machine_run(&comparator->machines[0], test);
    count_case(session, test->opcode, status);
    for (unsigned i = 1; i < comparator->machine_count; i++)
        if (fuzz_machine_run(&comparator->machines[i], test) != status ||
            !fuzz_machines_agree_on_listed(&comparator->machines[0], &comparator->machines[i], test))
            return false;
    const struct fuzz_machine *last = &comparator->machines[comparator->machine_count - 1];
    session->summary->digest += status == HEXWAVE_OK ? fuzz_machine_hash(last, test) : fuzz_mix(status);
    return true;
}

/* The listed locations are compared after each case, and all the others at the end. */
static bool compare_hosts(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &session->comparator;
    for (uint32_t index = 0; index < job.case_count; index++) {
        if (!draw_case(session, job, index, error))
            return false;
        if (!run_on_hosts(session))
            return investigate(session, job, index, error);
        bool is_codes_last = index + 1 == job.case_count || session->states_left == 0;
        for (unsigned i = 0; is_codes_last && i < comparator->machine_count; i++)
            fuzz_machine_reset_listed(&comparator->machines[i], &session->test);
    }
    for (unsigned i = 1; i < comparator->machine_count; i++)
        if (!fuzz_machines_agree(&comparator->machines[0], &comparator->machines[i]))
            return investigate(session, job, job.case_count - 1, error);
    reset_machines(comparator);
    return true;
}

static bool choose_generator(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error)
{
    const struct fuzz_layout *layout = &session->comparator.layout;
    void **state = job.opcode == FUZZ_BLOCK ? &session->block_generator : &session->opcode_generator;
    session->generator = job.opcode == FUZZ_BLOCK ? &layout->guest->blocks : &layout->guest->opcodes;
    if (!*state)
        *state = session->generator->create(layout, session->purpose, error);
    session->generator_state = *state;
    return *state != NULL;
}

/* Runs the job only so that the vector hosts submit its code. */
static bool rehearse(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &session->comparator;
    for (uint32_t index = 0; index < job.case_count; index++) {
        if (!draw_case(session, job, index, error))
            return false;
        for (unsigned i = 1; i < comparator->machine_count; i++) {
            fuzz_machine_run(&comparator->machines[i], &session->test);
            if (session->states_left == 0)
                fuzz_machine_reset_listed(&comparator->machines[i], &session->test);
        }
    }
    reset_machines(comparator);
    return true;
}

static void for_each_compiler(const struct fuzz_comparator *comparator, void (*call)(struct compiler *))
{
    for (unsigned i = 0; i < HOST_COUNT; i++)
        if (comparator->compilers[i])
            call(comparator->compilers[i]);
}

/* Each pass has new machines, which know nothing of what was compiled before. */
static bool compare_compiled(struct fuzz_session *session, hexwave_error *error)
{
    struct fuzz_comparator *comparator = &session->comparator;
    const struct fuzz_job *jobs = session->waiting_jobs, *end = jobs + session->waiting_count;
    session->waiting_count = session->waiting_codes = 0;
    if (fuzz_has_enough(session->options, session->summary))
        return true;
    if (!fuzz_comparator_restart(comparator, error))
        return false;
    for_each_compiler(comparator, compiler_begin_batch);
    for (const struct fuzz_job *job = jobs; job < end; job++)
        if (!choose_generator(session, *job, error) || !rehearse(session, *job, error))
            return false;
    for_each_compiler(comparator, compiler_build_batch);
    comparator->tally = (struct fuzz_tally){0};
    bool going =
        fuzz_comparator_account(comparator, session->summary, error) && fuzz_comparator_restart(comparator, error);
    for (const struct fuzz_job *job = jobs; going && job < end; job++)
        if (!(session->seen[job->opcode] & SEEN_DIFFERENT) && !fuzz_has_enough(session->options, session->summary))
            going = choose_generator(session, *job, error) && compare_hosts(session, *job, error);
    return going && fuzz_comparator_account(comparator, session->summary, error);
}

static bool check_answer(struct fuzz_session *session, size_t index, hexwave_error *error)
{
    const hexwave_fuzz_options *options = session->options;
    struct fuzz_comparator *comparator = &session->comparator;
    struct fuzz_case *test = &session->batch[index];
    uint8_t *seen = &session->seen[test->opcode];
    enum fuzz_verdict verdict =
        fuzz_comparator_verdict(comparator, test, &session->wanted[index], &session->given[index]);
    uint8_t news = verdict == VERDICT_KNOWN ? SEEN_KNOWN : verdict == VERDICT_UNIMPLEMENTED ? SEEN_UNIMPLEMENTED : 0;
    if (news & ~*seen)
        fuzz_report_verdict(comparator, verdict, test->opcode);
    *seen |= news;
    session->summary->known_differences += verdict == VERDICT_KNOWN;
    session->summary->unimplemented_cases += verdict == VERDICT_UNIMPLEMENTED;
    if (verdict != VERDICT_DIFFERENT || (*seen & SEEN_DIFFERENT) || fuzz_has_enough(options, session->summary))
        return true;
    comparator->other_name = options->against;
    fuzz_case_copy(&comparator->wanted, &session->wanted[index]);
    fuzz_case_copy(&comparator->given, &session->given[index]);
    return fuzz_triage(comparator, session->batch, index + 1, session->seen, session->summary, error);
}

static bool emit_batch(struct fuzz_session *session, size_t count, hexwave_error *error)
{
    const hexwave_fuzz_options *options = session->options;
    const struct fuzz_layout *layout = &session->comparator.layout;
    char stem[PATH_MAX];
    /* The shards of one campaign may share a folder. */
    unsigned number = session->files_written++ * (options->shard_count ? options->shard_count : 1) + options->shard;
    if (snprintf(stem, sizeof stem, "%s/%s%s-%04u", options->emit, layout->target->name,
                 layout->wave_size == 64 ? "-w64" : "", number) >= (int)sizeof stem)
        return fail(error, HEXWAVE_BAD_INPUT, "the folder's name is too long");
    return layout->guest->emit(stem, session->batch, session->wanted, count, error);
}

bool fuzz_session_flush(struct fuzz_session *session, hexwave_error *error)
{
    if (session->waiting_count > 0)
        return compare_compiled(session, error);
    struct fuzz_peer *peer = session->comparator.peer;
    size_t count = session->batch_size;
    session->batch_size = 0;
    if (count == 0)
        return true;
    if (!peer)
        return emit_batch(session, count, error);
    for (size_t i = 0; i < count; i++)
        fuzz_case_copy(&session->given[i], &session->batch[i]);
    bool going = peer->run(peer, session->batch, session->given, count, error);
    for (size_t i = 0; going && i < count; i++)
        going = check_answer(session, i, error);
    return going;
}

static bool fill_batches(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error)
{
    for (uint32_t index = 0; index < job.case_count; index++) {
        if (!draw_case(session, job, index, error))
            return false;
        struct fuzz_case *wanted = &session->wanted[session->batch_size];
        fuzz_machine_answer(&session->comparator.machines[0], &session->test, wanted);
        count_case(session, job.opcode, wanted->status);
        if (session->purpose == FOR_EMITTING && wanted->status != HEXWAVE_OK)
            continue;
        fuzz_case_copy(&session->batch[session->batch_size++], &session->test);
        if (session->batch_size == FUZZ_BATCH_CASES && !fuzz_session_flush(session, error))
            return false;
    }
    return true;
}

bool fuzz_session_run(struct fuzz_session *session, struct fuzz_job job, hexwave_error *error)
{
    if (session->seen[job.opcode] & SEEN_DIFFERENT)
        return true;
    if (!session->options->compiles)
        return choose_generator(session, job, error) &&
               (session->purpose == FOR_HOSTS ? compare_hosts : fill_batches)(session, job, error);
    const unsigned codes = howmany(job.case_count, compiled_states(job));
    session->waiting_jobs[session->waiting_count++] = job;
    session->waiting_codes += job.opcode == FUZZ_BLOCK ? codes * BLOCK_CODE_COST : codes;
    return session->waiting_codes < BATCH_CODES || compare_compiled(session, error);
}
