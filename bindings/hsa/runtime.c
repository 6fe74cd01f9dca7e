#include "bindings/hsa/runtime.h"

#include "bindings/hsa/signals.h"
#include "bindings/hsa/target.h"
#include "emu/support/error.h"
#include "emu/support/process.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <string.h>
#include <time.h>

struct runtime runtime;
const struct agent cpu_agent = {false}, gpu_agent = {true};

static pthread_once_t once = PTHREAD_ONCE_INIT;
static atomic_int users;

/* HIP's multiprocessor is a host thread. From gfx10 on it is a pair of compute units. */
static void start(void)
{
    runtime.device = session_start(RUNTIME_HSA);
    runtime.gpu = choose_gpu();
    runtime.compute_units = hexwave_device_threads(runtime.device) * (version_of(&runtime.gpu).major >= 10 ? 2 : 1);
    signals_start();
}

/* Its handlers run on this library's threads, which outlast a dlclose of the program's back end. */
static void keep_loaded(const void *client)
{
    Dl_info library;
    if (dladdr(client, &library))
        dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
}

EXPORT hsa_status_t hsa_init(void)
{
    keep_loaded(__builtin_return_address(0));
    pthread_once(&once, start);
    session_join();
    atomic_fetch_add(&users, 1);
    return HSA_STATUS_SUCCESS;
}

/* What the client has not freed stays until the process ends. */
EXPORT hsa_status_t hsa_shut_down(void)
{
    for (int count = atomic_load(&users); count > 0;)
        if (atomic_compare_exchange_weak(&users, &count, count - 1))
            return HSA_STATUS_SUCCESS;
    return HSA_STATUS_ERROR_NOT_INITIALIZED;
}

bool is_initialised(void) { return atomic_load(&users) > 0; }

uint64_t ticks_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * TICKS_A_SECOND + (uint64_t)now.tv_nsec;
}

void start_thread(void *(*run)(void *), void *argument)
{
    pthread_t thread;
    hexwave_error error;
    int problem = thread_spawn(&thread, NULL, run, argument);
    if (problem) {
        fail(&error, HEXWAVE_BAD_INPUT, "cannot start a thread: %s", strerror(problem));
        exit_with(&error);
    }
    pthread_detach(thread);
}

hsa_status_t answer_bytes(void *place, const void *value, size_t size)
{
    if (!place)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    memcpy(place, value, size);
    return HSA_STATUS_SUCCESS;
}

hsa_status_t unknown_attribute(const char *call, unsigned attribute)
{
    return explain(HSA_STATUS_ERROR_INVALID_ARGUMENT, "%s does not know the attribute %#x", call, attribute);
}

EXPORT hsa_status_t hsa_system_get_info(unsigned attribute, void *value)
{
    switch (attribute) {
    case HSA_SYSTEM_INFO_VERSION_MAJOR:
    case HSA_SYSTEM_INFO_VERSION_MINOR: return ANSWER(value, uint16_t, 1);
    case HSA_SYSTEM_INFO_TIMESTAMP: return ANSWER(value, uint64_t, ticks_now());
    case HSA_SYSTEM_INFO_TIMESTAMP_FREQUENCY: return ANSWER(value, uint64_t, TICKS_A_SECOND);
    case HSA_SYSTEM_INFO_SIGNAL_MAX_WAIT: return ANSWER(value, uint64_t, UINT64_MAX);
    case HSA_SYSTEM_INFO_ENDIANNESS: return ANSWER(value, uint32_t, HSA_ENDIANNESS_LITTLE);
    case HSA_SYSTEM_INFO_MACHINE_MODEL: return ANSWER(value, uint32_t, HSA_MACHINE_MODEL_LARGE);
    case HSA_AMD_SYSTEM_INFO_SVM_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT:
    case HSA_AMD_SYSTEM_INFO_MWAITX_ENABLED:
    case HSA_AMD_SYSTEM_INFO_DMABUF_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_VIRTUAL_MEM_API_SUPPORTED:
    case HSA_AMD_SYSTEM_INFO_XNACK_ENABLED: return ANSWER(value, bool, false);
    default: return unknown_attribute(__func__, attribute);
    }
}

/* No extension has a table here. */
EXPORT hsa_status_t hsa_system_extension_supported(uint16_t extension, uint16_t major, uint16_t minor, bool *result)
{
    (void)extension, (void)major, (void)minor;
    return ANSWER(result, bool, false);
}

EXPORT hsa_status_t hsa_agent_extension_supported(uint16_t extension, const struct agent *agent, uint16_t major,
                                                  uint16_t minor, bool *result)
{
    (void)agent;
    return hsa_system_extension_supported(extension, major, minor, result);
}

EXPORT hsa_status_t hsa_system_get_major_extension_table(void) { return HSA_STATUS_ERROR_INVALID_ARGUMENT; }
SAME_AS(hsa_system_get_major_extension_table, hsa_system_get_extension_table);

static const char *text_of(hsa_status_t status)
{
    switch (status) {
    case HSA_STATUS_SUCCESS: return "success";
    case HSA_STATUS_INFO_BREAK: return "the callback ended the traversal";
    case HSA_STATUS_ERROR: return "hexwave does not support the call";
    case HSA_STATUS_ERROR_INVALID_ARGUMENT: return "invalid argument";
    case HSA_STATUS_ERROR_INVALID_QUEUE_CREATION: return "the agent has no such queues";
    case HSA_STATUS_ERROR_INVALID_ALLOCATION: return "invalid allocation";
    case HSA_STATUS_ERROR_INVALID_AGENT: return "invalid agent";
    case HSA_STATUS_ERROR_INVALID_SIGNAL: return "invalid signal";
    case HSA_STATUS_ERROR_INVALID_QUEUE: return "invalid queue";
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES: return "out of resources";
    case HSA_STATUS_ERROR_NOT_INITIALIZED: return "hsa_init has not been called";
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT: return "invalid code object";
    case HSA_STATUS_ERROR_INVALID_EXECUTABLE: return "invalid executable";
    case HSA_STATUS_ERROR_FROZEN_EXECUTABLE: return "the executable is frozen";
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME: return "no symbol has that name";
    case HSA_STATUS_ERROR_INVALID_FILE: return "invalid file";
    }
    return NULL;
}

EXPORT hsa_status_t hsa_status_string(hsa_status_t status, const char **text)
{
    return text_of(status) ? ANSWER((void *)text, const char *, text_of(status)) : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}
