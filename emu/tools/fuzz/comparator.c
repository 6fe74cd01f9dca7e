#include "emu/tools/fuzz/comparator.h"

#include "emu/compiler/control.h"
#include "emu/support/error.h"
#include "emu/tools/fuzz/command.h"
#include "isa/text.h"

#include <stdlib.h>
#include <string.h>

static bool is_peer_of(const hexwave_fuzz_options *options, enum guest guest)
{
    const struct fuzz_guest *facts = fuzz_guest_of(guest);
    return options->against && facts && facts->peer_name && strcmp(options->against, facts->peer_name) == 0;
}

bool fuzz_is_other_guests_peer(const hexwave_fuzz_options *options, enum guest guest)
{
    return is_peer_of(options, guest == GUEST_AMDGPU ? GUEST_HEXAGON : GUEST_AMDGPU);
}

bool fuzz_check_sides(const hexwave_fuzz_options *options, hexwave_error *error)
{
    if (!!options->host + !!options->against + !!options->emit > 1)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "give only one of a host, a peer to compare with, and a folder to emit to");
    if (options->compiles && (options->against || options->emit))
        return fail(error, HEXWAVE_BAD_INPUT,
                    "only the vector hosts compile; leave out --compile, or --against and --emit");
    if (options->timeout_seconds != 0 && !options->against)
        return fail(error, HEXWAVE_BAD_INPUT, "the timeout is for a peer's answers; give --against, or leave it out");
    if (options->no_nan_payloads && !options->against)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "only a peer may give other NaNs; give --against, or leave out --no-nan-payloads");
    return true;
}

enum fuzz_purpose fuzz_purpose_of(const hexwave_fuzz_options *options)
{
    if (options->emit)
        return FOR_EMITTING;
    if (!options->against)
        return FOR_HOSTS;
    return is_peer_of(options, GUEST_AMDGPU) || is_peer_of(options, GUEST_HEXAGON) ? FOR_PEER : FOR_COMMAND;
}

static bool add_machine(struct fuzz_comparator *comparator, enum host host, hexwave_error *error)
{
    const struct fuzz_guest *guest = comparator->layout.guest;
    struct compiler **compiler = &comparator->compilers[comparator->machine_count];
    struct fuzz_machine *machine = &comparator->machines[comparator->machine_count++];
    if (!fuzz_machine_init(machine, &comparator->layout, host, error))
        return false;
    if (!comparator->options->compiles || host == HOST_scalar || !guest->use_compiler)
        return true;
    *compiler = *compiler ?: compiler_create(host);
    if (!*compiler)
        return fail_no_memory(error);
    compiler_enable(*compiler, COMPILE_FORCED);
    guest->use_compiler(machine->inner, *compiler, &comparator->tally);
    return true;
}

static bool add_hosts(struct fuzz_comparator *comparator, const char *name, hexwave_error *error)
{
    enum host chosen = HOST_scalar;
    if (name)
        return fuzz_host_named(name, &chosen, error) && add_machine(comparator, chosen, error);
    for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++)
        if (host_available(host) && !add_machine(comparator, host, error))
            return false;
    return comparator->machine_count > 1 ||
           fail(error, HEXWAVE_BAD_INPUT,
                "this CPU has no vector host to compare with; give --against, or --host scalar for the digest alone");
}

static bool start(struct fuzz_comparator *comparator, hexwave_error *error)
{
    const hexwave_fuzz_options *options = comparator->options;
    if (!add_machine(comparator, HOST_scalar, error))
        return false;
    switch (fuzz_purpose_of(options)) {
    case FOR_HOSTS: return add_hosts(comparator, options->host, error);
    case FOR_EMITTING: return true;
    case FOR_PEER:
        comparator->peer = comparator->layout.guest->open_peer(&comparator->layout, options->timeout_seconds, error);
        break;
    case FOR_COMMAND: comparator->peer = fuzz_open_command(options->against, options->timeout_seconds, error); break;
    }
    return comparator->peer != NULL;
}

