/* A hash table from names to the numbers of items. It keeps no names, so the caller compares those that it offers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NO_ITEM UINT32_MAX

/* {0} is an empty one. */
struct name_index {
    uint32_t *buckets, *next;
    size_t bucket_count; /* a power of two */
};

/* For items numbered below `count`. False if there is no memory. */
bool name_index_create(struct name_index *index, size_t count);
void name_index_free(struct name_index *index);
/* At most once for each item. */
void name_index_add(struct name_index *index, size_t item, const char *name, size_t length);

/* These go through the items that may have a name, the last to be added first, and end with NO_ITEM. */
size_t name_index_first(const struct name_index *index, const char *name);
static inline size_t name_index_next(const struct name_index *index, size_t item) { return index->next[item]; }
