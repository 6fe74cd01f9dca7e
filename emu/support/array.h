/* Arrays that grow. One is a pointer and a capacity, which start as zero, and is released with `free`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Both give false, and change nothing, if there is no memory. */
#define ARRAY_RESERVE(items, capacity, wanted) array_reserve((void *)&(items), &(capacity), wanted, sizeof(*(items)))
#define ARRAY_APPEND(items, count, capacity, ...) \
    array_append((void *)&(items), &(count), &(capacity), (__typeof__ (*(items))[1]){__VA_ARGS__}, sizeof(*(items)))

bool array_reserve(void *address_of_items, size_t *capacity, size_t wanted, size_t item_size);
bool array_append(void *address_of_items, size_t *count, size_t *capacity, const void *item, size_t item_size);
