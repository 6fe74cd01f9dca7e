/* The GPU that a program is shown. */
#pragma once

#include <hexwave/hexwave.h>

enum {
    MAX_BLOCK = 1024,
    PCI_BUS = 1,
    L2_BYTES = 4 << 20,
    MEMORY_BUS_BITS = 256,
    CLOCK_MEGAHERTZ = 1000,
    WALL_CLOCK_HERTZ = 100000000,
};

struct gpu_version {
    unsigned major, minor;
};

/* For the target that some code was built for, which may be a generic one. Ends the process if there is no such GPU. */
hexwave_gpu gpu_that_runs(const char *built);
/* `cause` says why the program's own code does not load. */
_Noreturn void exit_for_want_of_code(const hexwave_gpu *gpu, hexwave_error *cause);
struct gpu_version version_of(const hexwave_gpu *gpu);
size_t total_memory(void);
