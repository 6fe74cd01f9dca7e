/* printf for guests: C's conversions and OpenCL's vectors, over arguments in guest-written bytes. */
#pragma once

#include <hexwave/hexwave.h>

/* With `sizes`, each argument takes that many bytes. Without, each takes 8, and a string the next multiple of 8. */
struct print_arguments {
    const uint8_t *bytes;
    size_t size;
    const uint32_t *sizes;
    size_t size_count;
};

/* NULL if no terminated string is left. */
const char *print_take_string(struct print_arguments *arguments);

/* Gives the sink the whole text at once and returns its length, or -1 if there is no memory. A conversion that is
 * invalid or has no argument is printed as it stands. */
int64_t print_formatted(hexwave_sink sink, int stream, const char *format, struct print_arguments arguments);
