#include "emu/amdgpu/system/launch/print.h"

#include "semantics/reference/float/soft.h"

#include <stdio.h>
#include <stdlib.h>

enum { SLOT_BYTES = 8, MAX_FIELD = 1 << 20, NO_PRECISION = -1, MAX_VECTOR = 16 };

struct conversion {
    char flags[8];
    int width, precision;
    unsigned elements; /* 1, or the length of an OpenCL vector */
    unsigned bits;     /* of an integer */
    char letter;
};

/* NULL if there is none. `size` comes in as the default. */
static const uint8_t *take(struct print_arguments *arguments, size_t *size)
{
    if (arguments->sizes) {
        if (arguments->size_count == 0)
            return NULL;
        arguments->size_count--;
        *size = *arguments->sizes++;
    }
    if (*size > arguments->size)
        return NULL;
    arguments->bytes += *size;
    arguments->size -= *size;
    return arguments->bytes - *size;
}

const char *print_take_string(struct print_arguments *arguments)
{
    size_t length = strnlen((const char *)arguments->bytes, arguments->size), size = align_up(length + 1, SLOT_BYTES);
    const uint8_t *bytes = take(arguments, &size);
    return length < size ? (const char *)bytes : NULL;
}

static uint64_t load_bits(const uint8_t *bytes, size_t size)
{
    uint64_t bits = 0;
    memcpy(&bits, bytes, size < sizeof bits ? size : sizeof bits);
    return bits;
}

/* A width or precision, in digits or as `*`. All that are too large come out just above MAX_FIELD. */
static int parse_field(const char **format, struct print_arguments *arguments)
{
    long value = 0;
    if (**format == '*') {
        size_t size = SLOT_BYTES;
        const uint8_t *bytes = take(arguments, &size);
        value = bytes ? (int32_t)load_bits(bytes, size) : 0;
        ++*format;
    } else {
        for (; **format >= '0' && **format <= '9'; ++*format)
            value = value <= MAX_FIELD ? 10 * value + (**format - '0') : value;
    }
    return value > MAX_FIELD ? MAX_FIELD + 1 : value < -MAX_FIELD ? -MAX_FIELD - 1 : (int)value;
}

/* Starts after the percent sign. */
static struct conversion parse_conversion(const char **format, struct print_arguments *arguments)
{
    static const struct {
        const char *name;
        unsigned bits;
    } lengths[] = {{"hh", 8}, {"hl", 32}, {"h", 16}, {"ll", 64}, {"l", 64},
                   {"j", 64}, {"z", 64},  {"t", 64}, {"L", 64},  {"", 32}};
    struct conversion conversion = {.precision = NO_PRECISION, .elements = 1};
    for (size_t count = 0; **format && strchr("-+ #0", **format); ++*format)
        if (!strchr(conversion.flags, **format))
            conversion.flags[count++] = **format;
    conversion.width = parse_field(format, arguments);
    if (**format == '.') {
        ++*format;
        conversion.precision = parse_field(format, arguments);
    }
    if (**format == 'v') {
        ++*format;
        int elements = parse_field(format, arguments);
        conversion.elements = elements >= 1 && elements <= MAX_VECTOR ? (unsigned)elements : 1;
    }
    size_t length = 0;
    while (strncmp(*format, lengths[length].name, strlen(lengths[length].name)) != 0)
        length++;
    conversion.bits = lengths[length].bits;
    *format += strlen(lengths[length].name);
    conversion.letter = **format;
    *format += conversion.letter != '\0';
    return conversion;
}

static double float_of(uint64_t bits, size_t size)
{
    struct float_format format = size == sizeof(uint16_t) ? FORMAT_F16
                                 : size == sizeof(float)  ? FORMAT_F32
                                                          : FORMAT_F64;
    return f64_from_bits(soft_convert(FORMAT_F64, format, bits, &(struct soft_env){0}));
}

/* The host's format is rebuilt from parts that were checked, so the guest never chooses what fprintf reads. */
static void print_element(FILE *out, const struct conversion *conversion, const uint8_t *bytes, size_t size)
{
    bool is_float = strchr("aAeEfFgG", conversion->letter), is_signed = strchr("di", conversion->letter);
    uint64_t bits = load_bits(bytes, size);
    char format[32];
    snprintf(format, sizeof format, "%%%s*.*%s%c", conversion->flags, is_float ? "" : "ll", conversion->letter);
    if (conversion->letter == 'c')
        fprintf(out, strchr(conversion->flags, '-') ? "%-*c" : "%*c", conversion->width, (char)bits);
    else if (conversion->letter == 'p')
        fprintf(out, strchr(conversion->flags, '-') ? "%-*p" : "%*p", conversion->width, (void *)(uintptr_t)bits);
    else if (is_float)
        fprintf(out, format, conversion->width, conversion->precision, float_of(bits, size));
    else
        fprintf(out, format, conversion->width, conversion->precision,
                is_signed ? (long long)sign_extend(bits, conversion->bits)
                          : (long long)(bits & low_bits(conversion->bits)));
}

static bool print_conversion(FILE *out, const struct conversion *conversion, struct print_arguments *arguments)
{
    if (conversion->letter == '%')
        return fputc('%', out) != EOF;
    const bool fits = abs(conversion->width) <= MAX_FIELD;
    if (conversion->letter == 's') {
        const char *string = print_take_string(arguments);
        return string && fits &&
               fprintf(out, strchr(conversion->flags, '-') ? "%-*.*s" : "%*.*s", conversion->width,
                       conversion->precision > MAX_FIELD ? NO_PRECISION : conversion->precision, string) >= 0;
    }
    if (!conversion->letter || !strchr("cpdiouxXaAeEfFgGn", conversion->letter))
        return false;
    size_t size = SLOT_BYTES;
    const uint8_t *bytes = take(arguments, &size);
    if (!bytes || !fits || conversion->precision > MAX_FIELD || conversion->letter == 'n')
        return false;
    size /= conversion->elements == 3 ? 4 : conversion->elements; /* three elements take the room of four */
    for (unsigned i = 0; i < conversion->elements; i++) {
        if (i > 0)
            fputc(',', out);
        print_element(out, conversion, bytes + i * size, size);
    }
    return true;
}

int64_t print_formatted(hexwave_sink sink, int stream, const char *format, struct print_arguments arguments)
{
    char *text = NULL;
    size_t length = 0;
    FILE *out = open_memstream(&text, &length);
    if (!out)
        return -1;
    while (*format) {
        size_t plain = strcspn(format, "%");
        fwrite(format, 1, plain, out);
        format += plain;
        if (*format) {
            const char *start = format++;
            struct conversion conversion = parse_conversion(&format, &arguments);
            if (!print_conversion(out, &conversion, &arguments))
                fwrite(start, 1, (size_t)(format - start), out);
        }
    }
    bool written = fclose(out) == 0;
    if (written && sink.write)
        sink.write(sink.context, stream, text, length);
    free(text);
    return written ? (int64_t)length : -1;
}
