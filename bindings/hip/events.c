#include "bindings/hip/handles.h"
#include "bindings/hip/streams.h"

#include <time.h>

enum { hipEventDisableTiming = 2, hipEventInterprocess = 4, PLAIN_FLAGS = 7, EXTERNAL = 1 };
#define RELEASE_FLAGS 0xe0000000U /* the scope of the fence: at most one */

struct event {
    struct handle handle;
    bool is_timed, is_recorded;
    struct timespec time;
};

static hipError_t result_for(const struct event *event) { return event ? hipSuccess : hipErrorInvalidHandle; }

hipError_t check_event(hipEvent_t event)
{
    return runtime_leave(result_for(handle_find(runtime_enter(), HANDLE_EVENT, event)));
}

EXPORT hipError_t hipEventCreateWithFlags(hipEvent_t *handle, unsigned flags)
{
    bool is_timed = !(flags & hipEventDisableTiming);
    if (!handle || flags & ~(PLAIN_FLAGS | RELEASE_FLAGS) || __builtin_popcount(flags & RELEASE_FLAGS) > 1 ||
        (flags & hipEventInterprocess && is_timed))
        return note(hipErrorInvalidValue);
    struct event *event = handle_create(runtime_enter(), HANDLE_EVENT, sizeof *event);
    if (!event)
        return runtime_leave(hipErrorOutOfMemory);
    event->is_timed = is_timed;
    *handle = event->handle.value;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipEventCreate(hipEvent_t *event) { return hipEventCreateWithFlags(event, 0); }

EXPORT hipError_t hipEventDestroy(hipEvent_t event)
{
    if (!event)
        return note(hipErrorInvalidHandle);
    return runtime_leave(handle_destroy(runtime_enter(), HANDLE_EVENT, event) ? hipSuccess
                                                                              : hipErrorContextIsDestroyed);
}

hipError_t hipEventRecord(hipEvent_t handle, hipStream_t stream)
{
    hipError_t result = check_stream(stream);
    if (result != hipSuccess)
        return result;
    struct event *event = handle_find(runtime_enter(), HANDLE_EVENT, handle);
    if (event) {
        event->is_recorded = true;
        clock_gettime(CLOCK_MONOTONIC, &event->time);
    }
    return runtime_leave(result_for(event));
}
SAME_AS(hipEventRecord, hipEventRecord_spt);

/* Here and in a wait, the one flag matters only during a capture. */
EXPORT hipError_t hipEventRecordWithFlags(hipEvent_t event, hipStream_t stream, unsigned flags)
{
    return check_value(flags <= EXTERNAL) ?: hipEventRecord(event, stream);
}

EXPORT hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags)
{
    return require(check_stream(stream) == hipSuccess, hipErrorInvalidHandle)
               ?: check_event(event) ?: check_value(flags <= EXTERNAL);
}
SAME_AS(hipStreamWaitEvent, hipStreamWaitEvent_spt);

EXPORT hipError_t hipEventSynchronize(hipEvent_t event) { return check_event(event); }
SAME_AS(hipEventSynchronize, hipEventQuery);

static bool has_time(const struct event *event) { return event && event->is_timed && event->is_recorded; }

EXPORT hipError_t hipEventElapsedTime(float *milliseconds, hipEvent_t first, hipEvent_t second)
{
    if (!milliseconds)
        return note(hipErrorInvalidValue);
    const struct runtime *runtime = runtime_enter();
    const struct event *start = handle_find(runtime, HANDLE_EVENT, first);
    const struct event *stop = handle_find(runtime, HANDLE_EVENT, second);
    if (!has_time(start) || !has_time(stop))
        return runtime_leave(hipErrorInvalidHandle);
    *milliseconds = (float)((double)(stop->time.tv_sec - start->time.tv_sec) * 1e3 +
                            (double)(stop->time.tv_nsec - start->time.tv_nsec) * 1e-6);
    return runtime_leave(hipSuccess);
}
