/* Filling in a hexwave_error. */
#pragma once

#include <hexwave/hexwave.h>
#include <stdarg.h>

/* Each of these returns false, so that a caller can `return fail(...)`. */
bool fail(hexwave_error *error, hexwave_status status, const char *format, ...) __attribute__((format(printf, 3, 4)));
bool fail_no_memory(hexwave_error *error);
/* Puts "PLACE: " before the message of an error that is already filled in. */
bool fail_within(hexwave_error *error, const char *place);

/* Appends to the message. A further line starts with "\n  ". */
void error_add(hexwave_error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));
void error_add_list(hexwave_error *error, const char *format, va_list arguments) __attribute__((format(printf, 2, 0)));

static inline const char *plural(uint64_t count) { return count == 1 ? "" : "s"; }
