#include "emu/runtime/check/findings.h"

#include "emu/runtime/module.h"
#include "emu/support/error.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_FINDINGS = 1 << 12, TABLE_SIZE = 2 * MAX_FINDINGS, ROOM_FOR_COUNT = 64, ROOM_FOR_KINDS = 1024 };

struct finding_place {
    uint64_t pc, other_pc;
    enum finding_kind kind;
    bool is_taken;
};

/* Its entry, or the free one that it would take. */
static struct finding_place *find_place(const struct findings *findings, enum finding_kind kind, uint64_t pc)
{
    size_t at = pc / sizeof(uint32_t) % TABLE_SIZE;
    while (findings->places[at].is_taken && (findings->places[at].pc != pc || findings->places[at].kind != kind))
        at = (at + 1) % TABLE_SIZE;
    return &findings->places[at];
}

static bool take_place(struct findings *findings, enum finding_kind kind, uint64_t pc, uint64_t other_pc)
{
    if (!findings->places)
        findings->places = calloc(TABLE_SIZE, sizeof *findings->places);
    findings->is_out_of_memory |= !findings->places;
    if (!findings->places || findings->count == MAX_FINDINGS)
        return false;
    struct finding_place *place = find_place(findings, kind, pc), *other = find_place(findings, kind, other_pc);
    if (place->is_taken || (other->is_taken && other->other_pc == pc))
        return false;
    *place = (struct finding_place){pc, other_pc, kind, true};
    return true;
}

hexwave_error *finding_begin(struct findings *findings, enum finding_kind kind, uint64_t pc, uint64_t other_pc,
                             const char *format, ...)
{
    if (!take_place(findings, kind, pc, other_pc))
        return NULL;
    findings->draft_kind = kind;
    findings->draft.message[0] = '\0';
    va_list arguments;
    va_start(arguments, format);
    error_add_list(&findings->draft, format, arguments);
    va_end(arguments);
    module_add_place(findings->module, pc, &findings->draft);
    return &findings->draft;
}

void finding_add_other(struct findings *findings, uint64_t pc, const char *format, ...)
{
    error_add(&findings->draft, "\n  ");
    va_list arguments;
    va_start(arguments, format);
    error_add_list(&findings->draft, format, arguments);
    va_end(arguments);
    error_add(&findings->draft, ":");
    module_add_place(findings->module, pc, &findings->draft);
}

void finding_add_origin(struct findings *findings, uint64_t pc, uint64_t origin, const char *source)
{
    if (origin == pc)
        error_add(&findings->draft, "\n  it is read from %s, where nothing has defined it", source);
    else
        finding_add_other(findings, origin, "it was read from %s, where nothing had defined it", source);
}

/* The first is always shown, and after it as many as fit whole. The last room is for kinds that have not been shown,
 * so that many harmless findings of one kind do not hide the race that changed the result. */
void finding_end(struct findings *findings)
{
    size_t length = strlen(findings->report.message) + strlen(findings->draft.message) + ROOM_FOR_COUNT;
    bool is_first = findings->count == 0;
    bool is_new_kind = !(findings->shown_kinds >> findings->draft_kind & 1);
    size_t room = sizeof findings->report.message - (is_new_kind ? 0 : ROOM_FOR_KINDS);
    if (is_first || ((is_new_kind || findings->shown == findings->count) && length < room)) {
        error_add(&findings->report, "%s%s", is_first ? "" : "\n", findings->draft.message);
        findings->shown++;
        findings->shown_kinds |= 1U << findings->draft_kind;
    }
    findings->count++;
}

bool findings_conclude(struct findings *findings, bool finished, hexwave_error *error)
{
    free(findings->places);
    if (findings->count == 0)
        return finished && (!findings->is_out_of_memory || fail_no_memory(error));
    size_t more = findings->count - findings->shown;
    if (more)
        error_add(&findings->report, "\nand %s%zu more finding%s", findings->count == MAX_FINDINGS ? "at least " : "",
                  more, plural(more));
    if (finished)
        return fail(error, HEXWAVE_FINDING, "%s", findings->report.message);
    error_add(error, "\nfound before that: %s", findings->report.message);
    return false;
}
