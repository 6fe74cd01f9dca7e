#include "emu/tools/cli/numbers.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

/* Returns what follows the number, or NULL. */
static const char *scan_unsigned(const char *text, uint64_t *value, bool allow_hex)
{
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *value = strtoull(text, &end, allow_hex && strncasecmp(text, "0x", 2) == 0 ? 16 : 10);
    return errno == 0 ? end : NULL;
}

bool parse_unsigned(const char *text, uint64_t *value)
{
    const char *end = scan_unsigned(text, value, true);
    return end && *end == '\0';
}

size_t parse_unsigned_list(const char *text, char separator, uint64_t *values, size_t capacity)
{
    for (size_t count = 0; count < capacity; text++) {
        while (*text == ' ')
            text++;
        text = scan_unsigned(text, &values[count++], separator != 'x');
        if (!text || (*text != separator && *text != '\0'))
            return 0;
        if (*text == '\0')
            return count;
    }
    return 0;
}

bool parse_real(const char *text, double *value)
{
    char *end;
    errno = 0;
    *value = strtod(text, &end);
    return end != text && *end == '\0' && !(errno == ERANGE && isinf(*value));
}
