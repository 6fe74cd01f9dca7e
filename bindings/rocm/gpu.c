#include "bindings/rocm/gpu.h"

#include "bindings/rocm/session.h"
#include "emu/support/error.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <ctype.h>
#include <stdio.h>
#include <unistd.h>

/* No device goes by a generic name. */
hexwave_gpu gpu_that_runs(const char *built)
{
    static const char *const members[][2] = {{"gfx9-generic", "gfx900"},     {"gfx9-4-generic", "gfx942"},
                                             {"gfx10-1-generic", "gfx1010"}, {"gfx10-3-generic", "gfx1030"},
                                             {"gfx11-generic", "gfx1100"},   {"gfx12-generic", "gfx1201"}};
    hexwave_gpu gpu;
    char target[sizeof gpu.target];
    snprintf(target, sizeof target, "%s", built);
    for (size_t i = 0; i < ARRAY_LEN(members); i++)
        if (has_prefix(built, members[i][0]))
            snprintf(target, sizeof target, "%s%s", members[i][1], after_prefix(built, members[i][0]));
    hexwave_error error;
    if (!hexwave_describe_gpu(target, &gpu, &error))
        exit_with(&error);
    return gpu;
}

void exit_for_want_of_code(const hexwave_gpu *gpu, hexwave_error *cause)
{
    error_add(cause,
              "\n  the program's kernels cannot be loaded: choose another --target, or build them with "
              "--offload-arch=%s",
              gpu->target);
    exit_with(cause);
}

/* A name is gfx, the major version, and a digit each for the minor and the stepping. A generic one may lack a minor. */
struct gpu_version version_of(const hexwave_gpu *gpu)
{
    const char *digits = gpu->processor + strlen("gfx");
    unsigned major = *digits++ - '0';
    if (major == 1)
        major = 10 + *digits++ - '0';
    digits += *digits == '-';
    return (struct gpu_version){major, isdigit((unsigned char)*digits) ? *digits - '0' : 0};
}

size_t total_memory(void) { return (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE); }
