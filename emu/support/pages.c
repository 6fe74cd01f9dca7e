#include "emu/support/pages.h"

#include <stdint.h>
#include <sys/mman.h>

static void *map_pages(size_t size, int flags)
{
    void *pages = mmap(NULL, size ? size : 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | flags, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void *pages_allocate(size_t size) { return map_pages(size, 0); }
void *pages_reserve(size_t size) { return map_pages(size, MAP_NORESERVE); }

/* One call that faults in huge pages is several times cheaper than a fault for each small page. Both calls are hints.
 * Very large ranges are not faulted in, as they may be sparse after all. */
void *pages_allocate_dense(size_t size)
{
    enum { HUGE_PAGE = 2 << 20, MAX_PREFAULTED = 256 << 20 };
    void *data = pages_allocate(size);
    if (data && size >= HUGE_PAGE)
        madvise(data, size, MADV_HUGEPAGE);
    if (data && size <= MAX_PREFAULTED)
        madvise(data, size, MADV_POPULATE_WRITE);
    return data;
}

void *pages_allocate_aligned(size_t size)
{
    char *wider = pages_allocate(2 * size);
    if (!wider)
        return NULL;
    const size_t before = -(uintptr_t)wider % size;
    if (before > 0)
        munmap(wider, before);
    munmap(wider + before + size, size - before);
    madvise(wider + before, size, MADV_HUGEPAGE);
    return wider + before;
}

void pages_free(void *pages, size_t size)
{
    if (pages)
        munmap(pages, size ? size : 1);
}
