/* Linux calls on clocks, signals and the process itself, and the choice among all the calls. */
#include "emu/hexagon/system/linux.h"

#include "emu/hexagon/system/files.h"
#include "emu/support/error.h"
#include "semantics/bits.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

enum {
    CALL_EXIT = 93,
    CALL_EXIT_GROUP = 94,
    CALL_SET_TID_ADDRESS = 96,
    CALL_FUTEX = 98,
    CALL_SET_ROBUST_LIST = 99,
    CALL_NANOSLEEP = 101,
    CALL_CLOCK_GETTIME = 113,
    CALL_CLOCK_GETRES = 114,
    CALL_CLOCK_NANOSLEEP = 115,
    CALL_SCHED_GETAFFINITY = 123,
    CALL_SCHED_YIELD = 124,
    CALL_KILL = 129,
    CALL_TKILL = 130,
    CALL_TGKILL = 131,
    CALL_SIGALTSTACK = 132,
    CALL_SIGACTION = 134,
    CALL_SIGPROCMASK = 135,
    CALL_TIMES = 153,
    CALL_UNAME = 160,
    CALL_GETRUSAGE = 165,
    CALL_GETTIMEOFDAY = 169,
    CALL_GETPID = 172,
    CALL_GETPPID = 173,
    CALL_GETUID = 174,
    CALL_GETEUID = 175,
    CALL_GETGID = 176,
    CALL_GETEGID = 177,
    CALL_GETTID = 178,
    CALL_SOCKET = 198,
    CALL_SOCKETPAIR = 199,
    CALL_CLONE = 220,
    CALL_EXECVE = 221,
    CALL_PRLIMIT = 261,
    CALL_GETRANDOM = 278,
    CALL_EXECVEAT = 281,
    CALL_CLOCK_GETTIME64 = 403,
    CALL_CLOCK_GETRES64 = 406,
    CALL_CLOCK_NANOSLEEP64 = 407,
    CALL_FUTEX64 = 422,
};

enum { NANOSECONDS = 1000000000, NANOSECONDS_PER_MICROSECOND = 1000 };

/* Time */

static bool has_wide_time(const struct process *process) { return linux_call_number(process) >= CALL_CLOCK_GETTIME64; }

static int32_t put_time(struct process *process, uint32_t address, int64_t seconds, int64_t fraction)
{
    if (address == 0)
        return 0;
    if (has_wide_time(process))
        return process_put(process, address, (const int64_t[]){seconds, fraction}, 2 * sizeof(int64_t));
    return process_put(process, address, (const int32_t[]){seconds, fraction}, 2 * sizeof(int32_t));
}

static int32_t read_clock(struct process *process, int (*query)(clockid_t, struct timespec *), const uint32_t *in)
{
    struct timespec time;
    if ((int32_t)in[0] < 0 || query((clockid_t)in[0], &time) != 0)
        return -EINVAL;
    return put_time(process, in[1], time.tv_sec, time.tv_nsec);
}

static int32_t get_time_of_day(struct process *process, uint32_t address)
{
    struct timespec time;
    clock_gettime(CLOCK_REALTIME, &time);
    return put_time(process, address, time.tv_sec, time.tv_nsec / NANOSECONDS_PER_MICROSECOND);
}

static int32_t get_usage(struct process *process, uint32_t address)
{
    enum { USAGE_WORDS = 18 };
    struct timespec time;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    const int32_t usage[USAGE_WORDS] = {time.tv_sec, time.tv_nsec / NANOSECONDS_PER_MICROSECOND};
    return process_put(process, address, usage, sizeof usage);
}

static int32_t get_ticks(struct process *process, uint32_t address)
{
    struct tms used;
    int32_t now = (int32_t)(times(&used) & INT32_MAX);
    const int32_t ticks[4] = {used.tms_utime, used.tms_stime};
    return address != 0 && process_put(process, address, ticks, sizeof ticks) != 0 ? -EFAULT : now;
}

