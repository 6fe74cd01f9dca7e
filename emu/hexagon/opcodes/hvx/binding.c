#include "emu/hexagon/opcodes/hvx/float/mode.h"
#include "emu/hexagon/opcodes/hvx/rows.h"
#include "semantics/host/built.h"

#include "emu/hexagon/opcodes/hvx/families.h" /* generated: enum hvx_family, the lists of families, and hvx_places */

#define DECLARE_HANDLERS(family, host) extern const struct hvx_handlers hvx_##family##_##host[];
#define DECLARE_HOST(host) HVX_VECTOR_FAMILIES(DECLARE_HANDLERS, host)
#define LIST_HANDLERS(family, host) [HVX_FAMILY_##family][HOST_##host] = hvx_##family##_##host,
#define LIST_HOST(host) HVX_VECTOR_FAMILIES(LIST_HANDLERS, host)

HVX_FAMILIES(DECLARE_HANDLERS, scalar)
BUILT_HOSTS(DECLARE_HOST)

static const struct hvx_handlers *const handlers_of[HVX_FAMILY_COUNT][HOST_COUNT] = {HVX_FAMILIES(LIST_HANDLERS, scalar)
                                                                                         BUILT_HOSTS(LIST_HOST)};

static struct hvx_handlers handlers_at(const struct machine *machine, struct hvx_place place)
{
    if (place.family == HVX_FAMILY_NONE)
        return (struct hvx_handlers){0};
    return handlers_of[place.family][place.flags & BINDING_VECTORISED ? machine->host : HOST_scalar][place.row];
}

struct binding hvx_binding(const struct machine *machine, enum hex_opcode opcode)
{
    struct hvx_place place = hvx_places[opcode];
    if (!has_extended_qfloat(machine))
        place.flags &= ~(BINDING_READS_HIDDEN | BINDING_WRITES_HIDDEN);
    struct hvx_handlers handlers = handlers_at(machine, place);
    return (struct binding){machine->vector_bytes == VREG_BYTES ? handlers.run : handlers.run_short, place.flags};
}

struct forwarding hvx_forwarding(const struct machine *machine, enum hex_opcode opcode)
{
    struct hvx_handlers handlers = handlers_at(machine, hvx_places[opcode]);
    bool suits_length = machine->vector_bytes == VREG_BYTES || handlers.run == handlers.run_short;
    return (struct forwarding){suits_length && host_can_run_forms(machine->host) ? handlers.forms : NULL,
                               hvx_places[opcode].holding};
}
