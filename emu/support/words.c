#include "emu/support/words.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void words_add(struct words *words, const char *format, ...)
{
    char **grown = (char **)reallocarray((void *)words->at, words->count + 2, sizeof *grown);
    if (!grown) {
        words->out_of_memory = true;
        return;
    }
    words->at = grown;
    va_list arguments;
    va_start(arguments, format);
    if (vasprintf(&grown[words->count], format, arguments) >= 0)
        words->count++;
    else
        words->out_of_memory = true;
    va_end(arguments);
    grown[words->count] = NULL;
}

void words_add_list(struct words *words, const char *const *list)
{
    for (; list && *list; list++)
        words_add(words, "%s", *list);
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->count; i++)
        free(words->at[i]);
    free((void *)words->at);
    *words = (struct words){0};
}
