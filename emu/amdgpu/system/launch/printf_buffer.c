#include "emu/amdgpu/system/launch/printf_buffer.h"

#include "emu/amdgpu/system/launch/print.h"
#include "emu/amdgpu/system/launch/sparse_buffer.h"

#include <stdlib.h>
#include <string.h>

enum {
    MAX_ARGUMENTS = 256,

    /* The first word of one of HIP's records. */
    HIP_TO_ERRORS = 1,
    HIP_HASHED_FORMAT = 2,
    HIP_SIZE_SHIFT = 2,
};

struct printf_memory {
    uint32_t used, capacity;
    uint8_t records[];
};

/* A kernel drops the records that it believes not to fit, and leaves no trace of them. Told that all fit, it faults at
 * the buffer's end instead. */
static const struct printf_memory empty = {.capacity = UINT32_MAX};

static const char hip_prefix[] = "0:0:";

hexwave_buffer *printf_buffer_create(hexwave_device *device, hexwave_error *error)
{
    hexwave_buffer *buffer = sparse_buffer_create(device, PRINTF_BUFFER_BYTES, "the printf buffer", error);
    if (buffer)
        *(struct printf_memory *)hexwave_buffer_data(buffer) = empty;
    return buffer;
}

/* LLVM escapes control characters and the colon, but not the backslash. The caller frees the result. */
static char *unescape(const char *text)
{
    static const char letters[] = "abfnrv", meanings[] = "\a\b\f\n\r\v", colon[] = "\\72";
    char *plain = calloc(strlen(text) + 1, 1);
    for (char *next = plain; plain && *text; next++) {
        const char *letter = text[0] == '\\' && text[1] ? strchr(letters, text[1]) : NULL;
        bool is_colon = strncmp(text, colon, strlen(colon)) == 0;
        *next = letter ? meanings[letter - letters] : is_colon ? ':' : *text;
        text += letter ? 2 : is_colon ? strlen(colon) : 1;
    }
    return plain;
}

/* Reads a number and the separator after it. */
static uint64_t take_number(const char **text, int base)
{
    char *end;
    uint64_t number = strtoull(*text, &end, base);
    *text = end + (*end != '\0');
    return number;
}

/* What follows `key` in the entry that has it after `prefix`, or NULL. */
static const char *find_format(const struct metadata *metadata, const char *prefix, int base, uint64_t key)
{
    for (size_t i = 0; i < metadata->printf_count; i++) {
        const char *entry = metadata->printf_formats[i];
        if (strncmp(entry, prefix, strlen(prefix)) != 0)
            continue;
        entry += strlen(prefix);
        if (take_number(&entry, base) == key)
            return entry;
    }
    return NULL;
}

/* These print the record that starts with `word` and goes on in `rest`, and return the size of the rest. They return
 * more than `rest` holds if the record makes no sense. */
static size_t print_opencl_record(uint32_t word, struct print_arguments rest, const struct metadata *metadata,
                                  hexwave_sink output)
{
    const char *entry = find_format(metadata, "", 10, word);
    uint32_t sizes[MAX_ARGUMENTS];
    rest.sizes = sizes;
    rest.size_count = entry ? take_number(&entry, 10) : SIZE_MAX;
    if (rest.size_count > MAX_ARGUMENTS)
        return SIZE_MAX;
    size_t size = 0;
    for (size_t i = 0; i < rest.size_count; i++) {
        sizes[i] = (uint32_t)take_number(&entry, 10);
        size += sizes[i];
    }
    char *format = size <= rest.size ? unescape(entry) : NULL;
    const bool printed = format && print_formatted(output, 1, format, rest) >= 0;
    free(format);
    return printed ? size : SIZE_MAX;
}

static size_t print_hip_record(uint32_t word, struct print_arguments rest, const struct metadata *metadata,
                               hexwave_sink output)
{
    uint64_t hash;
    size_t size = (word >> HIP_SIZE_SHIFT) - sizeof word;
    if (size > rest.size || size < sizeof hash)
        return SIZE_MAX;
    rest.size = size;
    const char *format;
    if (word & HIP_HASHED_FORMAT) {
        memcpy(&hash, rest.bytes, sizeof hash);
        rest = (struct print_arguments){.bytes = rest.bytes + sizeof hash, .size = size - sizeof hash};
        format = find_format(metadata, hip_prefix, 16, hash);
    } else {
        format = print_take_string(&rest);
    }
    return format && print_formatted(output, word & HIP_TO_ERRORS ? 2 : 1, format, rest) >= 0 ? size : SIZE_MAX;
}

enum printf_outcome printf_buffer_drain(hexwave_buffer *buffer, const struct metadata *metadata, hexwave_sink output)
{
    struct printf_memory *memory = hexwave_buffer_data(buffer);
    bool is_hip = metadata->printf_count && strncmp(metadata->printf_formats[0], hip_prefix, strlen(hip_prefix)) == 0;
    const size_t room = PRINTF_BUFFER_BYTES - sizeof *memory, used = memory->used < room ? memory->used : room;
    enum printf_outcome outcome = memory->used > room ? PRINTF_OVERFLOWED : PRINTF_WHOLE;
    uint32_t word;
    for (size_t at = 0; used - at >= sizeof word;) {
        memcpy(&word, memory->records + at, sizeof word);
        at += sizeof word;
        struct print_arguments rest = {.bytes = memory->records + at, .size = used - at};
        size_t size = (is_hip ? print_hip_record : print_opencl_record)(word, rest, metadata, output);
        if (size > rest.size) {
            outcome = outcome == PRINTF_WHOLE ? PRINTF_UNREADABLE : outcome;
            break;
        }
        at += size;
    }
    *memory = empty;
    return outcome;
}
