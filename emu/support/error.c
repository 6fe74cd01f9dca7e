#include "emu/support/error.h"

#include <stdio.h>
#include <string.h>

bool fail(hexwave_error *error, hexwave_status status, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->status = status;
    return false;
}

bool fail_no_memory(hexwave_error *error) { return fail(error, HEXWAVE_BAD_INPUT, "out of memory"); }

bool fail_within(hexwave_error *error, const char *place)
{
    hexwave_error inner = *error;
    return fail(error, inner.status, "%s: %s", place, inner.message);
}

void error_add_list(hexwave_error *error, const char *format, va_list arguments)
{
    size_t length = strlen(error->message);
    vsnprintf(error->message + length, sizeof error->message - length, format, arguments);
}

void error_add(hexwave_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    error_add_list(error, format, arguments);
    va_end(arguments);
}
