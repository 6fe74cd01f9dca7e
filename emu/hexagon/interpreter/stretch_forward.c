/* Compilers order instructions to hide the guest's latencies, which puts a result far from its use. This undoes that.
 */
#include "emu/hexagon/interpreter/stretch.h"

/* How many waiting entries are considered at each turn. */
enum { LOOKAHEAD = 24 };

struct effects {
    struct slots reads, writes;
    bool may_fault, is_ordered;
};

struct waiting {
    struct entry *entry;
    struct effects effects;
};

/* The cell whose value each source holds, or NO_CELL. */
struct held {
    cell cells[SOURCE_COUNT];
};

static const struct held nothing_held = {{NO_CELL, NO_CELL, NO_CELL, NO_CELL}};

static struct effects effects_of(const struct entry *entry)
{
    return (struct effects){slots_among(entry->uop.in, UOP_INPUTS), slots_among(entry->uop.out, UOP_OUTPUTS),
                            entry->traits.freedom == MAY_FAULT, entry->traits.freedom == ORDERED};
}

static void add_effects(struct effects *to, const struct effects *more)
{
    slots_add(&to->reads, more->reads);
    slots_add(&to->writes, more->writes);
    to->may_fault |= more->may_fault;
    to->is_ordered |= more->is_ordered;
}

static bool must_keep_order(const struct effects *a, const struct effects *b)
{
    return (a->may_fault && b->may_fault) || (a->is_ordered && b->is_ordered) || slots_meet(a->writes, b->reads) ||
           slots_meet(a->reads, b->writes) || slots_meet(a->writes, b->writes);
}

/* How many inputs the form takes from what is held, or -1 if it wants one that is not. */
static int inputs_forwarded(const struct form *form, const struct uop *u, const struct held *held)
{
    int count = 0;
    for (int i = 0; form->sources >> i * SOURCE_BITS; i++) {
        enum source source = source_of(form->sources, i);
        if (source != FROM_CELL && u->in[i] != held->cells[source])
            return -1;
        count += source != FROM_CELL;
    }
    return count;
}

/* NULL if the entry has no forms. */
static const struct form *best_form(const struct entry *entry, const struct held *held)
{
    const struct form *best = entry->traits.forwarding.forms;
    int most = 0;
    for (const struct form *form = best; form && form->run; form++) {
        int count = inputs_forwarded(form, &entry->uop, held);
        if (count > most) {
            most = count;
            best = form;
        }
    }
    return best;
}

static bool can_use(const struct waiting *waiting, const struct held *held)
{
    bool reads_any = false;
    for (int source = FROM_LATEST; source < SOURCE_COUNT; source++)
        reads_any |= slots_hold(&waiting->effects.reads, held->cells[source]);
    return reads_any && best_form(waiting->entry, held) != waiting->entry->traits.forwarding.forms;
}

static struct held held_after(const struct entry *entry, struct held held)
{
    if (!entry->traits.forwarding.forms)
        return entry->relay ? held : nothing_held;
    const cell *out = entry->uop.out;
    for (int source = 0; source < SOURCE_COUNT; source++)
        for (int i = 0; i < UOP_OUTPUTS; i++)
            if (held.cells[source] == out[i])
                held.cells[source] = NO_CELL;

    enum holding holding = entry->traits.forwarding.holding;
    if (holding == HOLDS_LATEST || holding == HOLDS_LATEST_AND_ACCUMULATOR)
        held.cells[FROM_LATEST] = out[0];
    if (holding == HOLDS_LATEST_AND_ACCUMULATOR || holding == HOLDS_PAIR) {
        held.cells[FROM_ACCUMULATOR] = out[0];
        held.cells[FROM_ACCUMULATOR_HIGH] = out[1];
    }
    return held;
}

static bool keeps_accumulator(const struct entry *entry)
{
    return entry->relay || (entry->traits.forwarding.forms && entry->traits.forwarding.holding <= HOLDS_LATEST);
}

