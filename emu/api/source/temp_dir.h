/* The temporary folder of one compile. */
#pragma once

#include "emu/support/file.h"

#include <limits.h>

struct temp_dir {
    char path[PATH_MAX / 2];
};

bool temp_dir_create(struct temp_dir *temp, hexwave_error *error);

/* Both fill in `path` with that of the named file. The first also returns it. */
const char *temp_dir_path(const struct temp_dir *temp, const char *name, char path[PATH_MAX]);
bool temp_dir_write(const struct temp_dir *temp, const char *name, struct file content, char path[PATH_MAX],
                    hexwave_error *error);
