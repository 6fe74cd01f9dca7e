#include "emu/runtime/trace/source_text.h"

#include <ctype.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_LINE_SHOWN = 160 };

void source_text_close(struct source_text *source)
{
    file_close(&source->file);
    *source = (struct source_text){0};
}

/* A pipe or a device could keep a reader waiting. */
static void open_source(struct source_text *source, const char *path)
{
    source_text_close(source);
    source->path = path;
    struct stat status;
    hexwave_error unread;
    struct file file;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size > 0 && file_open(path, &file, &unread))
        source->file = file;
}

struct file source_text_line(struct source_text *source, struct source_place place)
{
    if (source->path != place.path)
        open_source(source, place.path);
    if (source->file.size == 0)
        return (struct file){0};
    struct file text = file_as_text(source->file);
    const uint8_t *start = text.bytes, *end = start + text.size;
    for (unsigned line = 1; line < place.line; line++) {
        const uint8_t *newline = memchr(start, '\n', (size_t)(end - start));
        if (!newline)
            return (struct file){0};
        start = newline + 1;
    }
    while (start < end && isblank(*start))
        start++;
    size_t size = 0;
    while (start + size < end && size < MAX_LINE_SHOWN && (start[size] >= ' ' || start[size] == '\t'))
        size++;
    return (struct file){start, size};
}
