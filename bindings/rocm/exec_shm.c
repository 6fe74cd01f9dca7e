#include "bindings/rocm/exec_shm.h"

#include "emu/support/error.h"
#include "emu/support/process.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PATH_SIZE = 64 };

static bool find_among_descriptors(pid_t process, char path[PATH_SIZE])
{
    static const char wanted[] = "/memfd:" SHM_NAME;
    char link[sizeof wanted - 1];
    glob_t descriptors = {0};
    bool found = false;
    snprintf(path, PATH_SIZE, "/proc/%d/fd/*", process);
    glob(path, GLOB_NOSORT, NULL, &descriptors);
    for (size_t i = 0; i < descriptors.gl_pathc && !found; i++) {
        snprintf(path, PATH_SIZE, "%s", descriptors.gl_pathv[i]);
        found = readlink(path, link, sizeof link) == sizeof link && memcmp(link, wanted, sizeof link) == 0;
    }
    globfree(&descriptors);
    return found;
}

/* For a process whose environment was cleared. /proc/PID/stat reads "PID (NAME) STATE PARENT ...". */
static bool find_among_ancestors(char path[PATH_SIZE])
{
    for (pid_t process = getppid(); process > 0;) {
        char line[128] = "";
        snprintf(path, PATH_SIZE, "/proc/%d/stat", process);
        int file = open(path, O_RDONLY | O_CLOEXEC);
        if (file < 0)
            return false;
        const char *name_end = read(file, line, sizeof line - 1) > 0 ? strrchr(line, ')') : NULL;
        close(file);
        if (strstr(line, " (hexwave) ") && find_among_descriptors(process, path))
            return true;
        process = name_end ? (pid_t)strtol(name_end + strlen(") S"), NULL, 10) : 0;
    }
    return false;
}

/* The mapping keeps the file, and with it the flock, after the descriptor is closed. */
bool exec_shm_join(struct exec_shm **shm, hexwave_error *error)
{
    char found[PATH_SIZE];
    const char *path = getenv(SHM_VARIABLE);
    if (!path && !find_among_ancestors(found))
        return true;
    int file = open(path ? path : found, O_RDWR | O_CLOEXEC);
    void *memory = MAP_FAILED;
    if (file >= 0 && lseek(file, 0, SEEK_END) == sizeof **shm && flock(file, LOCK_SH | LOCK_NB) == 0)
        memory = mmap(NULL, sizeof **shm, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (file >= 0)
        close(file);
    if (memory == MAP_FAILED)
        return fail(error, HEXWAVE_BAD_INPUT,
                    "%s cannot report to `hexwave exec`, which has ended, or is of another user, PID namespace or "
                    "version\n  start this process with a `hexwave exec` of its own",
                    program_invocation_short_name);
    *shm = memory;
    return true;
}

/* Each process that dies here passes the mutex to the next. */
static void *die_with_command(void *shm)
{
    pthread_mutex_lock(&((struct exec_shm *)shm)->command_lives);
    kill(getpid(), SIGKILL);
    return NULL;
}

bool exec_shm_follow_command(struct exec_shm *shm, hexwave_error *error)
{
    pthread_t thread;
    int problem = thread_spawn(&thread, NULL, die_with_command, shm);
    return problem == 0 || fail(error, HEXWAVE_BAD_INPUT, "cannot start a thread: %s", strerror(problem));
}

static void lock(struct exec_shm *shm)
{
    if (pthread_mutex_lock(&shm->lock) == EOWNERDEAD)
        pthread_mutex_consistent(&shm->lock);
}

void exec_shm_add_skipped(struct exec_shm *shm, const hexwave_error *cause)
{
    lock(shm);
    if (shm->skipped == 0)
        shm->first_skipped = *cause;
    shm->skipped++;
    pthread_mutex_unlock(&shm->lock);
}

void exec_shm_note_offer(struct exec_shm *shm, const char *target, bool is_taken)
{
    lock(shm);
    snprintf(shm->offered_gpu, sizeof shm->offered_gpu, "%s", target);
    shm->has_used_gpu |= is_taken;
    pthread_mutex_unlock(&shm->lock);
}

/* The table has more slots than all targets have opcodes. */
static struct shm_opcode *slot_for(struct exec_shm *shm, const char *name)
{
    size_t hash = 0;
    for (const char *letter = name; *letter; letter++)
        hash = hash * 33 + (unsigned char)*letter;
    for (;; hash++) {
        struct shm_opcode *slot = &shm->opcodes[hash % SHM_OPCODE_SLOTS];
        if (!*slot->name)
            snprintf(slot->name, sizeof slot->name, "%s", name);
        if (strncmp(slot->name, name, sizeof slot->name - 1) == 0)
            return slot;
    }
}

void exec_shm_add_launch(struct exec_shm *shm, const char *target, const hexwave_result *result,
                         hexwave_compile_stats compiled, bool has_findings)
{
    lock(shm);
    snprintf(shm->target, sizeof shm->target, "%s", target);
    shm->launches_with_findings += has_findings;
    shm->instructions += result->instructions;
    shm->seconds += result->seconds;
    shm->compiled_instructions += compiled.instructions;
    shm->compile_seconds += compiled.seconds;
    if (compiled.problem && !*shm->compile_problem)
        snprintf(shm->compile_problem, sizeof shm->compile_problem, "%s", compiled.problem);
    for (size_t i = 0; i < result->opcode_count; i++)
        slot_for(shm, result->opcodes[i].opcode)->count += result->opcodes[i].count;
    pthread_mutex_unlock(&shm->lock);
}
