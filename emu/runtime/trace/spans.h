/* How often each stretch of straight-line code has run. A fast interpreter holds on to a span and adds to it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct span {
    uint64_t start, end; /* guest addresses */
    uint64_t runs;
    uint64_t lanes; /* AMDGPU: those that EXEC had on, summed over the runs */
    struct span *older;
};

/* One thread's. Start from {0}. */
struct spans {
    void *index;
    struct span *newest;
    bool is_incomplete; /* memory ran out, and `spare` took the counts */
    struct span spare;
};

/* A new span, whose end may still move. Neither of these gives NULL, and a span lasts until spans_free. */
struct span *spans_add(struct spans *spans, uint64_t start, uint64_t end);
/* The span of the one instruction at `pc`. */
struct span *spans_single(struct spans *spans, uint64_t pc);
void spans_free(struct spans *spans);
