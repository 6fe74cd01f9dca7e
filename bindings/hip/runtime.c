#include "bindings/hip/runtime.h"

#include "emu/cli/exec_report.h"
#include "emu/core/environment.h"

#include <fcntl.h>
#include <pthread.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct runtime runtime;

static void print_guest_text(void *context, int stream, const char *text, size_t size)
{
    (void)context;
    fwrite(text, 1, size, stream == 1 ? stdout : stderr);
}

static const char *setting(const char *variable)
{
    const char *text = getenv(variable);
    return text ? text : "0";
}

static void start(void)
{
    USE_DEFAULT_ENVIRONMENT;
    hexwave_error error;
    runtime.target = getenv(TARGET_VARIABLE);
    runtime.device = hexwave_device_create(
        &(hexwave_device_options){.threads = strtoul(setting(THREADS_VARIABLE), NULL, 10)}, &error);
    if (!runtime.device || (runtime.target && !hexwave_check_target(runtime.target, &error)))
        exit_with(&error);
    runtime.report = getenv(REPORT_VARIABLE) ? open(getenv(REPORT_VARIABLE), O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    runtime.launch = (hexwave_launch){
        .max_instructions = strtoull(setting(MAX_INSTRUCTIONS_VARIABLE), NULL, 10),
        .timeout_seconds = strtod(setting(TIMEOUT_VARIABLE), NULL),
        .count_opcodes = getenv(STATS_VARIABLE) != NULL,
        .check = getenv(CHECK_VARIABLE) != NULL,
        .output = {print_guest_text},
    };
}

struct runtime *runtime_enter(void)
{
    pthread_mutex_lock(&lock);
    if (!runtime.device)
        start();
    return &runtime;
}

hipError_t runtime_leave(hipError_t result)
{
    pthread_mutex_unlock(&lock);
    return note(result);
}

hipError_t explain(const hexwave_error *error, hipError_t result)
{
    fflush(stdout);
    fprintf(stderr, "hexwave: %s\n", error->message);
    return result;
}

/* Exit handlers are passed over: they would call back into the runtime while it is locked. */
void exit_with(const hexwave_error *error)
{
    explain(error, hipSuccess);
    fflush(NULL);
    _exit(error->status);
}

static int by_key(const void *left, const void *right)
{
    uintptr_t a = *(const uintptr_t *)left, b = *(const uintptr_t *)right;
    return (a > b) - (a < b);
}

static void *entry_of(void *node) { return node ? *(void **)node : NULL; }

void *tree_add(void **tree, void *entry) { return entry_of(tsearch(entry, tree, by_key)); }
void *tree_find(void *const *tree, const void *key) { return entry_of(tfind((const void *)&key, tree, by_key)); }

void *tree_remove(void **tree, const void *key)
{
    void *entry = tree_find(tree, key);
    tdelete((const void *)&key, tree, by_key);
    return entry;
}
