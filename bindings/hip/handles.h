/* How the runtime finds what a program names by an address or a handle. */
#pragma once

#include "bindings/hip/runtime.h"
#include "bindings/rocm/tree.h"

/* Removes and frees each entry that `release` returns true for. */
void tree_prune(struct runtime *runtime, void **tree, bool (*release)(struct runtime *runtime, void *entry));

enum handle_kind { HANDLE_STREAM, HANDLE_EVENT, HANDLE_MODULE, HANDLE_FUNCTION, HANDLE_POOL };

/* The first member of each object. Its value is no address and is never used again, so a stale one finds nothing. */
struct handle {
    void *value;
    enum handle_kind kind;
};

/* A zeroed object of `size` bytes, or NULL. */
void *handle_create(struct runtime *runtime, enum handle_kind kind, size_t size);
/* NULL unless `value` names a live object of that kind. */
void *handle_find(const struct runtime *runtime, enum handle_kind kind, const void *value);
/* Frees the object; false if there is none. */
bool handle_destroy(struct runtime *runtime, enum handle_kind kind, const void *value);
