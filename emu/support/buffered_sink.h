/* Formatted text of any length, passed to a sink in large pieces. */
#pragma once

#include <hexwave/hexwave.h>

enum { MAX_PRINTED_AT_ONCE = 4096 };

struct buffered_sink {
    hexwave_sink sink;
    size_t length;
    char buffer[4 * MAX_PRINTED_AT_ONCE];
};

void sink_printf(struct buffered_sink *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sink_flush(struct buffered_sink *out);
