/* Formatted text of any length, passed to a sink in large pieces. */
#pragma once

#include "isa/text.h"

#include <hexwave/hexwave.h>

enum { MAX_PRINTED_AT_ONCE = 4096 };

struct printer {
    hexwave_sink sink;
    size_t length;
    char buffer[4 * MAX_PRINTED_AT_ONCE];
};

void printer_add(struct printer *printer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void printer_flush(struct printer *printer);
