#include "emu/support/process.h"

#include "emu/support/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

int process_spawn(pid_t *child, char *const *argv, const int streams[3])
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        if (streams[i] >= 0)
            posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    /* These come second: a descriptor that was given may itself have a standard stream's number. */
    for (int i = STDIN_FILENO; i <= STDERR_FILENO; i++)
        if (streams[i] == STREAM_NULL)
            posix_spawn_file_actions_addopen(&actions, i, "/dev/null", O_RDWR, 0);
    /* A child that waits for children of its own, as clang does, must not inherit an ignored SIGCHLD. */
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int problem = posix_spawnp(child, argv[0], &actions, &attributes, argv, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

long highest_version_on_path(const char *prefix)
{
    const char *path = getenv("PATH");
    char *folders = strdup(path ? path : ""), *rest = folders;
    long highest = 0;
    for (char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":")) {
        DIR *listing = opendir(folder);
        if (!listing)
            continue;
        for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
            char *end;
            long version = strtol(after_prefix(entry->d_name, prefix) ?: "", &end, 10);
            if (version > highest && !*end && faccessat(dirfd(listing), entry->d_name, X_OK, 0) == 0)
                highest = version;
        }
        closedir(listing);
    }
    free(folders);
    return highest;
}

int thread_spawn(pthread_t *thread, const pthread_attr_t *attributes, void *(*start)(void *), void *argument)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    int problem = pthread_create(thread, attributes, start, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return problem;
}

int process_run(char *const *argv, int *status, struct file *said)
{
    int log = memfd_create("output", MFD_CLOEXEC);
    if (log < 0)
        return errno;
    pid_t child;
    int problem = process_spawn(&child, argv, (int[]){STREAM_NULL, log, log});
    if (problem == 0) {
        if (TEMP_FAILURE_RETRY(waitpid(child, status, 0)) != child)
            *status = 0;
        if (lseek(log, 0, SEEK_END) > 0)
            file_read(log, argv[0], said, &(hexwave_error){0});
    }
    close(log);
    return problem;
}
