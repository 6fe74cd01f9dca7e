#include "bindings/rocm/session.h"

#include "bindings/rocm/exec_shm.h"
#include "emu/support/error.h"
#include "emu/support/sink.h"

#include <errno.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <unistd.h>

static struct exec_shm *shm; /* NULL outside `hexwave exec` */
static hexwave_device *device;
static hexwave_launch launch;
static atomic_bool follows_command;

static void after_fork_in_child(void) { follows_command = false; }

static void join(void)
{
    hexwave_error error;
    if (!exec_shm_join(&shm, &error))
        exit_with(&error);
    pthread_atfork(NULL, NULL, after_fork_in_child);
}

void session_join(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    hexwave_error error;
    pthread_once(&once, join);
    if (shm && !follows_command && !atomic_exchange(&follows_command, true) && !exec_shm_follow_command(shm, &error))
        exit_with(&error);
}

/* The program would seem to have run on AMD's runtime. */
static bool check_runtime(enum runtime_kind runtime, hexwave_error *error)
{
    return !shm || shm->settings.runtime != RUNTIME_HSA || runtime == RUNTIME_HSA ||
           fail(error, HEXWAVE_BAD_INPUT,
                "--runtime hsa needs AMD's libamdhip64, but %s has loaded hexwave's\n  link it against ROCm: "
                "`hexwave hipcc` does so if ROCM_PATH names a folder that has lib/libamdhip64.so",
                program_invocation_short_name);
}

hexwave_device *session_start(enum runtime_kind runtime)
{
    static const struct exec_settings defaults;
    hexwave_error error;
    session_join();
    if (!check_runtime(runtime, &error))
        exit_with(&error);
    const struct exec_settings *settings = shm ? &shm->settings : &defaults;
    device = hexwave_device_create(
        &(hexwave_device_options){*settings->host ? settings->host : NULL, settings->threads}, &error);
    if (!device || (*settings->compile && !hexwave_device_set_compile(device, settings->compile, &error)))
        exit_with(&error);
    launch = (hexwave_launch){
        .max_instructions = settings->max_instructions,
        .timeout_seconds = settings->timeout_seconds,
        .count_opcodes = settings->count_opcodes,
        .check = settings->check,
        .output = standard_streams,
    };
    return device;
}

const char *session_target(void) { return shm && *shm->settings.target ? shm->settings.target : NULL; }

const hexwave_launch *session_settings(void) { return &launch; }

void session_note_offer(const char *target, bool is_taken)
{
    if (shm)
        exec_shm_note_offer(shm, target, is_taken);
}

static void print(const hexwave_error *error)
{
    fflush(stdout);
    fprintf(stderr, "hexwave: %s\n", error->message);
}

unsigned explain(unsigned result, const char *format, ...)
{
    hexwave_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    print(&error);
    return result;
}

unsigned refuse(unsigned result, const char *format, ...)
{
    hexwave_error error = {HEXWAVE_BAD_INPUT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    session_join();
    if (!shm)
        exit_with(&error);
    exec_shm_add_skipped(shm, &error);
    print(&error);
    return result;
}

/* Exit handlers are passed over: they would call back into the runtime while it is locked. */
void exit_with(const hexwave_error *error)
{
    if (shm)
        exec_shm_add_skipped(shm, error);
    print(error);
    fflush(NULL);
    _exit(error->status);
}

void conclude_launch(const hexwave_module *module, const hexwave_result *result, const hexwave_error *failure)
{
    if (failure && failure->status != HEXWAVE_FINDING)
        exit_with(failure);
    if (launch.check || launch.count_opcodes)
        exec_shm_add_launch(shm, hexwave_module_target(module), result, hexwave_device_compile_stats(device), failure);
    if (failure)
        print(failure);
}
