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

static bool block_holds(const struct cached_block *block, const struct uop *u)
{
    return (uintptr_t)u >= (uintptr_t)block->body && (uintptr_t)u < (uintptr_t)block->end;
}

void hexagon_run_chain(struct thread *t)
{
    struct code_cache *cache = t->code;
    cache_refresh(t);
    struct cached_block *block = cache_find(cache, t->pc);
    if (!block)
        block = hexagon_predecode(t);
    struct uop *first = block_entry(block);
    if (cache->unlinked_exit) /* a superblock that goes back to its own start has its constants in place */
        cache->unlinked_exit->exit.target =
            !block->has_gate && block_holds(block, cache->unlinked_exit) ? block->body : first;
    cache->unlinked_exit = NULL;

    struct uop *faulted = first->run.plain(t, first);
    if (faulted)
        rewind_to(t, cache_origin(cache, faulted));
}
