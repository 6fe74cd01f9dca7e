/* Arrays that grow. One is a pointer and a capacity, which start as zero, and is released with `free`. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Both give false, and change nothing, if there is no memory. */
#define ARRAY_RESERVE(items, capacity, wanted) array_reserve((void *)&(items), &(capacity), wanted, sizeof(*(items)))
#define ARRAY_APPEND(items, count, capacity, ...) \
    (ARRAY_RESERVE(items, capacity, (count) + 1) && ((items)[(count)++] = (__VA_ARGS__), true))

bool array_reserve(void *address_of_items, size_t *capacity, size_t wanted, size_t item_size);
