/* Compilers order instructions to hide the guest's latencies, which puts a result far from its use. This undoes that.
 * Accesses keep their order, so the same one faults after the same stores. */
#include "emu/hexagon/interpreter/register_caching.h"
#include "emu/hexagon/interpreter/rewrites.h"
#include "emu/ir/passes.h"

/* How many waiting operations are considered at each turn. */
enum { LOOKAHEAD = 24 };

struct candidate {
    const struct ir_op *op;
    struct variants variants;
    uint64_t vectors_read; /* a bit for each, if it has variants */
};

static struct candidate candidate_of(const struct machine *machine, const struct ir_op *op)
{
    struct variants variants = hexagon_variants_of(machine, op);
    return (struct candidate){op, variants, variants.list ? vectors_among(op->in, UOP_INPUTS) : 0};
}

/* The first candidate from `start` on that could take an input from the cache, or `count`. */
static int next_user(const struct candidate *waiting, int start, int count, const struct cached_registers *cached)
{
    uint64_t vectors = cached_vectors(cached);
    for (int i = start; i < count; i++)
        if (waiting[i].vectors_read & vectors &&
            best_variant(waiting[i].variants, waiting[i].op, cached, CONTINUES)->sources)
            return i;
    return count;
}

static bool is_ready(const struct candidate *waiting, int index)
{
    for (int i = index - 1; i >= 0; i--)
        if (ir_depends(waiting[index].op, waiting[i].op))
            return false;
    return true;
}

/* One that can run now and use the latest result, or -1. */
static int user_of_latest(const struct candidate *waiting, int count, const struct cached_registers *cached)
{
    struct cached_registers latest = {.values[FROM_LATEST] = cached->values[FROM_LATEST]};
    int user = next_user(waiting, 0, count, &latest);
    while (user < count && !is_ready(waiting, user))
        user = next_user(waiting, user + 1, count, &latest);
    return user < count ? user : -1;
}

static bool any_depends(const struct candidate *waiting, uint32_t later, int earlier)
{
    for (; later; later &= later - 1)
        if (ir_depends(waiting[__builtin_ctz(later)].op, waiting[earlier].op))
            return true;
    return false;
}

/* The first of those that must run before the accumulator can be used, or -1 if any of them would lose it. */
static int towards_accumulator(const struct candidate *waiting, int count, struct cached_registers cached)
{
    cached.values[FROM_LATEST] = (struct ir_value){0};
    int user = next_user(waiting, 0, count, &cached);
    if (user == count)
        return -1;
    uint32_t needed = 1U << user;
    for (int i = user - 1; i >= 0; i--)
        if (any_depends(waiting, needed, i)) {
            if (!waiting[i].variants.list || waiting[i].variants.result > CACHES_LATEST)
                return -1;
            needed |= 1U << i;
        }
    return __builtin_ctz(needed);
}

static int choose_next(const struct candidate *waiting, int count, const struct cached_registers *cached)
{
    int next = cached->values[FROM_LATEST].file != IR_NONE ? user_of_latest(waiting, count, cached) : -1;
    if (next < 0 && cached->values[FROM_ACCUMULATOR].file != IR_NONE)
        next = towards_accumulator(waiting, count, *cached);
    return next < 0 ? 0 : next;
}

void hexagon_schedule(struct thread *t, const struct ir_block *in, struct ir_block *out)
{
    struct candidate waiting[LOOKAHEAD];
    struct cached_registers cached = {0};
    int count = 0;
    for (unsigned taken = 0; taken < in->count || count > 0;) {
        while (count < LOOKAHEAD && taken < in->count)
            waiting[count++] = candidate_of(&t->machine, &in->ops[taken++]);
        int next = choose_next(waiting, count, &cached);
        update_cached(&cached, waiting[next].variants, ir_append(out, waiting[next].op));
        memmove(&waiting[next], &waiting[next + 1], (size_t)(--count - next) * sizeof *waiting);
    }
}
