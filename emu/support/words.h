/* A list of strings that owns them: a command line, or paths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Starts as {0}. */
struct words {
    char **at; /* ends in NULL, once there is a word */
    size_t count;
    bool out_of_memory; /* a word is missing */
};

void words_add(struct words *words, const char *format, ...) __attribute__((format(printf, 2, 3)));
/* `list` ends in NULL, or is NULL. */
void words_add_list(struct words *words, const char *const *list);
#define WORDS_ADD(words, ...) words_add_list(words, (const char *const[]){__VA_ARGS__, NULL})
void words_free(struct words *words);