static void stop(struct fuzz_comparator *comparator)
{
    if (comparator->peer)
        comparator->peer->close(comparator->peer);
    comparator->peer = NULL;
    while (comparator->machine_count > 0)
        fuzz_machine_free(&comparator->machines[--comparator->machine_count]);
}

bool fuzz_comparator_restart(struct fuzz_comparator *comparator, hexwave_error *error)
{
    stop(comparator);
    return start(comparator, error);
}

bool fuzz_comparator_init(struct fuzz_comparator *comparator, struct fuzz_shape shape,
                          const hexwave_fuzz_options *options, hexwave_error *error)
{
    if (fuzz_is_other_guests_peer(options, shape.target->guest))
        return fail(error, HEXWAVE_BAD_INPUT, "%s cannot run %s", options->against, shape.target->name);
    comparator->options = options;
    return fuzz_layout_init(&comparator->layout, shape, error) &&
           fuzz_case_init(&comparator->wanted, &comparator->layout, error) &&
           fuzz_case_init(&comparator->given, &comparator->layout, error) &&
           fuzz_case_init(&comparator->spare, &comparator->layout, error) && start(comparator, error);
}

void fuzz_comparator_free(struct fuzz_comparator *comparator)
{
    stop(comparator);
    for (unsigned i = 0; i < HOST_COUNT; i++)
        compiler_destroy(comparator->compilers[i]);
    fuzz_case_free(&comparator->spare);
    fuzz_case_free(&comparator->wanted);
    fuzz_case_free(&comparator->given);
    fuzz_layout_free(&comparator->layout);
}

bool fuzz_comparator_account(struct fuzz_comparator *comparator, hexwave_fuzz_summary *summary, hexwave_error *error)
{
    for (unsigned i = 0; i < comparator->machine_count; i++) {
        const char *problem = comparator->compilers[i] ? compiler_problem(comparator->compilers[i]) : NULL;
        if (problem)
            return fail(error, HEXWAVE_BAD_INPUT,
                        "code for %s does not compile for %s: %s\n  HEXWAVE_COMPILE_DUMP names a folder to keep it in",
                        comparator->layout.target->name, host_name(comparator->machines[i].host), problem);
    }
    summary->instructions += comparator->tally.instructions;
    summary->compiled_instructions += comparator->tally.compiled_instructions;
    comparator->tally = (struct fuzz_tally){0};
    return true;
}

void fuzz_comparator_describe(const struct fuzz_comparator *comparator, char *text, size_t capacity)
{
    struct text names = text_in(text, capacity);
    text_add(&names, "%s", comparator->peer ? comparator->options->against : "");
    for (unsigned i = 1; i < comparator->machine_count; i++)
        text_add(&names, "%s%s", i > 1 ? ", " : "", host_name(comparator->machines[i].host));
}

static bool is_compared(const struct fuzz_comparator *comparator, uint32_t location)
{
    const struct fuzz_location *facts = &comparator->layout.locations[location];
    return fuzz_location_is_defined(facts, comparator->wanted.status) && (!comparator->peer || !facts->is_internal);
}

bool fuzz_comparator_sees_difference(const struct fuzz_comparator *comparator, uint32_t location, uint32_t index)
{
    return is_compared(comparator, location) &&
           fuzz_dword(&comparator->wanted, location, index) != fuzz_dword(&comparator->given, location, index);
}

const char *fuzz_comparator_limitation(const struct fuzz_comparator *comparator)
{
    return comparator->peer && comparator->peer->limitation ? comparator->peer->limitation(&comparator->wanted) : NULL;
}

