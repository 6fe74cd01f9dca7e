#include "emu/hexagon/interpreter/interpreter.h"

#include "emu/hexagon/interpreter/cache.h"
#include "emu/hexagon/interpreter/predecode.h"
#include "emu/hexagon/state/memory.h"

struct uop *uop_fault(struct thread *t, struct uop *u)
{
    if (cache_holds(t->code, u))
        t->code->faulted = u;
    return NULL;
}

static void rewind_to_fault(struct thread *t)
{
    struct code_cache *cache = t->code;
    const struct origin *origin = &cache->origins[cache->faulted - cache->uops];
    t->pc = origin->address;
    t->budget -= origin->executed;
    if (origin->undoes_store)
        undo_apply(&t->undo);
    cache->faulted = NULL;
}

void hexagon_run_chain(struct thread *t)
{
    struct code_cache *cache = t->code;
    cache_refresh(t);
    struct uop *first = cache_find(cache, t->pc);
    if (!first)
        first = hexagon_predecode(t);
    if (cache->unlinked_exit)
        cache->unlinked_exit->exit.target = first;
    cache->unlinked_exit = NULL;

    first->run(t, first);
    if (cache->faulted)
        rewind_to_fault(t);
}
