#include "bindings/hip/handles.h"

#include <stdlib.h>

/* A tree cannot change during a walk, so it is taken apart from its root and made anew. */
void tree_prune(struct runtime *runtime, void **tree, bool (*release)(struct runtime *runtime, void *entry))
{
    void *rest = *tree;
    for (*tree = NULL; rest;) {
        void *entry = tree_remove(&rest, *(void **)tree_any(&rest));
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
