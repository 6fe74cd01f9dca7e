/* The temporary folder of one compile. */
#pragma once

#include "emu/support/file.h"

#include <limits.h>

struct scratch {
    char folder[PATH_MAX / 2];
};

bool scratch_create(struct scratch *scratch, hexwave_error *error);
void scratch_remove(const struct scratch *scratch);

/* Both fill in `path` with that of the named file. The first also returns it. */
const char *scratch_path(const struct scratch *scratch, const char *name, char path[PATH_MAX]);
bool scratch_write(const struct scratch *scratch, const char *name, struct file content, char path[PATH_MAX],
                   hexwave_error *error);

/* Writes the bundled headers, and prologue.h, which an OpenCL source with these compiler flags includes first. */
bool scratch_write_headers(const struct scratch *scratch, const char *const *flags, hexwave_error *error);