/* An entry that can run now and use the latest result, or -1. */
static int user_of_latest(const struct waiting *waiting, int count, const struct held *held)
{
    struct held latest = nothing_held;
    latest.cells[FROM_LATEST] = held->cells[FROM_LATEST];
    struct effects passed = {0};
    for (int i = 0; i < count && latest.cells[FROM_LATEST] != NO_CELL; i++) {
        if (can_use(&waiting[i], &latest) && !must_keep_order(&passed, &waiting[i].effects))
            return i;
        add_effects(&passed, &waiting[i].effects);
    }
    return -1;
}

/* The first of the entries that must run before the accumulator can be used, or -1 if any of them would lose it. */
static int step_towards_accumulator(const struct waiting *waiting, int count, struct held held)
{
    held.cells[FROM_LATEST] = NO_CELL;
    int user = 0;
    while (user < count && !can_use(&waiting[user], &held))
        user++;
    if (user == count)
        return -1;
    int first = user;
    struct effects needed = waiting[user].effects;
    for (int i = user - 1; i >= 0; i--)
        if (must_keep_order(&waiting[i].effects, &needed)) {
            if (!keeps_accumulator(waiting[i].entry))
                return -1;
            add_effects(&needed, &waiting[i].effects);
            first = i;
        }
    return first;
}

static int choose_next(const struct waiting *waiting, int count, const struct held *held)
{
    int next = user_of_latest(waiting, count, held);
    if (next < 0 && held->cells[FROM_ACCUMULATOR] != NO_CELL)
        next = step_towards_accumulator(waiting, count, *held);
    return next < 0 ? 0 : next;
}

static void take_form(struct entry *entry, const struct form *form)
{
    struct uop *u = &entry->uop;
    u->run = form->run;
    entry->sources = form->sources;
    if (entry->traits.freedom == MAY_FAULT)
        return;
    cell packed[UOP_OUTPUTS + UOP_INPUTS] = {0}, *next = packed;
    for (int i = 0; i < UOP_OUTPUTS && u->out[i] != NO_CELL; i++)
        *next++ = u->out[i];
    for (int i = 0; i < UOP_INPUTS; i++)
        if (source_of(form->sources, i) == FROM_CELL)
            *next++ = u->in[i];
    memcpy(u->out, packed, sizeof u->out);
    memcpy(u->in, packed + UOP_OUTPUTS, sizeof u->in);
}

/* A relay cannot be fused with its neighbour, so it is used only on the way to a form that needs it. */
static void take_relays(struct entry **order, int count)
{
    bool needs_latest = false, needs_accumulator = false;
    for (int i = count - 1; i >= 0; i--) {
        struct entry *entry = order[i];
        if (entry->relay && (needs_latest || needs_accumulator)) {
            entry->uop.run = entry->relay;
            entry->kind = FREQUENT_none;
        }
        enum holding holding = entry->traits.forwarding.holding;
        needs_latest &= holding == HOLDS_NOTHING || holding == HOLDS_PAIR;
        needs_accumulator &= holding <= HOLDS_LATEST;
        for (int input = 0; input < UOP_INPUTS; input++) {
            needs_latest |= source_of(entry->sources, input) == FROM_LATEST;
            needs_accumulator |= source_of(entry->sources, input) >= FROM_ACCUMULATOR;
        }
    }
}

unsigned stretch_forward(struct stretch *stretch, struct entry **order)
{
    struct waiting waiting[MAX_STRETCH];
    int count = 0;
    for (struct entry *entry = stretch->entries; entry < stretch->entries + stretch->count; entry++)
        if (!entry->is_dead)
            waiting[count++] = (struct waiting){entry, effects_of(entry)};

    struct held held = nothing_held;
    for (int done = 0; done < count; done++) {
        struct waiting *rest = &waiting[done];
        int next = choose_next(rest, count - done < LOOKAHEAD ? count - done : LOOKAHEAD, &held);
        struct entry *entry = rest[next].entry;
        memmove(rest + 1, rest, next * sizeof *rest);
        const struct form *form = best_form(entry, &held);
        held = held_after(entry, held);
        if (form)
            take_form(entry, form);
        order[done] = entry;
    }
    take_relays(order, count);
    return (unsigned)count;
}
