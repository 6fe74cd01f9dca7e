#pragma once

#include <hexwave/hexwave.h>
#include <string.h>

/* The order in which hexwave_opcode_count is reported, for qsort. */
static inline int most_frequent_first(const void *left, const void *right)
{
    const hexwave_opcode_count *a = left, *b = right;
    return a->count != b->count ? (a->count < b->count ? 1 : -1) : strcmp(a->opcode, b->opcode);
}
