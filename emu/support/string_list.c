#include "emu/support/string_list.h"

#include "emu/support/array.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void string_list_add(struct string_list *list, const char *format, ...)
{
    char *string = NULL;
    va_list arguments;
    va_start(arguments, format);
    if (ARRAY_RESERVE(list->items, list->capacity, list->count + 2) && vasprintf(&string, format, arguments) >= 0)
        list->items[list->count++] = string;
    else
        list->out_of_memory = true;
    va_end(arguments);
    if (list->items)
        list->items[list->count] = NULL;
}

void string_list_extend(struct string_list *list, const char *const *strings)
{
    for (; strings && *strings; strings++)
        string_list_add(list, "%s", *strings);
}

void string_list_free(struct string_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        free(list->items[i]);
    free((void *)list->items);
    *list = (struct string_list){0};
}
