#include "emu/runtime/code_chunks.h"

#include "emu/runtime/quotas.h"
#include "emu/support/array.h"
#include "emu/support/pages.h"

#include <stdatomic.h>
#include <stdlib.h>

#define NOT_YET_KNOWN UINT64_MAX

enum { SHARE_OF_MEMORY = 4 };

static _Atomic uint64_t budget = NOT_YET_KNOWN, spent;

void code_chunks_set_budget(uint64_t bytes) { budget = bytes; }

static bool is_within_budget(uint64_t bytes)
{
    if (budget == NOT_YET_KNOWN)
        budget = usable_memory("") / SHARE_OF_MEMORY;
    return bytes <= budget;
}

void *code_chunks_add(struct code_chunks *chunks)
{
    const uint64_t cost = chunks->count > 0 ? CODE_CHUNK_BYTES : 0;
    const bool is_allowed = cost == 0 || is_within_budget(spent += cost);
    void *chunk = is_allowed ? pages_allocate_aligned(CODE_CHUNK_BYTES) : NULL;
    if (chunk && ARRAY_APPEND(chunks->all, chunks->count, chunks->capacity, chunk))
        return chunk;
    pages_free(chunk, CODE_CHUNK_BYTES);
    spent -= cost;
    return NULL;
}

void code_chunks_free(struct code_chunks *chunks)
{
    if (chunks->count > 1)
        spent -= (chunks->count - 1) * CODE_CHUNK_BYTES;
    for (size_t i = 0; i < chunks->count; i++)
        pages_free(chunks->all[i], CODE_CHUNK_BYTES);
    free((void *)chunks->all);
    *chunks = (struct code_chunks){0};
}
