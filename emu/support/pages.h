/* Memory straight from the kernel. */
#pragma once

#include <stddef.h>

/* Zeroed memory that starts on a page and takes up room only once touched. NULL if there is none. */
void *pages_allocate(size_t size);
/* The same for a large range of which little may be used: it does not count against the system's memory. */
void *pages_reserve(size_t size);
/* The same for a range of which most will be used. */
void *pages_allocate_dense(size_t size);
/* The same for a range that fills from its ends. `size` is a power of two, and the start is a multiple of it. */
void *pages_allocate_aligned(size_t size);
void pages_free(void *pages, size_t size);
