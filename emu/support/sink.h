/* Where text goes. */
#pragma once

#include <hexwave/hexwave.h>

/* Writes to the process's standard output and error. */
extern const hexwave_sink standard_streams;

enum { MAX_PRINTED_AT_ONCE = 4096 };

/* Formatted text of any length, passed to a sink's stream 2 in large pieces. */
struct buffered_sink {
    hexwave_sink sink;
    size_t length;
    char buffer[4 * MAX_PRINTED_AT_ONCE];
};

void sink_printf(struct buffered_sink *out, const char *format, ...) __attribute__((format(printf, 2, 3)));
void sink_flush(struct buffered_sink *out);
