#include "emu/tools/fuzz/panel.h"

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
    if (options->timeout_seconds != 0 && !options->against)
        return fail(error, HEXWAVE_BAD_INPUT, "the timeout is for a peer's answers; give --against, or leave it out");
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

static bool add_machine(struct fuzz_panel *panel, enum host host, hexwave_error *error)
{
    return fuzz_machine_init(&panel->machines[panel->machine_count++], &panel->layout, host, error);
}

static bool add_hosts(struct fuzz_panel *panel, const char *name, hexwave_error *error)
{
    enum host chosen = HOST_scalar;
    if (name)
        return fuzz_host_named(name, &chosen, error) && add_machine(panel, chosen, error);
    for (enum host host = HOST_scalar + 1; host < HOST_COUNT; host++)
        if (host_available(host) && !add_machine(panel, host, error))
            return false;
    return panel->machine_count > 1 ||
           fail(error, HEXWAVE_BAD_INPUT,
                "this CPU has no vector host to compare with; give --against, or --host scalar for the digest alone");
}

static bool start(struct fuzz_panel *panel, hexwave_error *error)
{
    const hexwave_fuzz_options *options = panel->options;
    if (!add_machine(panel, HOST_scalar, error))
        return false;
    switch (fuzz_purpose_of(options)) {
    case FOR_HOSTS: return add_hosts(panel, options->host, error);
    case FOR_EMITTING: return true;
    case FOR_PEER: panel->peer = panel->layout.guest->open_peer(&panel->layout, options->timeout_seconds, error); break;
    case FOR_COMMAND: panel->peer = fuzz_open_command(options->against, options->timeout_seconds, error); break;
    }
    return panel->peer != NULL;
}

static void stop(struct fuzz_panel *panel)
{
    if (panel->peer)
        panel->peer->close(panel->peer);
    panel->peer = NULL;
    while (panel->machine_count > 0)
        fuzz_machine_free(&panel->machines[--panel->machine_count]);
}

bool fuzz_panel_restart(struct fuzz_panel *panel, hexwave_error *error)
{
    stop(panel);
    return start(panel, error);
}

bool fuzz_panel_init(struct fuzz_panel *panel, const struct target *target, unsigned setting,
                     const hexwave_fuzz_options *options, hexwave_error *error)
{
    if (fuzz_is_other_guests_peer(options, target->guest))
        return fail(error, HEXWAVE_BAD_INPUT, "%s cannot run %s", options->against, target->name);
    panel->options = options;
    return fuzz_layout_init(&panel->layout, target, setting, error) &&
           fuzz_case_init(&panel->wanted, &panel->layout, error) &&
           fuzz_case_init(&panel->given, &panel->layout, error) &&
           fuzz_case_init(&panel->spare, &panel->layout, error) && start(panel, error);
}

void fuzz_panel_free(struct fuzz_panel *panel)
{
    stop(panel);
    fuzz_case_free(&panel->spare);
    fuzz_case_free(&panel->wanted);
    fuzz_case_free(&panel->given);
    fuzz_layout_free(&panel->layout);
}

void fuzz_panel_describe(const struct fuzz_panel *panel, char *text, size_t capacity)
{
    struct text names = text_in(text, capacity);
    text_add(&names, "%s", panel->peer ? panel->options->against : "");
    for (unsigned i = 1; i < panel->machine_count; i++)
        text_add(&names, "%s%s", i > 1 ? ", " : "", host_name(panel->machines[i].host));
}

static bool is_compared(const struct fuzz_panel *panel, uint32_t cell)
{
    return !panel->peer || !panel->layout.cells[cell].is_internal;
}

bool fuzz_panel_sees_difference(const struct fuzz_panel *panel, uint32_t cell, uint32_t index)
{
    return is_compared(panel, cell) &&
           fuzz_dword(&panel->wanted, cell, index) != fuzz_dword(&panel->given, cell, index);
}

const char *fuzz_panel_limitation(const struct fuzz_panel *panel)
{
    return panel->peer && panel->peer->limitation ? panel->peer->limitation(&panel->wanted) : NULL;
}

static bool differs_in_last_bits(struct fuzz_panel *panel, const struct fuzz_case *test, const struct fuzz_case *wanted,
                                 const struct fuzz_case *given)
{
    if (wanted->status != HEXWAVE_OK || given->status != HEXWAVE_OK || !fuzz_case_is_approximate(test))
        return false;
    fuzz_case_copy(&panel->spare, given);
    panel->layout.guest->forgive_last_bits(&panel->machines[0], test, wanted, &panel->spare);
    return fuzz_answers_agree(wanted, &panel->spare, false);
}

enum fuzz_verdict fuzz_panel_weigh(struct fuzz_panel *panel, const struct fuzz_case *test,
                                   const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    if (fuzz_answers_agree(wanted, given, !panel->peer))
        return VERDICT_SAME;
    if (!panel->peer)
        return VERDICT_DIFFERENT;
    panel->excuse = panel->peer->known_fault ? panel->peer->known_fault(test, wanted, given) : NULL;
    if (!panel->excuse && differs_in_last_bits(panel, test, wanted, given))
        panel->excuse = "hexwave's result is approximate, and the other is within its bound";
    return panel->excuse ? VERDICT_KNOWN : VERDICT_DIFFERENT;
}

enum fuzz_verdict fuzz_panel_collect(struct fuzz_panel *panel, const struct fuzz_case *test)
{
    enum fuzz_verdict verdict = VERDICT_SAME;
    fuzz_machine_collect(&panel->machines[0], test, &panel->wanted);
    for (unsigned i = 1; i < panel->machine_count; i++) {
        if (verdict != VERDICT_SAME) {
            fuzz_machine_reset(&panel->machines[i]);
            continue;
        }
        panel->dissenter = host_name(panel->machines[i].host);
        fuzz_machine_collect(&panel->machines[i], test, &panel->given);
        verdict = fuzz_panel_weigh(panel, test, &panel->wanted, &panel->given);
    }
    return verdict;
}

/* Keeps the last answer. */
static bool ask_peer(struct fuzz_panel *panel, const struct fuzz_case *cases, size_t count, hexwave_error *error)
{
    struct fuzz_case *answers = calloc(count, sizeof *answers);
    bool going = answers || fail_no_memory(error);
    for (size_t i = 0; going && i < count; i++) {
        going = fuzz_case_init(&answers[i], &panel->layout, error);
        if (going)
            fuzz_case_copy(&answers[i], &cases[i]);
    }
    going = going && panel->peer->run(panel->peer, cases, answers, count, error);
    if (going)
        fuzz_case_copy(&panel->given, &answers[count - 1]);
    for (size_t i = 0; answers && i < count; i++)
        fuzz_case_free(&answers[i]);
    free(answers);
    return going;
}

enum fuzz_verdict fuzz_panel_judge(struct fuzz_panel *panel, const struct fuzz_case *cases, size_t count,
                                   hexwave_error *error)
{
    enum fuzz_verdict verdict = VERDICT_SAME;
    for (const struct fuzz_case *test = cases; test < cases + count; test++) {
        for (unsigned i = 0; i < panel->machine_count; i++)
            fuzz_machine_run(&panel->machines[i], test);
        verdict = fuzz_panel_collect(panel, test);
    }
    if (!panel->peer)
        return verdict;
    panel->dissenter = panel->options->against;
    if (!ask_peer(panel, cases, count, error))
        return VERDICT_FAILED;
    return fuzz_panel_weigh(panel, &cases[count - 1], &panel->wanted, &panel->given);
}
