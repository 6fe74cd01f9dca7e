/* The memory by which code caches grow. All the caches of a process draw on one budget. */
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { CODE_CHUNK_BYTES = 16 << 20 };

/* One cache's. Start from {0}. */
struct code_chunks {
    void **all;
    size_t count, capacity;
};

/* Zeroed, and aligned to its size. NULL if the budget or the memory has run out: the cache must then start again. A
 * cache's first chunk is outside the budget, so that others cannot starve it. */
void *code_chunks_add(struct code_chunks *chunks);
void code_chunks_free(struct code_chunks *chunks);

static inline void *code_chunk_holding(const void *byte) { return (char *)byte - (uintptr_t)byte % CODE_CHUNK_BYTES; }

/* In place of a quarter of the memory that the process may use. */
void code_chunks_set_budget(uint64_t bytes);
