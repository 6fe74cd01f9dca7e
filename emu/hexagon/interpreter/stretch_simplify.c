/* Copies, constants and sums that only feed vector micro-ops are common in unrolled loops, and need not run. */
#include "emu/hexagon/interpreter/stretch.h"

#include "emu/hexagon/opcodes/lower.h"

/* A cell holds `source` plus `offset`, as long as `source` has not been written since. */
struct alias {
    bool is_known;
    cell source;
    uint16_t writes_to_source;
    uint32_t offset;
};

struct knowledge {
    struct alias aliases[SLOT_COUNT];
    uint16_t writes[SLOT_COUNT];
};

static uint16_t writes_to(const struct knowledge *known, cell place)
{
    return has_slot(place) ? known->writes[slot_of(place)] : 0;
}

static struct alias alias_of(const struct knowledge *known, cell place)
{
    if (has_slot(place)) {
        struct alias alias = known->aliases[slot_of(place)];
        if (alias.is_known && alias.writes_to_source == writes_to(known, alias.source))
            return alias;
    }
    return (struct alias){true, place, writes_to(known, place), 0};
}

static void fold_address(struct thread *t, const struct knowledge *known, struct uop *u)
{
    struct alias base = alias_of(known, u->in[IN_BASE]);
    if (u->out[OUT_BASE] != NO_CELL || base.offset == 0 || !constants_have_room(t))
        return;
    u->in[IN_BASE] = base.source;
    u->in[IN_INDEX] = constant_cell(t, *word_at(t, u->in[IN_INDEX]) + base.offset);
}

static void read_through_aliases(struct thread *t, const struct knowledge *known, struct entry *entry)
{
    if (entry->traits.freedom == MAY_FAULT)
        fold_address(t, known, &entry->uop);
    for (int i = 0; i < UOP_INPUTS; i++) {
        struct alias alias = alias_of(known, entry->uop.in[i]);
        if (alias.offset == 0)
            entry->uop.in[i] = alias.source;
    }
}

static struct alias alias_of_output(struct thread *t, const struct knowledge *known, const struct entry *entry,
                                    int output)
{
    const struct uop *u = &entry->uop;
    if (entry->traits.copied_vectors)
        return alias_of(known, u->in[entry->traits.copied_vectors - 1 - output]);
    if (entry->kind == FREQUENT_copy || entry->kind == FREQUENT_combine)
        return alias_of(known, u->in[entry->kind == FREQUENT_combine && output == 0]);
    if (entry->kind != FREQUENT_add || !is_constant_cell(u->in[1]))
        return (struct alias){0};
    struct alias sum = alias_of(known, u->in[0]);
    sum.offset += *word_at(t, u->in[1]);
    return sum;
}

/* Handlers may change control registers without naming them, so nothing is assumed of those. */
static bool is_tracked(cell place) { return place < CELL_OF(c) || place >= CELL_OF(scalar_temporaries); }

static void learn_outputs(struct thread *t, struct knowledge *known, const struct entry *entry)
{
    const cell *out = entry->uop.out;
    struct alias aliases[UOP_OUTPUTS];
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (has_slot(out[i]))
            aliases[i] = alias_of_output(t, known, entry, i);
    for (int i = 0; i < UOP_OUTPUTS; i++)
        if (has_slot(out[i])) {
            aliases[i].is_known &= is_tracked(out[i]) && is_tracked(aliases[i].source);
            known->aliases[slot_of(out[i])] = aliases[i];
            known->writes[slot_of(out[i])]++;
        }
}

static bool can_be_dropped(const struct entry *entry, struct slots overwritten)
{
    struct slots wanted = slots_among(entry->uop.out, UOP_OUTPUTS);
    slots_remove(&wanted, overwritten);
    bool only_writes = entry->traits.freedom == MOVABLE || entry->kind == FREQUENT_copy ||
                       entry->kind == FREQUENT_add || entry->kind == FREQUENT_combine;
    return only_writes && is_tracked(entry->uop.out[0]) && !slots_meet(wanted, wanted);
}

void stretch_simplify(struct thread *t, struct stretch *stretch)
{
    struct knowledge known = {0};
    for (struct entry *entry = stretch->entries; entry < stretch->entries + stretch->count; entry++) {
        if (entry->traits.forwarding.forms)
            read_through_aliases(t, &known, entry);
        learn_outputs(t, &known, entry);
    }

    struct slots overwritten = {0};
    for (unsigned i = stretch->count; i-- > 0;) {
        struct entry *entry = &stretch->entries[i];
        entry->is_dead = can_be_dropped(entry, overwritten);
        if (!entry->is_dead) {
            slots_add(&overwritten, slots_among(entry->uop.out, UOP_OUTPUTS));
            slots_remove(&overwritten, slots_among(entry->uop.in, UOP_INPUTS));
        }
    }
}
