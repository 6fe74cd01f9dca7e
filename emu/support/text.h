/* Looking at strings. */
#pragma once

#include <stdbool.h>
#include <string.h>

/* What follows the prefix. NULL if the text starts otherwise, or is itself NULL. */
static inline const char *after_prefix(const char *text, const char *prefix)
{
    return text && strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static inline bool has_prefix(const char *text, const char *prefix) { return after_prefix(text, prefix); }
