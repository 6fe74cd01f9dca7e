/* For one host vector's worth of a long kernel, since a copy at each use would take minutes to compile. This must come
 * before the kernels. */
#pragma once

#include <stdint.h>

#define OUT_OF_LINE(type, declarator, expression) \
    static inline __attribute__((noinline, const)) HVX_CONSTANTS_IN_MEMORY type declarator { return expression; }

/* gcc inlines nothing of its own accord into a function that is tuned differently. */
static inline __attribute__((always_inline)) uint64_t low_bits(unsigned count);
