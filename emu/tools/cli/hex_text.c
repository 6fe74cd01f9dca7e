#include "emu/tools/cli/hex_text.h"

#include "emu/support/error.h"
#include "emu/tools/cli/numbers.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TOKEN = 24, MAX_LINE = 1024 };

struct reader {
    const char *target;
    unsigned wave_size;
    hexwave_sink sink;
    uint8_t *bytes; /* of the line or bracket so far */
    size_t count, line;
    uint64_t address;
};

static void disassemble_pending(struct reader *reader)
{
    for (size_t at = 0; at < reader->count;) {
        char text[MAX_LINE];
        size_t size = hexwave_disassemble_wave(reader->target, reader->wave_size, reader->bytes + at,
                                               reader->count - at, reader->address + at, text, sizeof text);
        const char *shown = size ? text : "<invalid>";
        reader->sink.write(reader->sink.context, 1, shown, strlen(shown));
        reader->sink.write(reader->sink.context, 1, "\n", 1);
        at = size ? at + size : reader->count;
    }
    reader->address += reader->count;
    reader->count = 0;
}

static bool is_divider(uint8_t c) { return isspace(c) || c == ',' || c == '[' || c == ']' || c == '#'; }

/* llvm-mc reads 010 as octal, and a dump means it as hexadecimal, so a leading zero is refused. */
static bool add_byte(struct reader *reader, const uint8_t *token, size_t length, hexwave_error *error)
{
    char text[MAX_TOKEN] = "";
    for (size_t i = 0; i < length && i + 1 < sizeof text; i++)
        text[i] = isprint(token[i]) ? (char)token[i] : '?';
    uint64_t value;
    if (length >= sizeof text || !parse_unsigned(text, &value) || value > UINT8_MAX ||
        (text[0] == '0' && isdigit(text[1])))
        return fail(error, HEXWAVE_BAD_INPUT, "line %zu: '%s' is not a byte such as 0x7e", reader->line, text);
    reader->bytes[reader->count++] = value;
    return true;
}

static bool read_text(struct reader *reader, const uint8_t *at, const uint8_t *end, hexwave_error *error)
{
    while (at < end) {
        const uint8_t *start = at++;
        if (!is_divider(*start)) {
            while (at < end && !is_divider(*at))
                at++;
            if (!add_byte(reader, start, (size_t)(at - start), error))
                return false;
        } else if (*start == '#') {
            while (at < end && *at != '\n' && *at != '\r')
                at++;
        } else if (strchr("\n\r[]", *start)) {
            disassemble_pending(reader);
            reader->line += *start == '\n';
            if (*start == '[')
                reader->address = 0;
        }
    }
    disassemble_pending(reader);
    return true;
}

bool disassemble_hex_text(const char *target, unsigned wave_size, struct file text, hexwave_sink sink,
                          hexwave_error *error)
{
    text = file_as_text(text);
    struct reader reader = {target, wave_size, sink, malloc(text.size / 2 + 1), .line = 1};
    bool done = reader.bytes ? read_text(&reader, text.bytes, text.bytes + text.size, error) : fail_no_memory(error);
    free(reader.bytes);
    return done;
}
