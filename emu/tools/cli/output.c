#include "emu/tools/cli/output.h"

#include "emu/support/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { NO_DESCRIPTOR = -1, MAX_LINKS = 40 };

/* Resolves all but the last component. */
static char *resolve_folder(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *given = slash ? strndup(path, (size_t)(name - path)) : strdup(".");
    char *folder = given ? realpath(given, NULL) : NULL, *resolved = NULL;
    if (folder && asprintf(&resolved, "%s/%s", folder, name) < 0)
        resolved = NULL;
    free(folder);
    free(given);
    return resolved;
}

static int folder_length(const char *resolved) { return (int)(strrchr(resolved, '/') - resolved) + 1; }

/* The number in a name such as /proc/1234/fd/2, if that is this process's own; else NO_DESCRIPTOR. */
static int descriptor_named(const char *resolved)
{
    char folder[64];
    snprintf(folder, sizeof folder, "/proc/%d/fd/", getpid());
    const char *number = after_prefix(resolved, folder);
    return number ? (int)strtol(number, NULL, 10) : NO_DESCRIPTOR;
}

/* As realpath, but the file need not exist, and a link that stands for one of our descriptors is not followed. */
static char *resolve(const char *path)
{
    char *resolved = resolve_folder(path), target[PATH_MAX];
    for (unsigned links = 0; resolved && links < MAX_LINKS && descriptor_named(resolved) == NO_DESCRIPTOR; links++) {
        ssize_t length = readlink(resolved, target, sizeof target);
        if (length <= 0)
            break;
        char *next;
        if (asprintf(&next, "%.*s%.*s", *target == '/' ? 0 : folder_length(resolved), resolved, (int)length, target) <
            0)
            next = NULL;
        free(resolved);
        resolved = next ? resolve_folder(next) : NULL;
        free(next);
    }
    return resolved;
}

/* Renaming over a file that one of these is writing would cut it off from what the process prints. */
static int standard_stream_on(const struct stat *file)
{
    struct stat stream;
    for (int descriptor = STDOUT_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fstat(descriptor, &stream) == 0 && stream.st_dev == file->st_dev && stream.st_ino == file->st_ino)
            return descriptor;
    return NO_DESCRIPTOR;
}

static bool check_descriptor(const struct output *output, hexwave_error *error)
{
    int flags = fcntl(output->descriptor, F_GETFL);
    return (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY) || fail_writing(error, output->path, EBADF);
}

bool output_prepare(struct output *output, const char *path, hexwave_error *error)
{
    *output = (struct output){.path = path, .descriptor = NO_DESCRIPTOR};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!exists && (errno != ENOENT || !*path))
        return fail_writing(error, output->path, errno);
    if (exists && S_ISDIR(status.st_mode))
        return fail_writing(error, output->path, EISDIR);
    char *resolved = resolve(path);
    if (!resolved)
        return fail_writing(error, output->path, errno);
    output->descriptor = descriptor_named(resolved);
    if (output->descriptor == NO_DESCRIPTOR && exists && S_ISREG(status.st_mode))
        output->descriptor = standard_stream_on(&status);
    if (output->descriptor == NO_DESCRIPTOR && (!exists || S_ISREG(status.st_mode)))
        output->resolved = resolved;
    else
        free(resolved);

    if (output->descriptor != NO_DESCRIPTOR)
        return check_descriptor(output, error);
    if (exists && access(path, W_OK) != 0)
        return fail_writing(error, output->path, errno);
    if (!output->resolved)
        return true;
    char *folder = strndup(output->resolved, (size_t)folder_length(output->resolved));
    bool writable = (folder && access(folder, W_OK | X_OK) == 0) || fail_writing(error, output->path, errno);
    free(folder);
    return writable;
}

bool output_is_same_file(const struct output *a, const struct output *b)
{
    return a->resolved && b->resolved && strcmp(a->resolved, b->resolved) == 0;
}

static bool write_all(int descriptor, struct file content)
{
    for (size_t done = 0; done < content.size;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, content.bytes + done, content.size - done));
        if (written < 0)
            return false;
        done += (size_t)written;
    }
    return true;
}

/* A file that is replaced keeps its permissions. */
static mode_t mode_for(const char *path)
{
    struct stat status;
    mode_t mask = umask(0);
    umask(mask);
    return stat(path, &status) == 0 ? status.st_mode & ACCESSPERMS : DEFFILEMODE & ~mask;
}

static int open_temporary(struct output *output)
{
    char *name;
    if (asprintf(&name, "%.*s.hexwave-XXXXXX", folder_length(output->resolved), output->resolved) < 0)
        return -1;
    int descriptor = mkostemp(name, O_CLOEXEC);
    if (descriptor < 0) {
        free(name);
        return -1;
    }
    output->temporary = name;
    fchmod(descriptor, mode_for(output->resolved));
    return descriptor;
}

bool output_stage(struct output *output, struct file header, struct file body, hexwave_error *error)
{
    fflush(stdout);
    int descriptor = output->resolved                      ? open_temporary(output)
                     : output->descriptor != NO_DESCRIPTOR ? fcntl(output->descriptor, F_DUPFD_CLOEXEC, 0)
                                                           : open(output->path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (descriptor < 0)
        return fail_writing(error, output->path, errno);
    int cause = write_all(descriptor, header) && write_all(descriptor, body) ? 0 : errno;
    if (close(descriptor) != 0)
        cause = errno;
    return cause == 0 || fail_writing(error, output->path, cause);
}

bool output_commit(struct output *output, hexwave_error *error)
{
    if (output->temporary && rename(output->temporary, output->resolved) != 0)
        return fail_writing(error, output->path, errno);
    free(output->temporary);
    output->temporary = NULL;
    return true;
}

void output_free(struct output *output)
{
    if (output->temporary)
        unlink(output->temporary);
    free(output->temporary);
    free(output->resolved);
    *output = (struct output){0};
}

bool write_whole_file(const char *path, const void *bytes, size_t size, hexwave_error *error)
{
    struct output output;
    bool written = output_prepare(&output, path, error) &&
                   output_stage(&output, (struct file){0}, (struct file){bytes, size}, error) &&
                   output_commit(&output, error);
    output_free(&output);
    return written;
}
