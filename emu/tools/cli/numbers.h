/* Numbers as users type them. Each parser takes the whole text or fails. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Decimal, or hexadecimal after 0x. A leading zero does not mean octal. */
bool parse_unsigned(const char *text, uint64_t *value);

/* Up to `capacity` numbers between separators, such as 64x128. Returns how many, or 0. */
size_t parse_unsigned_list(const char *text, char separator, uint64_t *values, size_t capacity);

/* Also inf and nan. Fails for a finite number that overflows. */
bool parse_real(const char *text, double *value);
