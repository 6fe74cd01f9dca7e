#include "emu/hexagon/interpreter/interpreter.h"

#include "emu/hexagon/interpreter/code_cache.h"
#include "emu/hexagon/interpreter/predecoder.h"
#include "emu/hexagon/state/memory.h"

static void rewind_to(struct thread *t, const struct origin *origin)
{
    t->pc = origin->address;
    t->budget -= origin->executed;
    if (origin->undoes_store)
        undo_apply(&t->undo);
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

    struct uop *faulted = first->run.plain(t, first);
    if (faulted)
        rewind_to(t, cache_origin(cache, faulted));
}
