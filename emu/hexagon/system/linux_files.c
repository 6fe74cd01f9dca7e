/* Linux calls on files and directories. */
#include "emu/hexagon/system/files.h"
#include "emu/hexagon/system/linux.h"
#include "semantics/bits.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The flags of `open` whose values differ between hosts. */
enum { GUEST_DIRECT = 040000, GUEST_LARGEFILE = 0100000, GUEST_DIRECTORY = 0200000, GUEST_NOFOLLOW = 0400000 };
enum { VARYING_FLAGS = GUEST_DIRECT | GUEST_LARGEFILE | GUEST_DIRECTORY | GUEST_NOFOLLOW };
enum { KERNEL_TERMIOS_BYTES = 36 };

struct guest_stat {
    uint64_t device, inode;
    uint32_t mode, links, user, group;
    uint64_t special_device, padding;
    int64_t size, block_size, blocks;
    int32_t times[3][2];
    uint32_t unused[2];
};

static int64_t wide(const uint32_t *pair) { return (int64_t)(pair[0] | (uint64_t)pair[1] << 32); }

static int host_flags(uint32_t flags)
{
    return (int)(flags & ~VARYING_FLAGS) | (flags & GUEST_DIRECTORY ? O_DIRECTORY : 0) |
           (flags & GUEST_NOFOLLOW ? O_NOFOLLOW : 0);
}

/* Opening and closing */

static int32_t call_openat(struct process *process, const uint32_t *in)
{
    return files_open(process, files_directory(process, in[0]), in[1], host_flags(in[2]), in[3]);
}

static int32_t call_close(struct process *process, const uint32_t *in) { return files_close(process, in[0]); }

static int copy_of(const struct process *process, uint32_t file)
{
    return fcntl(files_host(process, file), F_DUPFD_CLOEXEC, STANDARD_FILES);
}

static int32_t call_dup(struct process *process, const uint32_t *in)
{
    return files_adopt(process, copy_of(process, in[0]), 0);
}

static int32_t call_dup3(struct process *process, const uint32_t *in)
{
    if (in[0] == in[1] || in[1] >= MAX_FILES)
        return in[0] == in[1] ? -EINVAL : -EBADF;
    int copy = copy_of(process, in[0]);
    if (copy >= 0)
        files_close(process, in[1]);
    return files_adopt(process, copy, in[1]);
}

static int32_t call_pipe2(struct process *process, const uint32_t *in)
{
    int ends[2];
    if (!process_bytes(process, in[0], sizeof ends, ACCESS_WRITE))
        return -EFAULT;
    if (pipe2(ends, host_flags(in[1]) | O_CLOEXEC) != 0)
        return -errno;
    for (int i = 0; i < 2; i++)
        ends[i] = files_adopt(process, ends[i], 0);
    if (ends[1] >= 0)
        return process_put(process, in[0], ends, sizeof ends);
    files_close(process, ends[0]);
    return ends[1];
}

static int32_t call_fcntl(struct process *process, const uint32_t *in)
{
    int file = files_host(process, in[0]);
    if (file == NO_FILE)
        return -EBADF;
    switch (in[1]) {
    case F_DUPFD:
    case F_DUPFD_CLOEXEC: return files_adopt(process, copy_of(process, in[0]), in[2]);
    case F_GETFD:
    case F_SETFD: return 0; /* its one flag concerns exec */
    case F_GETFL: return process_result(fcntl(file, F_GETFL) & ~VARYING_FLAGS);
    case F_SETFL: return process_result(fcntl(file, F_SETFL, in[2] & (O_APPEND | O_NONBLOCK)));
    default: return -EINVAL;
    }
}

/* Only the two questions that tell a C library whether it has a terminal. */
static int32_t call_ioctl(struct process *process, const uint32_t *in)
{
    if (in[1] != TIOCGWINSZ && in[1] != TCGETS)
        return -ENOTTY;
    uint8_t answer[KERNEL_TERMIOS_BYTES];
    if (ioctl(files_host(process, in[0]), in[1], answer) != 0)
        return -errno;
    return process_put(process, in[2], answer, in[1] == TCGETS ? sizeof answer : sizeof(struct winsize));
}