/* Why two answers that ran well may differ in their floats as they do, or NULL. */
static const char *explain_floats(struct fuzz_comparator *comparator, const struct fuzz_case *test,
                                  const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    const struct fuzz_guest *guest = comparator->layout.guest;
    struct fuzz_case *forgiven = &comparator->spare;
    fuzz_case_copy(forgiven, given);
    if (comparator->options->no_nan_payloads && guest->forgive_nan_payloads) {
        guest->forgive_nan_payloads(test, wanted, forgiven);
        if (fuzz_answers_agree(wanted, forgiven, false))
            return "the results are NaNs with other payloads or signs";
    }
    if (!fuzz_case_is_approximate(test))
        return NULL;
    guest->forgive_last_bits(&comparator->machines[0], test, wanted, forgiven);
    return fuzz_answers_agree(wanted, forgiven, false)
               ? "hexwave's result is approximate, and the other is within its bound"
               : NULL;
}

enum fuzz_verdict fuzz_comparator_verdict(struct fuzz_comparator *comparator, const struct fuzz_case *test,
                                          const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    if (given->is_unimplemented)
        return VERDICT_UNIMPLEMENTED;
    if (fuzz_answers_agree(wanted, given, !comparator->peer))
        return VERDICT_SAME;
    if (!comparator->peer)
        return VERDICT_DIFFERENT;
    comparator->known_reason =
        comparator->peer->known_fault ? comparator->peer->known_fault(test, wanted, given) : NULL;
    if (!comparator->known_reason && wanted->status == HEXWAVE_OK && given->status == HEXWAVE_OK)
        comparator->known_reason = explain_floats(comparator, test, wanted, given);
    return comparator->known_reason ? VERDICT_KNOWN : VERDICT_DIFFERENT;
}

enum fuzz_verdict fuzz_comparator_collect(struct fuzz_comparator *comparator, const struct fuzz_case *test)
{
    enum fuzz_verdict verdict = VERDICT_SAME;
    fuzz_machine_collect(&comparator->machines[0], test, &comparator->wanted);
    for (unsigned i = 1; i < comparator->machine_count; i++) {
        if (verdict != VERDICT_SAME) {
            fuzz_machine_reset(&comparator->machines[i]);
            continue;
        }
        comparator->other_name = host_name(comparator->machines[i].host);
        fuzz_machine_collect(&comparator->machines[i], test, &comparator->given);
        verdict = fuzz_comparator_verdict(comparator, test, &comparator->wanted, &comparator->given);
    }
    return verdict;
}

/* Keeps the last answer. */
static bool ask_peer(struct fuzz_comparator *comparator, const struct fuzz_case *cases, size_t count,
                     hexwave_error *error)
{
    struct fuzz_case *answers = calloc(count, sizeof *answers);
    bool going = answers || fail_no_memory(error);
    for (size_t i = 0; going && i < count; i++) {
        going = fuzz_case_init(&answers[i], &comparator->layout, error);
        if (going)
            fuzz_case_copy(&answers[i], &cases[i]);
    }
    going = going && comparator->peer->run(comparator->peer, cases, answers, count, error);
    if (going)
        fuzz_case_copy(&comparator->given, &answers[count - 1]);
    for (size_t i = 0; answers && i < count; i++)
        fuzz_case_free(&answers[i]);
    free(answers);
    return going;
}

enum fuzz_verdict fuzz_comparator_run(struct fuzz_comparator *comparator, const struct fuzz_case *cases, size_t count,
                                      hexwave_error *error)
{
    enum fuzz_verdict verdict = VERDICT_SAME;
    for (const struct fuzz_case *test = cases; test < cases + count; test++) {
        for (unsigned i = 0; i < comparator->machine_count; i++)
            fuzz_machine_run(&comparator->machines[i], test);
        verdict = fuzz_comparator_collect(comparator, test);
    }
    if (!comparator->peer)
        return verdict;
    comparator->other_name = comparator->options->against;
    if (!ask_peer(comparator, cases, count, error))
        return VERDICT_FAILED;
    return fuzz_comparator_verdict(comparator, &cases[count - 1], &comparator->wanted, &comparator->given);
}
