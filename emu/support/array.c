#include "emu/support/array.h"

#include <stdlib.h>
#include <string.h>

enum { LEAST_GROWTH = 16 };

bool array_reserve(void *address_of_items, size_t *capacity, size_t wanted, size_t item_size)
{
    if (wanted <= *capacity)
        return true;
    void **items = (void **)address_of_items;
    size_t doubled = 2 * *capacity + LEAST_GROWTH, wider = wanted > doubled ? wanted : doubled;
    void *moved = reallocarray(*items, wider, item_size);
    if (!moved)
        return false;
    *items = moved;
    *capacity = wider;
    return true;
}

bool array_append(void *address_of_items, size_t *count, size_t *capacity, const void *item, size_t item_size)
{
    if (!array_reserve(address_of_items, capacity, *count + 1, item_size))
        return false;
    memcpy(*(char **)address_of_items + (*count)++ * item_size, item, item_size);
    return true;
}