/* Contents */

static int32_t call_read(struct process *process, const uint32_t *in)
{
    return files_transfer(process, in[0], in[1], in[2], AT_FILE_POSITION, ACCESS_WRITE);
}

static int32_t call_write(struct process *process, const uint32_t *in)
{
    return files_transfer(process, in[0], in[1], in[2], AT_FILE_POSITION, ACCESS_READ);
}

static int32_t call_pread(struct process *process, const uint32_t *in)
{
    return wide(&in[4]) < 0 ? -EINVAL : files_transfer(process, in[0], in[1], in[2], wide(&in[4]), ACCESS_WRITE);
}

static int32_t call_pwrite(struct process *process, const uint32_t *in)
{
    return wide(&in[4]) < 0 ? -EINVAL : files_transfer(process, in[0], in[1], in[2], wide(&in[4]), ACCESS_READ);
}

static bool has_input(int host_file)
{
    int waiting = 1;
    ioctl(host_file, FIONREAD, &waiting);
    return waiting != 0;
}

static int32_t transfer_pieces(struct process *process, const uint32_t *in, enum access access)
{
    if (in[2] > IOV_MAX)
        return -EINVAL;
    uint32_t total = 0;
    for (uint32_t i = 0; i < in[2]; i++) {
        struct {
            uint32_t address, size;
        } piece;
        int32_t moved = process_get(process, in[1] + i * sizeof piece, &piece, sizeof piece);
        if (moved == 0 && piece.size > INT32_MAX - total)
            moved = -EINVAL;
        /* A read that has something to show must not wait for more. */
        if (moved == 0 && (total == 0 || access == ACCESS_READ || has_input(files_host(process, in[0]))))
            moved = files_transfer(process, in[0], piece.address, piece.size, AT_FILE_POSITION, access);
        if (moved < 0)
            return total != 0 ? (int32_t)total : moved;
        total += moved;
        if ((uint32_t)moved < piece.size)
            break;
    }
    return (int32_t)total;
}

static int32_t call_readv(struct process *process, const uint32_t *in)
{
    return transfer_pieces(process, in, ACCESS_WRITE);
}

static int32_t call_writev(struct process *process, const uint32_t *in)
{
    return transfer_pieces(process, in, ACCESS_READ);
}

static int32_t call_llseek(struct process *process, const uint32_t *in)
{
    int64_t position = lseek(files_host(process, in[0]), wide((const uint32_t[]){in[2], in[1]}), (int)in[4]);
    return position < 0 ? -errno : process_put(process, in[3], &position, sizeof position);
}

static int32_t call_ftruncate(struct process *process, const uint32_t *in)
{
    return process_result(ftruncate(files_host(process, in[0]), wide(&in[2])));
}

static int32_t call_truncate(struct process *process, const uint32_t *in)
{
    int32_t file = files_open(process, process->directory, in[0], O_WRONLY | O_NONBLOCK, 0);
    if (file < 0)
        return file;
    int32_t result = call_ftruncate(process, (const uint32_t[]){file, 0, in[2], in[3]});
    files_close(process, file);
    return result;
}

static int32_t call_fsync(struct process *process, const uint32_t *in)
{
    return process_result(fsync(files_host(process, in[0])));
}

/* Status */

static int32_t put_status(struct process *process, int host_file, const char *path, int flags, uint32_t address)
{
    struct stat status;
    if (fstatat(host_file, path, &status, flags) != 0)
        return -errno;
    struct guest_stat answer = {
        .device = status.st_dev,
        .inode = status.st_ino,
        .mode = status.st_mode,
        .links = status.st_nlink,
        .user = status.st_uid,
        .group = status.st_gid,
        .special_device = status.st_rdev,
        .size = status.st_size,
        .block_size = status.st_blksize,
        .blocks = status.st_blocks,
        .times = {{status.st_atim.tv_sec, status.st_atim.tv_nsec},
                  {status.st_mtim.tv_sec, status.st_mtim.tv_nsec},
                  {status.st_ctim.tv_sec, status.st_ctim.tv_nsec}},
    };
    return process_put(process, address, &answer, sizeof answer);
}

