/* Search trees, which start as NULL. */
#pragma once

/* Entries start with the address that is their key. These return the entry, or NULL. */
void *tree_add(void **tree, void *entry);
void *tree_find(void *const *tree, const void *key);
void *tree_remove(void **tree, const void *key);
void *tree_any(void *const *tree);
