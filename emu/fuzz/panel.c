#include "emu/fuzz/panel.h"

#include "emu/core/error.h"
#include "emu/fuzz/command.h"
#include "isa/text.h"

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
    return true;
}

bool fuzz_panel_init(struct fuzz_panel *panel, const struct target *target, unsigned setting,
                     const hexwave_fuzz_options *options, hexwave_error *error)
{
    if (fuzz_is_other_guests_peer(options, target->guest))
        return fail(error, HEXWAVE_BAD_INPUT, "%s cannot run %s", options->against, target->name);
    if (!fuzz_layout_init(&panel->layout, target, setting, error) ||
        !fuzz_case_init(&panel->wanted, &panel->layout, error) ||
        !fuzz_case_init(&panel->given, &panel->layout, error) || !add_machine(panel, HOST_scalar, error))
        return false;
    panel->peer_name = options->against;
    switch (fuzz_purpose_of(options)) {
    case FOR_HOSTS: return add_hosts(panel, options->host, error);
    case FOR_EMITTING: return true;
    case FOR_PEER: panel->peer = panel->layout.guest->open_peer(&panel->layout, error); break;
    case FOR_COMMAND: panel->peer = fuzz_open_command(options->against, options->timeout_seconds, error); break;
    }
    return panel->peer != NULL;
}

void fuzz_panel_free(struct fuzz_panel *panel)
{
    if (panel->peer)
        panel->peer->close(panel->peer);
    for (unsigned i = 0; i < panel->machine_count; i++)
        fuzz_machine_free(&panel->machines[i]);
    fuzz_case_free(&panel->wanted);
    fuzz_case_free(&panel->given);
    fuzz_layout_free(&panel->layout);
}

void fuzz_panel_describe(const struct fuzz_panel *panel, char *text, size_t capacity)
{
    struct text names = text_in(text, capacity);
    text_add(&names, "%s", panel->peer ? panel->peer_name : "");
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

static bool is_approximate(const struct fuzz_case *test)
{
    uint32_t opcodes[FUZZ_MAX_OPCODES];
    for (size_t i = fuzz_case_opcodes(test, opcodes); i-- > 0;) {
        hexwave_opcode description = fuzz_describe_opcode(test->layout->target, opcodes[i]);
        if (description.executed && !description.exact)
            return true;
    }
    return false;
}

const char *fuzz_panel_excuse(const struct fuzz_panel *panel, const struct fuzz_case *test)
{
    if (!panel->peer)
        return NULL;
    const char *reason = panel->peer->known_fault ? panel->peer->known_fault(test) : NULL;
    return reason || !is_approximate(test) ? reason : "hexwave's result is approximate";
}

enum fuzz_verdict fuzz_panel_weigh(const struct fuzz_panel *panel, const struct fuzz_case *test,
                                   const struct fuzz_case *wanted, const struct fuzz_case *given)
{
    if (fuzz_answers_agree(wanted, given, !panel->peer))
        return VERDICT_SAME;
    return fuzz_panel_excuse(panel, test) ? VERDICT_KNOWN : VERDICT_DIFFERENT;
}

enum fuzz_verdict fuzz_panel_judge(struct fuzz_panel *panel, const struct fuzz_case *test, hexwave_error *error)
{
    fuzz_machine_answer(&panel->machines[0], test, &panel->wanted);
    if (panel->peer) {
        panel->dissenter = panel->peer_name;
        fuzz_case_copy(&panel->given, test);
        if (!panel->peer->run(panel->peer, test, &panel->given, 1, error))
            return VERDICT_FAILED;
        return fuzz_panel_weigh(panel, test, &panel->wanted, &panel->given);
    }
    for (unsigned i = 1; i < panel->machine_count; i++) {
        panel->dissenter = host_name(panel->machines[i].host);
        fuzz_machine_answer(&panel->machines[i], test, &panel->given);
        if (fuzz_panel_weigh(panel, test, &panel->wanted, &panel->given) != VERDICT_SAME)
            return VERDICT_DIFFERENT;
    }
    return VERDICT_SAME;
}
