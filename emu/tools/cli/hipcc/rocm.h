/* Finding the three parts of ROCm that a HIP program is built with. Each is ROCm's own where that is installed. */
#pragma once

#include "emu/support/string_list.h"

#include <hexwave/hexwave.h>
#include <limits.h>

struct rocm {
    char root[PATH_MAX]; /* its `include` has HIP's headers */
    char version[48];    /* of those */
    char device_library[PATH_MAX];
    bool has_controls;      /* the library comes with the modules that configure it */
    char runtime[PATH_MAX]; /* the folder of libamdhip64 */
};

/* `given` is the user's --rocm-path, or NULL. `targets` are those to compile for. */
bool find_rocm(struct rocm *rocm, const char *given, const struct string_list *targets, hexwave_error *error);
