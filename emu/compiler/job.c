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
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define MIN_MEMORY ((uint64_t)1 << 30)
#define MAX_MEMORY ((uint64_t)4 << 30)

/* How many times its limit a job may take by the clock, on a busy machine or with a compiler that hangs. */
enum { FOREGROUND_PATIENCE = 2, BACKGROUND_PATIENCE = 20 };
/* Should its core turn out to be busy, a job in the background gets 4% of it. */
enum { BACKGROUND_NICENESS = 14 };
/* The supervisor's descriptors are below this. Ours are not, so that none is taken for a closed standard stream. */
enum { FIRST_OWN_FILE = 5 };

/* A shell supervises the compiler, since forking a large application is slow. It leads a process group, and reads a
 * socket that ends when we close it or die. It then ends the group and removes the temporary files. The verdict comes
 * back over the socket, since the application may reap our children. */
static const char supervisor[] =
    "folder=$1 seconds=$2 kibibytes=$3 niceness=$4\n"
    "shift 4\n"
    "command -p mkdir -m 700 \"$folder\" || exit\n"
    "(\n"
    "    { ulimit -c 0; ulimit -t $seconds; ulimit -v $kibibytes; } 2>/dev/null\n"
    "    cd \"$folder\" && TMPDIR=$folder command -p nice -n $niceness \"$@\" -o unit.so <&3 >&2 3<&- 4>&- &&\n"
    "        command -p cat unit.so >&4 && echo built || echo failed\n"
    ") &\n"
    "read -r nothing\n"
    "trap '' TERM HUP\n"
    "kill -TERM -$$\n"
    "kill -KILL $! 2>/dev/null\n"
    "wait\n"
    "command -p rm -rf \"$folder\"\n"
    "kill -KILL -$$\n";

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

bool job_open(struct job *job, hexwave_error *error)
{
    *job = (struct job){.files = {-1, -1}, .start = seconds_now()};
    bool is_open = socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, job->files) == 0;
    for (int i = 0; i < JOB_FILES; i++) {
        job->files[i] = moved_up(i <= JOB_FAR_END ? job->files[i] : memfd_create("hexwave-compile", MFD_CLOEXEC));
        is_open &= job->files[i] >= 0;
    }
    return is_open || fail_starting(error, errno);
}

static int spawn_supervisor(struct job *job, char *const *argv, char *const *environment)
{
    static const int given[FIRST_OWN_FILE] = {JOB_FAR_END, JOB_FAR_END, JOB_MESSAGES, JOB_SOURCE, JOB_OBJECT};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    int problem = 0;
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
    problem = problem ?: posix_spawn(&job->supervisor, "/bin/sh", &actions, &attributes, argv, environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

bool job_start(struct job *job, const struct toolchain *toolchain, const char *source, const char *flag, unsigned limit,
               bool is_background, hexwave_error *error)
{
    job->limit = limit;
    job->is_background = is_background;
    uint64_t random;
    if (getrandom(&random, sizeof random, 0) != sizeof random ||
        !file_write(job->files[JOB_SOURCE], source, strlen(source)) || lseek(job->files[JOB_SOURCE], 0, SEEK_SET) != 0)
        return fail_starting(error, errno);
    const uint64_t half_of_memory = usable_memory("") / 2;
    struct string_list argv = {0};
    STRING_LIST_ADD(&argv, "sh", "-c", supervisor, "hexwave-compile");
    string_list_add(&argv, "%s/hexwave-%016" PRIx64, toolchain->temporary, random);
    string_list_add(&argv, "%u", limit);
    string_list_add(&argv, "%" PRIu64, MIN(MAX(half_of_memory, MIN_MEMORY), MAX_MEMORY) >> 10);
    string_list_add(&argv, "%d", is_background ? BACKGROUND_NICENESS : 0);
    string_list_extend(&argv, (const char *const *)toolchain->command.items);
    if (flag)
        string_list_add(&argv, "%s", flag);
    const int problem = argv.out_of_memory ? ENOMEM : spawn_supervisor(job, argv.items, toolchain->environment.items);
    string_list_free(&argv);
    const int far_end = job->files[JOB_FAR_END];
    job->files[JOB_FAR_END] = -1;
    close(far_end);
    return problem == 0 || fail_starting(error, problem);
}

static enum job_outcome await_verdict(const struct job *job)
{
    const double deadline = job->start + job->limit * (job->is_background ? BACKGROUND_PATIENCE : FOREGROUND_PATIENCE);
    struct pollfd lifeline = {job->files[JOB_LIFELINE], POLLIN};
    while (poll(&lifeline, 1, 1000) <= 0)
        if (seconds_now() > deadline)
            return job->is_background ? JOB_CANCELLED : JOB_TOO_SLOW;
    char verdict[16];
    return recv(lifeline.fd, verdict, sizeof verdict, 0) > 0 && verdict[0] == 'b' ? JOB_BUILT : JOB_FAILED;
}

static void read_back(int descriptor, struct file *file)
{
    hexwave_error ignored;
    if (lseek(descriptor, 0, SEEK_END) > 0)
        file_read(descriptor, "", file, &ignored);
}

enum job_outcome job_finish(struct job *job)
{
    const enum job_outcome outcome = await_verdict(job);
    job_cancel(job);
    struct rusage usage;
    if (TEMP_FAILURE_RETRY(wait4(job->supervisor, NULL, 0, &usage)) == job->supervisor)
        job->cpu_seconds = (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
                           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) * 1e-6;
    else
        job->cpu_seconds = seconds_now() - job->start;
    read_back(job->files[JOB_MESSAGES], &job->messages);
    if (outcome == JOB_BUILT)
        read_back(job->files[JOB_OBJECT], &job->object);
    return outcome == JOB_FAILED && job->cpu_seconds > 0.9 * job->limit ? JOB_TOO_SLOW : outcome;
}

void job_cancel(const struct job *job) { shutdown(job->files[JOB_LIFELINE], SHUT_WR); }

void job_close(struct job *job)
{
    for (int i = 0; i < JOB_FILES; i++)
        if (job->files[i] >= 0)
            close(job->files[i]);
}
