#include "emu/runtime/trace/spans.h"

#include <search.h>
#include <stdlib.h>

struct span *spans_add(struct spans *spans, uint64_t start, uint64_t end)
{
    struct span *span = malloc(sizeof *span);
    spans->is_incomplete |= !span;
    if (!span)
        return &spans->spare;
    *span = (struct span){start, end, .older = spans->newest};
    return spans->newest = span;
}

static int by_start(const void *left, const void *right)
{
    const struct span *a = left, *b = right;
    return (a->start > b->start) - (a->start < b->start);
}

struct span *spans_single(struct spans *spans, uint64_t pc)
{
    struct span **found = (struct span **)tfind(&(struct span){.start = pc}, &spans->index, by_start);
    if (found)
        return *found;
    struct span *span = spans_add(spans, pc, pc + 1);
    spans->is_incomplete |= !tsearch(span, &spans->index, by_start);
    return span;
}

static void keep(void *span) { (void)span; }

void spans_free(struct spans *spans)
{
    tdestroy(spans->index, keep);
    while (spans->newest) {
        struct span *span = spans->newest;
        spans->newest = span->older;
        free(span);
    }
}
