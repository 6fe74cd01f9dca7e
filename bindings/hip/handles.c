#include "bindings/hip/handles.h"

#include <search.h>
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

/* A tree cannot change during a walk, so it is taken apart from its root and made anew. */
void tree_prune(struct runtime *runtime, void **tree, bool (*release)(struct runtime *runtime, void *entry))
{
    void *rest = *tree;
    for (*tree = NULL; rest;) {
        void *entry = tree_remove(&rest, *(void **)entry_of(rest));
        if (release(runtime, entry))
            free(entry);
        else
            tree_add(tree, entry);
    }
}

void *handle_create(struct runtime *runtime, enum handle_kind kind, size_t size)
{
    static uintptr_t last = UINT64_C(1) << 62;
    struct handle *handle = calloc(1, size);
    if (!handle)
        return NULL;
    last += sizeof(max_align_t);
    *handle = (struct handle){(void *)last, kind};
    if (tree_add(&runtime->handles, handle))
        return handle;
    free(handle);
    return NULL;
}

void *handle_find(const struct runtime *runtime, enum handle_kind kind, const void *value)
{
    struct handle *handle = tree_find(&runtime->handles, value);
    return handle && handle->kind == kind ? handle : NULL;
}

bool handle_destroy(struct runtime *runtime, enum handle_kind kind, const void *value)
{
    if (!handle_find(runtime, kind, value))
        return false;
    free(tree_remove(&runtime->handles, value));
    return true;
}
