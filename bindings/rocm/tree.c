#include "bindings/rocm/tree.h"

#include <search.h>
#include <stdint.h>
#include <stdlib.h>

static int by_key(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void *entry_of(const void *node) { return node ? *(void *const *)node : NULL; }

void *tree_add(void **tree, void *entry) { return entry_of(tsearch(entry, tree, by_key)); }
void *tree_find(void *const *tree, const void *key) { return entry_of(tfind((const void *)&key, tree, by_key)); }

void *tree_remove(void **tree, const void *key)
{
    void *entry = tree_find(tree, key);
    tdelete((const void *)&key, tree, by_key);
    return entry;
}

void *tree_any(void *const *tree) { return entry_of(*tree); }
