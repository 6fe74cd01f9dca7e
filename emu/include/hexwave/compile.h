/* The compiled tier, in which the system's C compiler turns hot guest code into host code. Results do not depend on it,
 * unless a kernel has a race. */
#ifndef HEXWAVE_COMPILE_H
#define HEXWAVE_COMPILE_H

#include <hexwave/hexwave.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* For the launches that follow: "auto" compiles in the background where that pays, "always" compiles what repeats and
 * waits for it, and "never" interprets. NULL is what a new device has: $HEXWAVE_COMPILE, else "auto". */
bool hexwave_device_set_compile(hexwave_device *device, const char *mode, hexwave_error *error);

typedef struct hexwave_compile_stats {
    uint64_t instructions; /* those of the result's that ran compiled */
    double seconds;        /* for which compilers were at work, since the launch before it ended */
    const char *problem;   /* why something could not be compiled, or NULL; valid until the device is destroyed */
} hexwave_compile_stats;

/* Of the device's last launch. */
hexwave_compile_stats hexwave_device_compile_stats(const hexwave_device *device);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
