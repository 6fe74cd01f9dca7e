#include "emu/ir/liveness.h"

enum { MAX_INSTRUCTIONS = 768, MAX_PATHS = 32, WORDS = IR_REGISTERS / 64 };

struct path {
    struct ir_place place;
    struct ir_registers pending; /* neither read nor overwritten on the way */
    bool mask_has_changed;
};

struct search {
    struct ir_dead_registers *dead;
    struct path paths[MAX_PATHS];
    unsigned path_count, instructions;
};

static void assume_read(struct ir_dead_registers *dead, const struct path *path)
{
    for (unsigned i = 0; i < WORDS; i++) {
        dead->wholly.words[i] &= ~path->pending.words[i];
        dead->under_mask.words[i] &= ~path->pending.words[i];
    }
}

static bool is_settled(const struct ir_dead_registers *dead, const struct path *path)
{
    uint64_t open = 0;
    for (unsigned i = 0; i < WORDS; i++)
        open |= path->pending.words[i] & (dead->wholly.words[i] | dead->under_mask.words[i]);
    return !open;
}

/* A known path speaks for the new one, unless it takes more writes for overwriting. */
static void add_path(struct search *search, struct path path, struct ir_place place)
{
    path.place = place;
    for (const struct path *known = search->paths; known < search->paths + search->path_count; known++)
        if (known->place.pc == place.pc && known->place.mode == place.mode &&
            (known->mask_has_changed || !path.mask_has_changed))
            for (unsigned i = 0; i < WORDS; i++)
                path.pending.words[i] &= ~known->pending.words[i];
    if (search->path_count == MAX_PATHS)
        assume_read(search->dead, &path);
    else if (!is_settled(search->dead, &path))
        search->paths[search->path_count++] = path;
}

static void note_read(struct ir_dead_registers *dead, const struct path *path, struct ir_value value)
{
    for (struct ir_value one = {value.index, 1, value.file}; one.index < value.index + value.count; one.index++)
        if (ir_registers_count(&path->pending, one)) {
            ir_registers_remove(&dead->wholly, one);
            ir_registers_remove(&dead->under_mask, one);
        }
}

static void note_writes(const struct ir_dead_registers *dead, struct path *path, const struct ir_op *op)
{
    const bool covers_mask = !path->mask_has_changed && ir_same(op->mask, dead->mask) && !op->negated;
    if (op->effects & IR_MERGES || (ir_is_masked(op) && !covers_mask))
        return;
    for (const struct ir_value *out = op->out; out < op->out + IR_OUTPUTS; out++)
        for (struct ir_value one = {out->index, 1, out->file}; one.index < out->index + out->count; one.index++)
            if (!ir_is_masked(op) || !ir_registers_count(&dead->wholly, one))
                ir_registers_remove(&path->pending, one);
}

static void pass_over(struct ir_dead_registers *dead, struct path *path, const struct ir_summary *summary)
{
    const struct ir_op *end = summary->ops + summary->count;
    for (const struct ir_op *op = summary->ops; op < end; op++) {
        if (op->effects & IR_READS_ANY)
            assume_read(dead, path);
        for (unsigned i = 0; i < IR_INPUTS; i++)
            note_read(dead, path, op->in[i]);
        note_read(dead, path, op->mask);
    }
    for (const struct ir_op *op = summary->ops; op < end; op++)
        note_writes(dead, path, op);
    for (const struct ir_op *op = summary->ops; op < end; op++)
        path->mask_has_changed |= op->effects & IR_WRITES_ANY || ir_writes(op, dead->mask);
}

static void follow(struct search *search, struct path path, ir_summariser *summarise, const void *context)
{
    struct ir_summary summary;
    while (!is_settled(search->dead, &path)) {
        if (++search->instructions > MAX_INSTRUCTIONS || !summarise(context, path.place, &summary)) {
            assume_read(search->dead, &path);
            return;
        }
        pass_over(search->dead, &path, &summary);
        if (summary.jumps)
            add_path(search, path, summary.target);
        if (!summary.falls_through)
            return;
        path.place = summary.next;
    }
}

void ir_prove_dead(struct ir_dead_registers *dead, struct ir_place start, ir_summariser *summarise, const void *context)
{
    struct search search;
    search.dead = dead;
    search.path_count = search.instructions = 0;
    struct path first = {0};
    for (unsigned i = 0; i < WORDS; i++)
        first.pending.words[i] = dead->wholly.words[i] | dead->under_mask.words[i];
    add_path(&search, first, start);
    for (unsigned i = 0; i < search.path_count; i++)
        follow(&search, search.paths[i], summarise, context);
}
