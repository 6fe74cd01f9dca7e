#include "emu/tools/fuzz/hexagon/qemu.h"

#include "emu/support/error.h"
#include "emu/support/process.h"
#include "emu/tools/fuzz/hexagon/program.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEFAULT_TIMEOUT_SECONDS = 5, POLL_MS = 1 };

static const char command[] = "qemu-hexagon";

/* Files in memory: the program is QEMU's standard input, and the images are its output. */
struct qemu {
    struct fuzz_peer peer;
    int program, images;
    double timeout;
};

static bool fail_system(hexwave_error *error, int problem)
{
    return fail(error, HEXWAVE_BAD_INPUT, "cannot run %s: %s", command, strerror(problem));
}

static bool replace_contents(int file, const char *bytes, size_t size, hexwave_error *error)
{
    return (ftruncate(file, 0) == 0 && lseek(file, 0, SEEK_SET) == 0 &&
            pwrite(file, bytes, size, 0) == (ssize_t)size) ||
           fail_system(error, errno);
}

static bool start(const struct qemu *qemu, pid_t *child, hexwave_error *error)
{
    char *arguments[] = {(char *)command, (char *)"/proc/self/fd/0", NULL};
    int problem = process_spawn(child, arguments, (int[]){qemu->program, qemu->images, STREAM_NULL});
    if (problem)
        return fail_system(error, problem);
    prlimit(*child, RLIMIT_CORE, &(struct rlimit){0, 0}, NULL); /* a case that faults is to leave no core file */
    return true;
}

static size_t images_written(const struct qemu *qemu)
{
    struct stat facts;
    return fstat(qemu->images, &facts) == 0 ? facts.st_size / IMAGE_BYTES : 0;
}

/* The status of the case that QEMU ended in, if it did not finish them all. */
static hexwave_status await(const struct qemu *qemu, pid_t child)
{
    int status = 0;
    double deadline = seconds_now() + qemu->timeout;
    for (size_t seen = 0; waitpid(child, &status, WNOHANG) == 0; poll(NULL, 0, POLL_MS)) {
        size_t written = images_written(qemu);
        if (written > seen) {
            seen = written;
            deadline = seconds_now() + qemu->timeout;
        } else if (seconds_now() > deadline) {
            kill(child, SIGKILL);
            waitpid(child, NULL, 0);
            return HEXWAVE_STOPPED;
        }
    }
    int signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    return signal == SIGSEGV ? HEXWAVE_BAD_ACCESS : signal == SIGBUS ? HEXWAVE_MISALIGNED : HEXWAVE_BAD_INSTRUCTION;
}

/* Answers the cases up to the first that QEMU dies in, and gives their number, or 0 on failure. */
static size_t run_process(const struct qemu *qemu, const struct fuzz_case *cases, struct fuzz_case *answers,
                          size_t count, hexwave_error *error)
{
    struct case_program program;
    pid_t child;
    bool started = hexagon_build_program(&program, cases, NULL, count, error) &&
                   replace_contents(qemu->program, program.bytes, program.size, error) &&
                   replace_contents(qemu->images, "", 0, error) && start(qemu, &child, error);
    free(program.bytes);
    if (!started)
        return 0;
    hexwave_status last_status = await(qemu, child);
    for (size_t i = 0; i < count; i++) {
        uint8_t image[IMAGE_BYTES];
        if (pread(qemu->images, image, IMAGE_BYTES, (off_t)i * IMAGE_BYTES) != IMAGE_BYTES) {
            answers[i].status = last_status;
            return i + 1;
        }
        answers[i].status = HEXWAVE_OK;
        hexagon_read_image(image, &answers[i]);
    }
    return count;
}

static bool run_batch(struct fuzz_peer *peer, const struct fuzz_case *cases, struct fuzz_case *answers, size_t count,
                      hexwave_error *error)
{
    for (size_t done = 0, more; done < count; done += more) {
        more = run_process((struct qemu *)peer, cases + done, answers + done, count - done, error);
        if (more == 0)
            return false;
    }
    return true;
}

static void close_qemu(struct fuzz_peer *peer)
{
    struct qemu *qemu = (struct qemu *)peer;
    if (qemu->program >= 0)
        close(qemu->program);
    if (qemu->images >= 0)
        close(qemu->images);
    free(qemu);
}

/* A QEMU that cannot run the harness would otherwise seem to refuse every case. */
static bool runs_empty_case(struct qemu *qemu, const struct fuzz_layout *layout, hexwave_error *error)
{
    struct fuzz_case empty = {0};
    bool runs = fuzz_case_init(&empty, layout, error) && run_process(qemu, &empty, &empty, 1, error);
    if (runs && empty.status == HEXWAVE_STOPPED)
        runs = fail(error, HEXWAVE_BAD_INPUT, "%s gave no answer within %g s", command, qemu->timeout);
    else if (runs && empty.status != HEXWAVE_OK)
        runs =
            fail(error, HEXWAVE_BAD_INPUT, "%s cannot run a program with HVX; it takes release 7.2 or later", command);
    fuzz_case_free(&empty);
    return runs;
}

struct fuzz_peer *qemu_open(const struct fuzz_layout *layout, double timeout_seconds, hexwave_error *error)
{
    struct qemu *qemu = malloc(sizeof *qemu);
    if (!qemu) {
        fail_no_memory(error);
        return NULL;
    }
    *qemu = (struct qemu){
        .peer = {.run = run_batch, .known_fault = qemu_known_fault, .limitation = qemu_limitation, .close = close_qemu},
        .timeout = timeout_seconds > 0 ? timeout_seconds : DEFAULT_TIMEOUT_SECONDS,
        .program = memfd_create("program", MFD_CLOEXEC),
        .images = memfd_create("images", MFD_CLOEXEC),
    };
    if (qemu->program >= 0 && qemu->images >= 0 ? runs_empty_case(qemu, layout, error) : fail_system(error, errno))
        return &qemu->peer;
    close_qemu(&qemu->peer);
    return NULL;
}
