#include "bindings/hip/runtime.h"

#include "bindings/hip/exec_shm.h"
#include "emu/support/sink.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

static const char default_target[] = "gfx1250";

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct runtime the_runtime;
static bool follows_command;
static _Thread_local bool holds_lock;

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void after_fork(void) { pthread_mutex_unlock(&lock); }

static void after_fork_in_child(void)
{
    follows_command = false;
    after_fork();
}

static void start(struct runtime *runtime)
{
    static const struct exec_settings defaults;
    hexwave_error error;
    if (!exec_shm_join(&runtime->shm, &error))
        exit_with(runtime, &error);
    const struct exec_settings *settings = runtime->shm ? &runtime->shm->settings : &defaults;
    runtime->target = *settings->target ? settings->target : NULL;
    if (!hexwave_describe_gpu(runtime->target ? runtime->target : default_target, &runtime->gpu, &error))
        exit_with(runtime, &error);
    runtime->device = hexwave_device_create(
        &(hexwave_device_options){*settings->host ? settings->host : NULL, settings->threads}, &error);
    if (!runtime->device ||
        (*settings->compile && !hexwave_device_set_compile(runtime->device, settings->compile, &error)))
        exit_with(runtime, &error);
    runtime->launch = (hexwave_launch){
        .max_instructions = settings->max_instructions,
        .timeout_seconds = settings->timeout_seconds,
        .count_opcodes = settings->count_opcodes,
        .check = settings->check,
        .output = standard_streams,
    };
    pthread_atfork(before_fork, after_fork, after_fork_in_child);
}

struct runtime *runtime_enter(void)
{
    struct runtime *runtime = &the_runtime;
    if (holds_lock)
        exit_with(runtime,
                  &(hexwave_error){HEXWAVE_STOPPED, "a signal handler exited, or called HIP, during a HIP call"});
    pthread_mutex_lock(&lock);
    holds_lock = true;
    if (!runtime->device)
        start(runtime);
    hexwave_error error;
    if (runtime->shm && !follows_command && !exec_shm_follow_command(runtime->shm, &error))
        exit_with(runtime, &error);
    follows_command = true;
    return runtime;
}

hipError_t runtime_leave(hipError_t result)
{
    holds_lock = false;
    pthread_mutex_unlock(&lock);
    return note(result);
}

static void print(const hexwave_error *error)
{
    fflush(stdout);
    fprintf(stderr, "hexwave: %s\n", error->message);
}

hipError_t explain(hipError_t result, const char *format, ...)
{
    hexwave_error error;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    print(&error);
    return result;
}

hipError_t refuse(const struct runtime *runtime, hipError_t result, const char *format, ...)
{
    hexwave_error error = {HEXWAVE_BAD_INPUT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    if (!runtime->shm)
        exit_with(runtime, &error);
    exec_shm_add_skipped(runtime->shm, &error);
    print(&error);
    return result;
}

/* Exit handlers are passed over: they would call back into the runtime while it is locked. */
void exit_with(const struct runtime *runtime, const hexwave_error *error)
{
    if (runtime->shm)
        exec_shm_add_skipped(runtime->shm, error);
    print(error);
    fflush(NULL);
    _exit(error->status);
}