static int32_t sleep_on(struct process *process, clockid_t clock, uint32_t flags, uint32_t address)
{
    int32_t words[4];
    bool is_wide = has_wide_time(process);
    if (process_get(process, address, words, is_wide ? sizeof words : sizeof words / 2) != 0)
        return -EFAULT;
    double seconds = is_wide ? words[1] * 0x1p32 + (uint32_t)words[0] : words[0];
    uint32_t nanoseconds = words[is_wide ? 2 : 1];
    struct timespec origin = {0};
    if (seconds < 0 || nanoseconds >= NANOSECONDS || (flags & TIMER_ABSTIME && clock_gettime(clock, &origin) != 0))
        return -EINVAL;
    double duration = seconds - (double)origin.tv_sec + ((double)nanoseconds - (double)origin.tv_nsec) / NANOSECONDS;
    return process_await(process, NO_FILE, 0, seconds_now() + duration) ? 0 : -EINTR;
}

/* Signals are never delivered. One that the program sends itself, as `abort` does, ends the run. */

/* Replaces a setting of up to 16 bytes, and gives the old one. Either address may be null. */
static int32_t exchange(struct process *process, void *setting, uint32_t size, uint32_t new_address,
                        uint32_t old_address)
{
    struct signal_action old;
    memcpy(&old, setting, size);
    if (new_address != 0 && process_get(process, new_address, setting, size) != 0)
        return -EFAULT;
    return old_address ? process_put(process, old_address, &old, size) : 0;
}

static int32_t set_signal_action(struct process *process, const uint32_t *in)
{
    if (in[0] == 0 || in[0] > SIGNAL_COUNT || (in[1] != 0 && (in[0] == SIGKILL || in[0] == SIGSTOP)))
        return -EINVAL;
    return exchange(process, &process->signal_actions[in[0]], sizeof *process->signal_actions, in[1], in[2]);
}

static int32_t block_signals(struct process *process, const uint32_t *in)
{
    uint64_t old = process->blocked_signals, given = old;
    if (in[1] != 0 && in[0] > SIG_SETMASK)
        return -EINVAL;
    int32_t status = exchange(process, &given, sizeof given, in[1], in[2]);
    if (in[1] != 0 && status == 0)
        process->blocked_signals = in[0] == SIG_BLOCK ? old | given : in[0] == SIG_UNBLOCK ? old & ~given : given;
    return status;
}

static int32_t send_signal(struct process *process, uint32_t receiver, uint32_t signal)
{
    if (signal > SIGNAL_COUNT)
        return -EINVAL;
    if ((pid_t)receiver != getpid())
        return -EPERM;
    if (signal == 0 || process_ignores(process, signal))
        return 0;
    fail(process->error, HEXWAVE_TRAPPED, "the guest trapped: it raised signal %u%s", signal,
         signal == SIGABRT ? " (abort)" : "");
    return process_fail(process);
}

/* One thread, on one processor */

static int32_t use_futex(struct process *process, const uint32_t *in)
{
    uint32_t operation = in[1] & FUTEX_CMD_MASK, value;
    if (operation != FUTEX_WAIT)
        return operation == FUTEX_WAKE ? 0 : -ENOSYS;
    if (process_get(process, in[0], &value, sizeof value) != 0)
        return -EFAULT;
    if (value != in[2])
        return -EAGAIN;
    if (in[3] != 0) {
        int32_t status = sleep_on(process, CLOCK_MONOTONIC, 0, in[3]);
        return status ? status : -ETIMEDOUT;
    }
    fail(process->error, HEXWAVE_TRAPPED, "deadlock: the program's only thread waits on the futex at %#x", in[0]);
    return process_fail(process);
}

static int32_t refuse_clone(struct process *process, uint32_t flags)
{
    if (!(flags & CLONE_THREAD))
        return -EPERM;
    fail(process->error, HEXWAVE_BAD_INSTRUCTION, "guest threads are not supported: the program called clone");
    return process_fail(process);
}

static int32_t get_affinity(struct process *process, const uint32_t *in)
{
    const uint32_t first_processor = 1;
    if (in[1] < sizeof first_processor)
        return -EINVAL;
    return process_put(process, in[2], &first_processor, sizeof first_processor) ? -EFAULT : (int32_t)sizeof(uint32_t);
}

