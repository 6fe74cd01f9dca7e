#include "emu/support/sink.h"

#include <stdarg.h>
#include <stdio.h>

static void write_standard_stream(void *context, int stream, const char *text, size_t size)
{
    (void)context;
    fwrite(text, 1, size, stream == 1 ? stdout : stderr);
}

const hexwave_sink standard_streams = {write_standard_stream};

void sink_printf(struct buffered_sink *out, const char *format, ...)
{
    if (sizeof out->buffer - out->length < MAX_PRINTED_AT_ONCE)
        sink_flush(out);
    va_list arguments;
    va_start(arguments, format);
    int wanted = vsnprintf(out->buffer + out->length, MAX_PRINTED_AT_ONCE, format, arguments);
    va_end(arguments);
    if (wanted > 0)
        out->length += wanted < MAX_PRINTED_AT_ONCE ? wanted : MAX_PRINTED_AT_ONCE - 1;
}

void sink_flush(struct buffered_sink *out)
{
    if (out->length > 0)
        out->sink.write(out->sink.context, 2, out->buffer, out->length);
    out->length = 0;
}
