#include "emu/tools/cli/exec_process.h"

#include "emu/support/error.h"
#include "semantics/bits.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SIGNAL_STATUS_BASE = 128, POLLS_A_SECOND = 100 };

/* Job control has to stop the command as well. */
static sigset_t awaited_signals(void)
{
    static const int job_control[] = {SIGTSTP, SIGTTIN, SIGTTOU, SIGCONT};
    sigset_t signals;
    sigfillset(&signals);
    for (size_t i = 0; i < ARRAY_LEN(job_control); i++)
        sigdelset(&signals, job_control[i]);
    return signals;
}

static bool is_request_to_stop(int number) { return number == SIGINT || number == SIGTERM; }

/* The terminal signals the whole process group. */
static bool program_has_it_already(const siginfo_t *signal, pid_t program)
{
    if (signal->si_code == SI_KERNEL)
        return signal->si_signo == SIGINT || signal->si_signo == SIGQUIT || signal->si_signo == SIGWINCH;
    return signal->si_signo == SIGCHLD || signal->si_pid == program;
}

/* posix_spawn cannot ask for a signal at the parent's death. */
static _Noreturn void become_program(char **argv, const sigset_t *mask, pid_t command)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != command)
        raise(SIGKILL);
    signal(SIGPIPE, SIG_DFL); /* main ignores these two */
    signal(SIGXFSZ, SIG_DFL);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(argv[0], argv);
    fprintf(stderr, "hexwave: cannot start %s: %s\n", argv[0], strerror(errno));
    _exit(HEXWAVE_BAD_INPUT);
}

static bool await_program(const char *name, pid_t program, const sigset_t *signals, int *exit_status,
                          hexwave_error *error)
{
    int status;
    bool asked_to_stop = false;
    for (pid_t ended; (ended = waitpid(program, &status, WNOHANG)) != program;) {
        siginfo_t signal;
        if (ended < 0)
            return fail(error, HEXWAVE_BAD_INPUT, "cannot wait for %s: %s", name, strerror(errno));
        if (sigwaitinfo(signals, &signal) < 0)
            continue;
        asked_to_stop |= is_request_to_stop(signal.si_signo);
        if (!program_has_it_already(&signal, program))
            kill(program, signal.si_signo);
    }
    *exit_status = WEXITSTATUS(status);
    if (WIFEXITED(status))
        return true;
    int number = WTERMSIG(status);
    if (asked_to_stop && is_request_to_stop(number))
        return fail(error, HEXWAVE_STOPPED, "%s was stopped: %s", name, strsignal(number));
    return fail(error, SIGNAL_STATUS_BASE + number, "%s ended on the host: %s", name, strsignal(number));
}

static bool await_runtimes(const char *name, int shm_file, const sigset_t *signals, hexwave_error *error)
{
    for (uint64_t polls = 0; flock(shm_file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK; polls++) {
        if (polls == POLLS_A_SECOND)
            fprintf(stderr, "hexwave: %s has ended; waiting for the HIP processes that it started\n", name);
        int number = sigtimedwait(signals, NULL, &(struct timespec){.tv_nsec = 1000000000 / POLLS_A_SECOND});
        if (is_request_to_stop(number) || number == SIGHUP || number == SIGQUIT)
            return fail(error, HEXWAVE_STOPPED, "the HIP processes of %s were stopped: %s", name, strsignal(number));
    }
    return true;
}

bool run_program(char **argv, int shm_file, int *exit_status, hexwave_error *error)
{
    sigset_t signals = awaited_signals(), mask;
    signal(SIGCHLD, SIG_DFL); /* while it is ignored, the kernel discards a child's status */
    sigprocmask(SIG_BLOCK, &signals, &mask);
    pid_t command = getpid(), program = fork();
    if (program == 0)
        become_program(argv, &mask, command);
    if (program < 0)
        return fail(error, HEXWAVE_BAD_INPUT, "cannot start %s: %s", argv[0], strerror(errno));
    return await_program(argv[0], program, &signals, exit_status, error) &&
           (*exit_status != 0 || await_runtimes(argv[0], shm_file, &signals, error));
}
