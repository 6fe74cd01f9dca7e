#include "emu/runtime/trace/printer.h"

void printer_add(struct printer *printer, const char *format, ...)
{
    if (sizeof printer->buffer - printer->length < MAX_PRINTED_AT_ONCE)
        printer_flush(printer);
    struct text text = text_in(printer->buffer + printer->length, MAX_PRINTED_AT_ONCE);
    va_list arguments;
    va_start(arguments, format);
    text_add_list(&text, format, arguments);
    va_end(arguments);
    printer->length += text.length;
}

void printer_flush(struct printer *printer)
{
    if (printer->length > 0)
        printer->sink.write(printer->sink.context, 2, printer->buffer, printer->length);
    printer->length = 0;
}
