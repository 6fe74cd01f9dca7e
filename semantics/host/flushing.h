/* The host's own mode for flushing denormal sources and results to zeros of their signs. */
#pragma once

#include <stdbool.h>

#ifdef __x86_64__
#include <xmmintrin.h>

enum { HAS_HOST_FLUSHING = true };

/* A compiler moves arithmetic past this, so what is to be flushed belongs in another function. */
static inline void set_host_flushing(bool flushes)
{
    enum { DEFAULT_MODE = 0x1f80, FLUSH_SOURCES = 0x40, FLUSH_RESULTS = 0x8000 };
    _mm_setcsr(flushes ? DEFAULT_MODE | FLUSH_SOURCES | FLUSH_RESULTS : DEFAULT_MODE);
}

/* Whether the mode keeps a result that rounds up to the least normal number, as an AMD GPU does. x86 says so, but an
 * emulator of it may differ, or ignore the mode. */
static inline bool host_flushes_after_rounding(void)
{
    volatile float sources[] = {0x1.0008p-63f, 0x1.fffp-64f, 0x1p-127f, 4}, results[3];
    set_host_flushing(true);
    results[0] = sources[0] * sources[1];
    results[1] = sources[1] * sources[1];
    results[2] = sources[2] * sources[3];
    set_host_flushing(false);
    return results[0] == 0x1p-126f && results[1] == 0 && results[2] == 0;
}
#else
/* ARM's mode flushes before rounding. */
enum { HAS_HOST_FLUSHING = false };
static inline void set_host_flushing(bool flushes) { (void)flushes; }
static inline bool host_flushes_after_rounding(void) { return false; }
#endif