static int32_t call_fstat(struct process *process, const uint32_t *in)
{
    return put_status(process, files_host(process, in[0]), "", AT_EMPTY_PATH, in[1]);
}

static int32_t call_fchmod(struct process *process, const uint32_t *in)
{
    return process_result(fchmod(files_host(process, in[0]), in[1]));
}

static int32_t call_umask(struct process *process, const uint32_t *in)
{
    unsigned old = process->umask;
    process->umask = in[0] & ACCESSPERMS;
    return (int32_t)old;
}

/* Directories */

static int32_t call_getdents(struct process *process, const uint32_t *in)
{
    void *entries = process_bytes(process, in[1], in[2], ACCESS_WRITE);
    if (!entries)
        return -EFAULT;
    return process_result(syscall(SYS_getdents64, files_host(process, in[0]), entries, (size_t)in[2]));
}

static int32_t call_getcwd(struct process *process, const uint32_t *in)
{
    char link[32] = "/proc/self/cwd", path[PATH_MAX];
    if (process->directory != AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/fd/%d", process->directory);
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (length < 0 || length >= in[1])
        return length < 0 ? -errno : -ERANGE;
    path[length++] = 0;
    return process_put(process, in[0], path, length) == 0 ? (int32_t)length : -EFAULT;
}

static int32_t change_directory(struct process *process, int from, const char *path)
{
    int directory = openat(from, path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (directory < 0)
        return -errno;
    if (process->directory != AT_FDCWD)
        close(process->directory);
    process->directory = directory;
    return 0;
}

static int32_t call_chdir(struct process *process, const uint32_t *in)
{
    const char *path = process_string(process, in[0]);
    return path ? change_directory(process, process->directory, path) : -EFAULT;
}

static int32_t call_fchdir(struct process *process, const uint32_t *in)
{
    return change_directory(process, files_host(process, in[0]), ".");
}

enum {
    CALL_GETCWD = 17,
    CALL_DUP = 23,
    CALL_DUP3 = 24,
    CALL_FCNTL = 25,
    CALL_IOCTL = 29,
    CALL_MKDIRAT = 34,
    CALL_UNLINKAT = 35,
    CALL_SYMLINKAT = 36,
    CALL_LINKAT = 37,
    CALL_RENAMEAT = 38,
    CALL_TRUNCATE = 45,
    CALL_FTRUNCATE = 46,
    CALL_FACCESSAT = 48,
    CALL_CHDIR = 49,
    CALL_FCHDIR = 50,
    CALL_FCHMOD = 52,
    CALL_FCHMODAT = 53,
    CALL_OPENAT = 56,
    CALL_CLOSE = 57,
    CALL_PIPE2 = 59,
    CALL_GETDENTS = 61,
    CALL_LLSEEK = 62,
    CALL_READ = 63,
    CALL_WRITE = 64,
    CALL_READV = 65,
    CALL_WRITEV = 66,
    CALL_PREAD = 67,
    CALL_PWRITE = 68,
    CALL_READLINKAT = 78,
    CALL_FSTATAT = 79,
    CALL_FSTAT = 80,
    CALL_FSYNC = 82,
    CALL_FDATASYNC = 83,
    CALL_UMASK = 166,
    CALL_RENAMEAT2 = 276,
    CALL_STATX = 291,
};

static int32_t read_link(struct process *process, int directory, const char *path, const uint32_t *in)
{
    bool is_program = files_names_program(process_string(process, in[1])) && access(path, F_OK) == 0;
    char *target = process_bytes(process, in[2], in[3], ACCESS_WRITE);
    if (!target)
        return -EFAULT;
    if (!is_program)
        return process_result(readlinkat(directory, path, target, in[3]));
    size_t length = strnlen(path, in[3]);
    memcpy(target, path, length);
    return (int32_t)length;
}

/* The calls that start with a directory and a path. */
static int32_t call_on_path(struct process *process, const uint32_t *in)
{
    int directory = files_directory(process, in[0]);
    char translation[PATH_MAX];
    const char *path = files_path(process, in[1], translation);
    if (!path)
        return -EFAULT;
    switch (linux_call_number(process)) {
    case CALL_MKDIRAT: return process_result(mkdirat(directory, path, in[2] & ~process->umask));
    case CALL_UNLINKAT: return process_result(unlinkat(directory, process_string(process, in[1]), (int)in[2]));
    case CALL_FACCESSAT: return process_result(faccessat(directory, path, (int)in[2], 0));
    case CALL_FCHMODAT: return process_result(fchmodat(directory, path, in[2], 0));
    case CALL_FSTATAT: return put_status(process, directory, path, (int)in[3], in[2]);
    case CALL_READLINKAT: return read_link(process, directory, path, in);
    default: {
        struct statx status; /* the same on every architecture */
        if (statx(directory, path, (int)in[2], in[3], &status) != 0)
            return -errno;
        return process_put(process, in[4], &status, sizeof status);
    }
    }
}

static int32_t call_on_two_paths(struct process *process, const uint32_t *in)
{
    int from = files_directory(process, in[0]), to = files_directory(process, in[2]);
    char translation[PATH_MAX];
    const char *old_path = process_string(process, in[1]), *new_path = process_string(process, in[3]);
    if (!old_path || !new_path)
        return -EFAULT;
    switch (linux_call_number(process)) {
    case CALL_LINKAT:
        return process_result(linkat(from, files_path(process, in[1], translation), to, new_path, (int)in[4]));
    case CALL_RENAMEAT: return process_result(renameat(from, old_path, to, new_path));
    default: return process_result(renameat2(from, old_path, to, new_path, in[4]));
    }
}

static int32_t call_symlinkat(struct process *process, const uint32_t *in)
{
    const char *target = process_string(process, in[0]), *path = process_string(process, in[2]);
    return target && path ? process_result(symlinkat(target, files_directory(process, in[1]), path)) : -EFAULT;
}

linux_call *linux_file_call(uint32_t number)
{
    switch (number) {
    case CALL_GETCWD: return call_getcwd;
    case CALL_DUP: return call_dup;
    case CALL_DUP3: return call_dup3;
    case CALL_FCNTL: return call_fcntl;
    case CALL_IOCTL: return call_ioctl;
    case CALL_SYMLINKAT: return call_symlinkat;
    case CALL_UMASK: return call_umask;
    case CALL_TRUNCATE: return call_truncate;
    case CALL_FTRUNCATE: return call_ftruncate;
    case CALL_CHDIR: return call_chdir;
    case CALL_FCHDIR: return call_fchdir;
    case CALL_FCHMOD: return call_fchmod;
    case CALL_OPENAT: return call_openat;
    case CALL_CLOSE: return call_close;
    case CALL_PIPE2: return call_pipe2;
    case CALL_GETDENTS: return call_getdents;
    case CALL_LLSEEK: return call_llseek;
    case CALL_READ: return call_read;
    case CALL_WRITE: return call_write;
    case CALL_READV: return call_readv;
    case CALL_WRITEV: return call_writev;
    case CALL_PREAD: return call_pread;
    case CALL_PWRITE: return call_pwrite;
    case CALL_FSTAT: return call_fstat;
    case CALL_FSYNC:
    case CALL_FDATASYNC: return call_fsync;
    case CALL_MKDIRAT:
    case CALL_UNLINKAT:
    case CALL_FACCESSAT:
    case CALL_FCHMODAT:
    case CALL_READLINKAT:
    case CALL_FSTATAT:
    case CALL_STATX: return call_on_path;
    case CALL_LINKAT:
    case CALL_RENAMEAT:
    case CALL_RENAMEAT2: return call_on_two_paths;
    default: return NULL;
    }
}
