#include "emu/api/clang.h"

#include "emu/support/error.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_MESSAGE = 3500 };

/* Returns 0 or an errno. clang waits for its linker, so it must not inherit an ignored SIGCHLD. */
static int spawn(char *const *words, int log, pid_t *child)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, log, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, log, STDERR_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    sigset_t defaults;
    sigemptyset(&defaults);
    sigaddset(&defaults, SIGCHLD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigdefault(&attributes, &defaults);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF);
    int problem = posix_spawnp(child, words[0], &actions, &attributes, words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return problem;
}

/* Runs the command to its end and collects its output. Returns 0 or an errno. Where the caller ignores SIGCHLD or reaps
 * every child, the status is lost, and reads as 0. */
static int run_command(char *const *words, int *status, struct file *said)
{
    int log = memfd_create("clang", MFD_CLOEXEC);
    if (log < 0)
        return errno;
    pid_t child;
    int problem = spawn(words, log, &child);
    if (problem == 0) {
        if (TEMP_FAILURE_RETRY(waitpid(child, status, 0)) != child)
            *status = 0;
        if (lseek(log, 0, SEEK_END) > 0)
            file_read(log, "clang's output", said, &(hexwave_error){0});
    }
    close(log);
    return problem;
}

static long highest_numbered_clang(void)
{
    const char *path = getenv("PATH");
    char *folders = strdup(path ? path : ""), *rest = folders;
    long highest = 0;
    for (char *folder = strsep(&rest, ":"); folder; folder = strsep(&rest, ":")) {
        DIR *listing = opendir(folder);
        if (!listing)
            continue;
        for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
            char *end = NULL;
            long version = strncmp(entry->d_name, "clang-", 6) == 0 ? strtol(entry->d_name + 6, &end, 10) : 0;
            if (version > highest && !*end && faccessat(dirfd(listing), entry->d_name, X_OK, 0) == 0)
                highest = version;
        }
        closedir(listing);
    }
    free(folders);
    return highest;
}

static long plain_clang_version(void)
{
    struct file said = {0};
    char version[8] = "";
    int status;
    run_command((char *[]){"clang", "-dumpversion", NULL}, &status, &said);
    if (said.size > 0)
        memcpy(version, said.bytes, said.size < sizeof version ? said.size : sizeof version - 1);
    file_close(&said);
    return strtol(version, NULL, 10);
}

void add_newest_clang(struct words *command)
{
    long numbered = highest_numbered_clang();
    if (numbered > 0 && numbered >= plain_clang_version())
        words_add(command, "clang-%ld", numbered);
    else
        words_add(command, "clang");
}

/* Where all would not fit, warnings must not crowd out the first error. */
static void add_errors(hexwave_error *error, struct file said)
{
    const char *text = (const char *)said.bytes, *end = text + said.size;
    const char *first = said.size > MAX_MESSAGE ? memmem(text, said.size, "error: ", strlen("error: ")) : NULL;
    const char *line_before = first ? memrchr(text, '\n', (size_t)(first - text)) : NULL;
    if (line_before)
        text = line_before + 1;
    while (end > text && end[-1] == '\n')
        end--;
    error_add(error, ":\n%.*s", end - text < MAX_MESSAGE ? (int)(end - text) : MAX_MESSAGE, text);
}

bool run_clang(const struct words *command, const char *source, const char *output, bool shows_warnings,
               hexwave_error *error)
{
    struct words whole = {0};
    words_add_list(&whole, (const char *const *)command->at);
    words_add(&whole, "%s%s", source[0] == '-' || source[0] == '@' ? "./" : "", source); /* never an option */
    WORDS_ADD(&whole, "-o", output);
    if (command->out_of_memory || whole.out_of_memory) {
        words_free(&whole);
        return fail_no_memory(error);
    }
    struct file said = {0};
    int status = 0, problem = run_command(whole.at, &status, &said);
    words_free(&whole);
    if (problem != 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s to compile %s: %s", command->at[0], source,
                    strerror(problem));

    bool done = status == 0 && access(output, F_OK) == 0; /* clang leaves no output when it fails */
    if (!done)
        fail(error, HEXWAVE_BAD_INPUT, "%s does not compile to an object with %s", source, command->at[0]);
    if (!done && said.size > 0)
        add_errors(error, said);
    else if (shows_warnings && said.size > 0)
        fwrite(said.bytes, 1, said.size, stderr);
    file_close(&said);
    return done;
}
