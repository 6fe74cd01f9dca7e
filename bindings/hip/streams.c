#include "bindings/hip/streams.h"

#include "bindings/hip/handles.h"

enum { NULL_STREAM, LEGACY_STREAM, PER_THREAD_STREAM };
enum { hipStreamNonBlocking = 1, HIGHEST_PRIORITY = -1, LOWEST_PRIORITY = 1 };
enum { hipStreamCaptureStatusNone, hipStreamCaptureModeRelaxed = 2 };

struct stream {
    struct handle handle;
    int flags, priority;
};

static bool is_built_in(hipStream_t stream) { return (uintptr_t)stream <= PER_THREAD_STREAM; }

static hipError_t read_stream(hipStream_t handle, struct stream *copy)
{
    *copy = (struct stream){0};
    if (is_built_in(handle))
        return hipSuccess;
    const struct stream *stream = handle_find(runtime_enter(), HANDLE_STREAM, handle);
    if (stream)
        *copy = *stream;
    return runtime_leave(stream ? hipSuccess : hipErrorContextIsDestroyed);
}

hipError_t check_stream(hipStream_t stream) { return read_stream(stream, &(struct stream){0}); }

EXPORT hipError_t hipStreamCreateWithPriority(hipStream_t *handle, unsigned flags, int priority)
{
    if (!handle || flags > hipStreamNonBlocking)
        return note(hipErrorInvalidValue);
    struct stream *stream = handle_create(runtime_enter(), HANDLE_STREAM, sizeof *stream);
    if (!stream)
        return runtime_leave(hipErrorOutOfMemory);
    stream->flags = (int)flags;
    stream->priority = priority < 0 ? HIGHEST_PRIORITY : priority > 0 ? LOWEST_PRIORITY : 0;
    *handle = stream->handle.value;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags)
{
    return hipStreamCreateWithPriority(stream, flags, 0);
}

EXPORT hipError_t hipStreamCreate(hipStream_t *stream) { return hipStreamCreateWithFlags(stream, 0); }

EXPORT hipError_t hipStreamDestroy(hipStream_t stream)
{
    if (is_built_in(stream))
        return note(hipErrorInvalidHandle);
    return runtime_leave(handle_destroy(runtime_enter(), HANDLE_STREAM, stream) ? hipSuccess
                                                                                : hipErrorContextIsDestroyed);
}

static bool is_stream(struct runtime *runtime, void *handle)
{
    (void)runtime;
    return ((struct handle *)handle)->kind == HANDLE_STREAM;
}

void destroy_streams(struct runtime *runtime) { tree_prune(runtime, &runtime->handles, is_stream); }

EXPORT hipError_t hipStreamSynchronize(hipStream_t stream) { return check_stream(stream); }
SAME_AS(hipStreamSynchronize, hipStreamSynchronize_spt);
SAME_AS(hipStreamSynchronize, hipStreamQuery);
SAME_AS(hipStreamSynchronize, hipStreamQuery_spt);

/* Callbacks */

EXPORT hipError_t hipLaunchHostFunc(hipStream_t stream, void (*function)(void *), void *data)
{
    hipError_t result = check_value(function) ?: check_stream(stream);
    if (result == hipSuccess)
        function(data);
    return result;
}
SAME_AS(hipLaunchHostFunc, hipLaunchHostFunc_spt);

EXPORT hipError_t hipStreamAddCallback(hipStream_t stream, void (*function)(hipStream_t, hipError_t, void *),
                                       void *data, unsigned flags)
{
    hipError_t result = check_value(function && flags == 0) ?: check_stream(stream);
    if (result == hipSuccess)
        function(stream, hipSuccess, data);
    return result;
}
SAME_AS(hipStreamAddCallback, hipStreamAddCallback_spt);

/* Queries */

EXPORT hipError_t hipStreamGetFlags(hipStream_t handle, int *flags)
{
    struct stream stream;
    return read_stream(handle, &stream) ?: answer(flags, stream.flags);
}
SAME_AS(hipStreamGetFlags, hipStreamGetFlags_spt);

EXPORT hipError_t hipStreamGetPriority(hipStream_t handle, int *priority)
{
    struct stream stream;
    return read_stream(handle, &stream) ?: answer(priority, stream.priority);
}
SAME_AS(hipStreamGetPriority, hipStreamGetPriority_spt);

EXPORT hipError_t hipStreamGetId(hipStream_t stream, uint64_t *id)
{
    if (id)
        *id = (uintptr_t)stream;
    return check_value(id) ?: check_stream(stream);
}

EXPORT hipError_t hipStreamGetDevice(hipStream_t stream, int *device)
{
    return check_stream(stream) ?: answer(device, 0);
}

EXPORT int hipGetStreamDeviceId(hipStream_t stream) { return check_stream(stream) == hipSuccess ? 0 : -1; }

EXPORT hipError_t hipDeviceGetStreamPriorityRange(int *least, int *greatest)
{
    if (least)
        *least = LOWEST_PRIORITY;
    if (greatest)
        *greatest = HIGHEST_PRIORITY;
    return hipSuccess;
}

/* Every stream has all the multiprocessors. */
EXPORT hipError_t hipExtStreamGetCUMask(hipStream_t stream, uint32_t words, uint32_t *mask)
{
    unsigned processors = hexwave_device_threads(runtime_enter()->device);
    hipError_t result = runtime_leave(check_value(mask && (uint64_t)words * 32 >= processors)) ?: check_stream(stream);
    for (uint32_t word = 0; word < words && result == hipSuccess; word++) {
        unsigned count = processors < 32 ? processors : 32;
        mask[word] = (uint32_t)((UINT64_C(1) << count) - 1);
        processors -= count;
    }
    return result;
}

/* No capture can begin, and the further results are given only during one. */
EXPORT hipError_t hipStreamIsCapturing(hipStream_t stream, int *status)
{
    return check_stream(stream) ?: answer(status, hipStreamCaptureStatusNone);
}
SAME_AS(hipStreamIsCapturing, hipStreamIsCapturing_spt);
SAME_AS(hipStreamIsCapturing, hipStreamGetCaptureInfo);
SAME_AS(hipStreamIsCapturing, hipStreamGetCaptureInfo_spt);
SAME_AS(hipStreamIsCapturing, hipStreamGetCaptureInfo_v2);
SAME_AS(hipStreamIsCapturing, hipStreamGetCaptureInfo_v2_spt);

EXPORT hipError_t hipThreadExchangeStreamCaptureMode(unsigned *mode)
{
    static _Thread_local unsigned current;
    if (!mode || *mode > hipStreamCaptureModeRelaxed)
        return note(hipErrorInvalidValue);
    unsigned previous = current;
    current = *mode;
    *mode = previous;
    return hipSuccess;
}
