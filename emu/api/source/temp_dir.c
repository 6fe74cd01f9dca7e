#include "emu/api/source/temp_dir.h"

#include "emu/support/error.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool temp_dir_create(struct temp_dir *temp, hexwave_error *error)
{
    const char *temporary = getenv("TMPDIR");
    snprintf(temp->path, sizeof temp->path, "%s/hexwave-XXXXXX", temporary && *temporary ? temporary : P_tmpdir);
    return mkdtemp(temp->path) || fail(error, HEXWAVE_BAD_INPUT, "cannot create %s: %s", temp->path, strerror(errno));
}

const char *temp_dir_path(const struct temp_dir *temp, const char *name, char path[PATH_MAX])
{
    snprintf(path, PATH_MAX, "%s/%s", temp->path, name);
    return path;
}

bool temp_dir_write(const struct temp_dir *temp, const char *name, struct file content, char path[PATH_MAX],
                    hexwave_error *error)
{
    FILE *file = fopen(temp_dir_path(temp, name, path), "we");
    bool written = file && fwrite(content.bytes, 1, content.size, file) == content.size;
    return (file && fclose(file) == 0 && written) || fail_writing(error, path, errno);
}
