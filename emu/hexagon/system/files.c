#include "emu/hexagon/system/files.h"

#include "emu/hexagon/system/mapped_files.h"
#include "emu/support/text.h"
#include "semantics/bits.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

static const char absent[] = "/proc/self/absent";

int files_host(const struct process *process, uint32_t file)
{
    return file < MAX_FILES ? process->files[file] : NO_FILE;
}

int files_directory(const struct process *process, uint32_t file)
{
    return (int32_t)file == AT_FDCWD ? process->directory : files_host(process, file);
}

int32_t files_adopt(struct process *process, int host_result, uint32_t lowest)
{
    if (host_result < 0)
        return -errno;
    for (uint32_t file = lowest; file < MAX_FILES; file++)
        if (process->files[file] == NO_FILE) {
            process->files[file] = host_result;
            return (int32_t)file;
        }
    close(host_result);
    return -EMFILE;
}

/* What follows the process's own folder under /proc, or NULL. */
static const char *own_entry(const char *path)
{
    char numbered[32];
    snprintf(numbered, sizeof numbered, "/proc/%d/", getpid());
    return after_prefix(path, "/proc/self/") ?: after_prefix(path, "/proc/thread-self/") ?: after_prefix(path, numbered);
}

/* The descriptor that a path names, and in `rest` what follows it. */
static uint32_t named_file(const char *path, const char **rest)
{
    static const char *const standard[STANDARD_FILES] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    *rest = "";
    for (uint32_t file = 0; file < STANDARD_FILES; file++)
        if (strcmp(path, standard[file]) == 0)
            return file;
    const char *number = after_prefix(own_entry(path), "fd/") ?: after_prefix(path, "/dev/fd/");
    unsigned long file = number ? strtoul(number, (char **)rest, 10) : MAX_FILES;
    return file < MAX_FILES && *rest != number ? (uint32_t)file : MAX_FILES;
}

/* Other descriptors of the process stay within reach, as for `<(command)`. */
static bool is_emulators_own(const char *path)
{
    char target[32] = "";
    return readlink(path, target, sizeof target - 1) > 0 && has_prefix(target, "/memfd:hexwave-");
}

bool files_names_program(const char *path) { return strcmp(own_entry(path) ?: "", "exe") == 0; }

const char *files_path(struct process *process, uint32_t address, char translation[PATH_MAX])
{
    const char *path = process_string(process, address), *rest;
    if (!path)
        return NULL;
    if (files_names_program(path))
        return realpath(process->module->base.name, translation) ?: absent;
    int host_file = files_host(process, named_file(path, &rest));
    const char *in_directory = after_prefix(own_entry(path), "cwd");
    if (in_directory && process->directory != AT_FDCWD)
        host_file = process->directory, rest = in_directory;
    if (host_file != NO_FILE) {
        snprintf(translation, PATH_MAX, "/proc/self/fd/%d%s", host_file, rest);
        return translation;
    }
    if ((own_entry(path) || has_prefix(path, "/dev/fd/")) && is_emulators_own(path))
        return absent;
    /* These would show the emulator's addresses and start-up. */
    static const char *const hidden[] = {"auxv", "cmdline", "comm", "environ", "maps", "smaps"};
    for (size_t i = 0; i < ARRAY_LEN(hidden); i++)
        if (strcmp(own_entry(path) ?: "", hidden[i]) == 0)
            return absent;
    return path;
}

int32_t files_open(struct process *process, int host_directory, uint32_t path, int flags, unsigned mode)
{
    char translation[PATH_MAX];
    const char *name = files_path(process, path, translation);
    if (!name)
        return -EFAULT;
    int host_file = openat(host_directory, name, flags | O_CLOEXEC, mode & ~process->umask);
    /* Through /proc/self/mem a guest could rewrite the emulator. */
    struct statfs system;
    if (host_file >= 0 && (flags & O_ACCMODE) != O_RDONLY && fstatfs(host_file, &system) == 0 &&
        system.f_type == PROC_SUPER_MAGIC) {
        close(host_file);
        return -EACCES;
    }
    return files_adopt(process, host_file, 0);
}

int32_t files_close(struct process *process, uint32_t file)
{
    int host_file = files_host(process, file);
    if (host_file == NO_FILE)
        return -EBADF;
    process->files[file] = NO_FILE;
    return host_file < STANDARD_FILES ? 0 : process_result(close(host_file));
}

static bool would_wait(int host_file, short events)
{
    return poll(&(struct pollfd){host_file, events}, 1, 0) == 0 && !(fcntl(host_file, F_GETFL) & O_NONBLOCK);
}

int32_t files_transfer(struct process *process, uint32_t file, uint32_t address, uint32_t size, int64_t offset,
                       enum access access)
{
    int host_file = files_host(process, file);
    void *bytes = process_bytes(process, address, size, access);
    if (host_file == NO_FILE || !bytes)
        return host_file == NO_FILE ? -EBADF : -EFAULT;
    bool reads = access == ACCESS_WRITE;
    short events = reads ? POLLIN : POLLOUT;
    int32_t result;
    if (offset != AT_FILE_POSITION)
        result = process_result(reads ? pread(host_file, bytes, size, offset) : pwrite(host_file, bytes, size, offset));
    else if (size != 0 && would_wait(host_file, events) && !process_await(process, host_file, events, INFINITY))
        result = -EINTR;
    else
        result = process_result(reads ? read(host_file, bytes, size) : write(host_file, bytes, size));

    if (!reads && result > 0)
        mapped_files_note_write(process, host_file, offset == AT_FILE_POSITION ? -1 : offset + result, result);
    if (result == -EPIPE && !process_ignores(process, SIGPIPE) && !(process->blocked_signals >> (SIGPIPE - 1) & 1))
        process_exit(process, STATUS_OF_SIGNAL + SIGPIPE);
    return result;
}
