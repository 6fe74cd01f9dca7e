#include "emu/hexagon/interpreter/control.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/reference/step.h"
#include "emu/hexagon/state/control_registers.h"

struct uop *hexagon_return_at_exit(struct thread *t, struct uop *u)
{
    t->pc = u->exit.address;
    if (!u->exit.target)
        t->code->unlinked_exit = u;
    return NULL;
}

static struct uop *end_loop(struct thread *t, struct uop *u, unsigned start, unsigned count)
{
    if (t->c[count] <= 1)
        return uop_next(t, u);
    t->c[count]--;
    t->budget -= u->exit.cost;
    if (u->exit.address != t->c[start]) {
        u->exit.address = t->c[start];
        u->exit.target = NULL;
    }
    if (t->budget <= 0 || !u->exit.target)
        return hexagon_return_at_exit(t, u);
    return u->exit.target->run.plain(t, u->exit.target);
}

struct uop *hexagon_end_loop0_slowly(struct thread *t, struct uop *u)
{
    control_fill_pipeline(t);
    return end_loop(t, u, CONTROL_SA0, CONTROL_LC0);
}

struct uop *hexagon_end_loop1_slowly(struct thread *t, struct uop *u)
{
    return end_loop(t, u, CONTROL_SA1, CONTROL_LC1);
}

/* The chain goes on if it can, since a loop may call a built-in routine in every trip. */
struct uop *hexagon_step_by_reference(struct thread *t, struct uop *u)
{
    t->pc = u->exit.address;
    t->budget -= u->exit.cost;
    if (t->budget > 0)
        hexagon_step(t);
    const bool goes_on = t->budget > 0 && thread_is_running(t) && cache_is_current(t->code);
    struct cached_block *next = goes_on ? cache_find(t->code, t->pc) : NULL;
    return next ? block_entry(next)->run.plain(t, block_entry(next)) : NULL;
}
