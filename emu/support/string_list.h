/* A list of strings that owns them: a command line, or paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. */
struct string_list {
    char **items; /* ends in NULL, once there is one */
    size_t count, capacity;
    bool out_of_memory; /* a string is missing */
};

void string_list_add(struct string_list *list, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `strings` ends in NULL, or is NULL. */
void string_list_extend(struct string_list *list, const char *const *strings);
#define STRING_LIST_ADD(list, ...) string_list_extend(list, (const char *const[]){__VA_ARGS__, NULL})
void string_list_free(struct string_list *list);
