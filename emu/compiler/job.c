#include "emu/compiler/job.h"

#include "emu/runtime/limits.h"
#include "emu/runtime/quotas.h"
#include "emu/support/error.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIN_MEMORY ((uint64_t)1 << 30)
#define MAX_MEMORY ((uint64_t)4 << 30)
#define OUTPUT "unit.so"

/* How many times its limit a job may take by the clock, on a busy machine or with a compiler that hangs. */
enum { FOREGROUND_PATIENCE = 2, BACKGROUND_PATIENCE = 20 };
/* Should its core turn out to be busy, a job in the background gets 4% of it. */
enum { BACKGROUND_NICENESS = 14 };
/* The compiler's descriptors are below this. Ours are not, so that none is taken for a closed standard stream. */
enum { FIRST_OWN_FILE = 4 };
enum { POLL_MILLISECONDS = 4 };

static int moved_up(int file)
{
    if (file < 0 || file >= FIRST_OWN_FILE)
        return file;
    const int moved = fcntl(file, F_DUPFD_CLOEXEC, FIRST_OWN_FILE);
    close(file);
    return moved;
}

static bool fail_starting(hexwave_error *error, int cause)
{
    return fail(error, HEXWAVE_BAD_INPUT, "cannot start the C compiler: %s", strerror(cause));
}

bool job_open(struct job *job, const struct toolchain *toolchain, hexwave_error *error)
{
    *job = (struct job){.files = {-1, -1}, .start = seconds_now()};
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, job->files) == 0;
    job->files[JOB_MESSAGES] = memfd_create("hexwave-compile", MFD_CLOEXEC);
    job->files[JOB_SOURCE] = memfd_create("hexwave-compile", MFD_CLOEXEC);
    job->files[JOB_FOLDER] = job_folder_create(toolchain->temporary, job->folder);
    for (int i = 0; i < JOB_FILES; i++) {
        job->files[i] = moved_up(job->files[i]);
        is_open &= job->files[i] >= 0;
    }
    /* Once the lifeline is shut down or closed, the kernel sends this signal to the far end's owner. */
    const int far_end = job->files[JOB_FAR_END];
    return (is_open && fcntl(far_end, F_SETSIG, SIGKILL) == 0 && fcntl(far_end, F_SETFL, O_ASYNC) == 0) ||
           fail_starting(error, errno);
}