static int32_t get_limit(struct process *process, const uint32_t *in)
{
    uint64_t limit = in[1] == RLIMIT_STACK ? STACK_SIZE : in[1] == RLIMIT_NOFILE ? MAX_FILES : UINT64_MAX;
    return in[2] != 0 ? -EPERM : process_put(process, in[3], (const uint64_t[]){limit, limit}, 2 * sizeof limit);
}

static int32_t get_system_name(struct process *process, uint32_t address)
{
    struct utsname name;
    uname(&name);
    strncpy(name.machine, "hexagon", sizeof name.machine);
    return process_put(process, address, &name, sizeof name);
}

static int32_t get_random(struct process *process, const uint32_t *in)
{
    void *bytes = process_bytes(process, in[0], in[1], ACCESS_WRITE);
    return bytes ? process_result(getrandom(bytes, in[1], in[2])) : -EFAULT;
}

static int32_t call_on_process(struct process *process, const uint32_t *in)
{
    switch (linux_call_number(process)) {
    case CALL_EXIT:
    case CALL_EXIT_GROUP: return process_exit(process, in[0]);

    case CALL_CLOCK_GETTIME:
    case CALL_CLOCK_GETTIME64: return read_clock(process, clock_gettime, in);
    case CALL_CLOCK_GETRES:
    case CALL_CLOCK_GETRES64: return read_clock(process, clock_getres, in);
    case CALL_GETTIMEOFDAY: return get_time_of_day(process, in[0]);
    case CALL_TIMES: return get_ticks(process, in[0]);
    case CALL_GETRUSAGE: return get_usage(process, in[1]);
    case CALL_NANOSLEEP: return sleep_on(process, CLOCK_MONOTONIC, 0, in[0]);
    case CALL_CLOCK_NANOSLEEP:
    case CALL_CLOCK_NANOSLEEP64: return sleep_on(process, (clockid_t)in[0], in[1], in[2]);

    case CALL_SIGACTION: return set_signal_action(process, in);
    case CALL_SIGPROCMASK: return block_signals(process, in);
    case CALL_SIGALTSTACK: return exchange(process, process->signal_stack, sizeof process->signal_stack, in[0], in[1]);
    case CALL_KILL:
    case CALL_TKILL: return send_signal(process, in[0], in[1]);
    case CALL_TGKILL: return send_signal(process, in[1], in[2]);

    case CALL_SET_ROBUST_LIST:
    case CALL_SCHED_YIELD: return 0;
    case CALL_FUTEX:
    case CALL_FUTEX64: return use_futex(process, in);
    case CALL_SCHED_GETAFFINITY: return get_affinity(process, in);
    case CALL_SET_TID_ADDRESS:
    case CALL_GETTID:
    case CALL_GETPID: return getpid();
    case CALL_GETPPID: return getppid();
    case CALL_GETUID: return (int32_t)getuid();
    case CALL_GETEUID: return (int32_t)geteuid();
    case CALL_GETGID: return (int32_t)getgid();
    case CALL_GETEGID: return (int32_t)getegid();
    case CALL_PRLIMIT: return get_limit(process, in);
    case CALL_UNAME: return get_system_name(process, in[0]);
    case CALL_GETRANDOM: return get_random(process, in);

    case CALL_CLONE: return refuse_clone(process, in[0]);
    case CALL_EXECVE:
    case CALL_EXECVEAT:
    case CALL_SOCKET:
    case CALL_SOCKETPAIR: return -EPERM;
    default: return -ENOSYS;
    }
}

bool linux_call_is_self_contained(uint32_t number)
{
    return linux_memory_call(number) || number == CALL_SET_TID_ADDRESS || number == CALL_SET_ROBUST_LIST ||
           number == CALL_GETTID || number == CALL_SIGPROCMASK || number == CALL_TKILL;
}

void hexagon_serve_linux(struct process *process)
{
    uint32_t number = linux_call_number(process), *registers = process->thread->r;
    linux_call *call = linux_file_call(number) ?: linux_memory_call(number) ?: call_on_process;
    registers[0] = (uint32_t)call(process, registers);
}
