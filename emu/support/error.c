#include "emu/support/error.h"

#include "isa/text.h"

#include <string.h>

bool fail(hexwave_error *error, hexwave_status status, const char *format, ...)
{
    struct text message = text_in(error->message, sizeof error->message);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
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

void error_add(hexwave_error *error, const char *format, ...)
{
    struct text message = {error->message, sizeof error->message, strlen(error->message)};
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&message, format, arguments);
    va_end(arguments);
}
