#include "bindings/hip/runtime.h"

#include "emu/support/target_name.h"

#include <pthread.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct runtime the_runtime;
static _Thread_local bool holds_lock;

static void before_fork(void) { pthread_mutex_lock(&lock); }
static void after_fork(void) { pthread_mutex_unlock(&lock); }

static void start(struct runtime *runtime)
{
    hexwave_error error;
    runtime->device = session_start(RUNTIME_HIP);
    runtime->target = session_target();
    if (!hexwave_describe_gpu(runtime->target ?: ROCM_DEFAULT_TARGET, &runtime->gpu, &error))
        exit_with(&error);
    pthread_atfork(before_fork, after_fork, after_fork);
}

struct runtime *runtime_enter(void)
{
    struct runtime *runtime = &the_runtime;
    if (holds_lock)
        exit_with(&(hexwave_error){HEXWAVE_STOPPED, "a signal handler exited, or called HIP, during a HIP call"});
    pthread_mutex_lock(&lock);
    holds_lock = true;
    if (!runtime->device)
        start(runtime);
    session_join();
    return runtime;
}

hipError_t runtime_leave(hipError_t result)
{
    holds_lock = false;
    pthread_mutex_unlock(&lock);
    return note(result);
}
