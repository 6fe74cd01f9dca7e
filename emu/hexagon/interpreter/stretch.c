#include "emu/hexagon/interpreter/stretch.h"

static struct origin *origin_of(const struct emitter *e, unsigned index)
{
    return &e->t->code->origins[&e->uops[index] - e->t->code->uops];
}

static struct entry take_entry(const struct emitter *e, unsigned index)
{
    return (struct entry){e->uops[index], *origin_of(e, index), e->traits[index], e->moves->relays[e->kinds[index]],
                          e->kinds[index]};
}

static void put_entry(struct emitter *e, const struct entry *entry)
{
    e->uops[e->count] = entry->uop;
    *origin_of(e, e->count) = entry->origin;
    e->kinds[e->count++] = entry->kind;
}

static void put_stretch(struct emitter *e, struct stretch *stretch)
{
    struct entry *order[MAX_STRETCH];
    stretch_simplify(e->t, stretch);
    unsigned count = stretch_forward(stretch, order);
    for (unsigned i = 0; i < count; i++)
        put_entry(e, order[i]);
    stretch->count = 0;
}

/* The trace only shrinks, so it is rewritten in place. What a skip passes over is fixed, and so keeps its length. */
void hexagon_improve_stretches(struct emitter *e)
{
    struct stretch *stretch = &e->t->code->builder->stretch;
    stretch->count = 0;
    unsigned count = e->count;
    e->count = 0;
    for (unsigned i = 0; i < count; i++) {
        struct entry entry = take_entry(e, i);
        bool is_fixed = entry.traits.freedom == FIXED;
        if (stretch->count == MAX_STRETCH || (is_fixed && stretch->count > 0))
            put_stretch(e, stretch);
        if (is_fixed)
            put_entry(e, &entry);
        else
            stretch->entries[stretch->count++] = entry;
    }
    put_stretch(e, stretch);
}