static int spawn(struct job *job, char *const *argv, char *const *environment)
{
    static const int given[FIRST_OWN_FILE] = {JOB_SOURCE, JOB_MESSAGES, JOB_MESSAGES, JOB_FAR_END};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int problem = posix_spawn_file_actions_addfchdir_np(&actions, job->files[JOB_FOLDER]);
    for (int i = 0; i < FIRST_OWN_FILE; i++)
        problem = problem ?: posix_spawn_file_actions_adddup2(&actions, job->files[given[i]], i);
#if __GLIBC_PREREQ(2, 34)
    problem = problem ?: posix_spawn_file_actions_addclosefrom_np(&actions, FIRST_OWN_FILE);
#endif
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETPGROUP);
    problem = problem ?: posix_spawn(&job->leader, argv[0], &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

static uint64_t within_own_limit(int resource, uint64_t wanted)
{
    struct rlimit own;
    return getrlimit(resource, &own) == 0 ? MIN(wanted, own.rlim_max) : wanted;
}

bool job_start(struct job *job, const struct toolchain *toolchain, const char *source, const char *flag, unsigned limit,
               bool is_background, hexwave_error *error)
{
    job->limit = limit;
    job->is_background = is_background;
    job_folders_sweep(toolchain->temporary);
    if (!file_write(job->files[JOB_SOURCE], source, strlen(source)) || lseek(job->files[JOB_SOURCE], 0, SEEK_SET) != 0)
        return fail_starting(error, errno);
    const uint64_t half_of_memory = usable_memory("") / 2;
    struct string_list argv = {0};
    STRING_LIST_ADD(&argv, toolchain->prlimit.items[0], "--core=0");
    string_list_add(&argv, "--cpu=%" PRIu64, within_own_limit(RLIMIT_CPU, limit));
    string_list_add(&argv, "--as=%" PRIu64,
                    within_own_limit(RLIMIT_AS, MIN(MAX(half_of_memory, MIN_MEMORY), MAX_MEMORY)));
    STRING_LIST_ADD(&argv, "--");
    string_list_extend(&argv, (const char *const *)toolchain->command.items);
    STRING_LIST_ADD(&argv, "-o", OUTPUT);
    if (flag)
        string_list_add(&argv, "%s", flag);
    const int problem = argv.out_of_memory ? ENOMEM : spawn(job, argv.items, toolchain->environment.items);
    string_list_free(&argv);
    if (problem)
        return fail_starting(error, problem);
    fcntl(job->files[JOB_FAR_END], F_SETOWN, -job->leader);
    if (is_background)
        setpriority(PRIO_PGRP, (id_t)job->leader, BACKGROUND_NICENESS);
    return true;
}

/* False too if the application has reaped it. */
static bool is_running(pid_t child)
{
    siginfo_t ended = {0};
    return waitid(P_PID, (id_t)child, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && !ended.si_pid;
}

/* JOB_BUILT if it has ended by itself, however. */
static enum job_outcome await_end(const struct job *job)
{
    const double deadline = job->start + job->limit * (job->is_background ? BACKGROUND_PATIENCE : FOREGROUND_PATIENCE);
    struct pollfd cancellation = {job->files[JOB_FAR_END], POLLIN};
    while (is_running(job->leader)) {
        if (poll(&cancellation, 1, POLL_MILLISECONDS) > 0)
            return JOB_CANCELLED;
        if (seconds_now() > deadline)
            return job->is_background ? JOB_CANCELLED : JOB_TOO_SLOW;
    }
    return JOB_BUILT;
}

static void read_back(int descriptor, struct file *file)
{
    hexwave_error ignored;
    if (lseek(descriptor, 0, SEEK_END) > 0)
        file_read(descriptor, "", file, &ignored);
}

/* With no exit status to go by: a linker makes its output executable only once that is whole. */
static bool read_output(struct job *job, bool has_status)
{
    const int output = openat(job->files[JOB_FOLDER], OUTPUT, O_RDONLY | O_CLOEXEC);
    if (output < 0)
        return false;
    struct stat status;
    if (has_status || (fstat(output, &status) == 0 && status.st_mode & S_IXUSR))
        read_back(output, &job->object);
    close(output);
    return job->object.size;
}

enum job_outcome job_finish(struct job *job)
{
    const enum job_outcome outcome = await_end(job);
    if (is_running(job->leader))
        kill(-job->leader, SIGKILL);
    job_cancel(job);
    struct rusage usage;
    int status = 0;
    const bool has_status = TEMP_FAILURE_RETRY(wait4(job->leader, &status, 0, &usage)) == job->leader;
    if (has_status)
        job->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    else
        job->cpu_seconds = seconds_now() - job->start;
    read_back(job->files[JOB_MESSAGES], &job->messages);
    if (outcome != JOB_BUILT || (status == 0 && read_output(job, has_status)))
        return outcome;
    return job->cpu_seconds > 0.9 * job->limit ? JOB_TOO_SLOW : JOB_FAILED;
}

void job_cancel(const struct job *job) { shutdown(job->files[JOB_LIFELINE], SHUT_WR); }

void job_abandon(struct job *job)
{
    for (int i = 0; i < JOB_FILES; i++)
        if (job->files[i] >= 0)
            close(job->files[i]);
}

void job_close(struct job *job)
{
    if (job->files[JOB_FOLDER] >= 0)
        remove_tree(job->folder);
    job_abandon(job);
}
