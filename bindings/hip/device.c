/* The one device and its one context: choosing it, its settings, and its peers, of which there are none. */
#include "bindings/hip/memory.h"
#include "bindings/hip/properties.h"
#include "bindings/hip/streams.h"
#include "semantics/bits.h"

#include <stdatomic.h>

enum { hipDeviceScheduleSpin = 1, hipDeviceScheduleMask = 7, ALL_DEVICE_FLAGS = 0x1f };
enum { hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize, MAX_STACK_BYTES = 128 * 1024 - 16 };

static atomic_int schedule = hipDeviceScheduleSpin;
/* Neither changes a run: every lane has a stack of one size, whose overflow faults, and a kernel's malloc stops. */
static atomic_size_t limits[] = {[hipLimitStackSize] = 1024, [hipLimitMallocHeapSize] = 8 << 20};

EXPORT hipError_t hipInit(unsigned flags) { return check_value(flags == 0); }
EXPORT hipError_t hipGetDeviceCount(int *count) { return answer(count, 1); }
EXPORT hipError_t hipGetDevice(int *device) { return answer(device, 0); }
EXPORT hipError_t hipDeviceGet(int *device, int ordinal) { return check_device(ordinal) ?: answer(device, 0); }
EXPORT hipError_t hipSetDevice(int device) { return check_device(device); }
EXPORT hipError_t hipDeviceSynchronize(void) { return hipSuccess; }

EXPORT hipError_t hipChooseDevice(int *device, const void *wanted) { return check_value(wanted) ?: answer(device, 0); }
SAME_AS(hipChooseDevice, hipChooseDeviceR0000);
SAME_AS(hipChooseDevice, hipChooseDeviceR0600);

EXPORT hipError_t hipSetValidDevices(const int *devices, int count)
{
    return check_value(count == 0 || (count == 1 && devices)) ?: check_device(count ? *devices : 0);
}

EXPORT hipError_t hipDeviceReset(void)
{
    struct runtime *runtime = runtime_enter();
    free_device_memory(runtime);
    destroy_streams(runtime);
    schedule = hipDeviceScheduleSpin;
    return runtime_leave(hipSuccess);
}

/* Settings */

EXPORT hipError_t hipGetDeviceFlags(int *flags) { return answer(flags, schedule); }

EXPORT hipError_t hipSetDeviceFlags(unsigned flags)
{
    if (flags > ALL_DEVICE_FLAGS || __builtin_popcount(flags & hipDeviceScheduleMask) > 1)
        return note(hipErrorInvalidValue);
    schedule = (int)flags & hipDeviceScheduleMask;
    return hipSuccess;
}

static hipError_t check_limit(int limit)
{
    return require(limit == hipLimitStackSize || limit == hipLimitMallocHeapSize, hipErrorUnsupportedLimit);
}

EXPORT hipError_t hipDeviceGetLimit(size_t *value, int limit)
{
    hipError_t result = check_value(value) ?: check_limit(limit);
    if (result == hipSuccess)
        *value = limits[limit];
    return result;
}

EXPORT hipError_t hipDeviceSetLimit(int limit, size_t value)
{
    bool is_stack = limit == hipLimitStackSize;
    hipError_t result = check_limit(limit) ?: check_value(value <= (is_stack ? MAX_STACK_BYTES : total_memory()));
    if (result == hipSuccess)
        limits[limit] = is_stack ? align_up(value, 16) : value;
    return result;
}

/* AMD's GPUs cannot be configured so either. */
EXPORT hipError_t hipDeviceGetCacheConfig(int *choice) { return answer(choice, 0); }
EXPORT hipError_t hipDeviceSetCacheConfig(unsigned choice) { return check_value(choice <= hipFuncCachePreferEqual); }
EXPORT hipError_t hipDeviceGetSharedMemConfig(int *choice) { return answer(choice, hipSharedMemBankSizeFourByte); }

EXPORT hipError_t hipDeviceSetSharedMemConfig(unsigned choice)
{
    return check_value(choice <= hipSharedMemBankSizeEightByte);
}

/* Peers */

EXPORT hipError_t hipDeviceCanAccessPeer(int *can, int device, int peer)
{
    return check_device(device) ?: check_device(peer) ?: answer(can, 0);
}

EXPORT hipError_t hipDeviceDisablePeerAccess(void) { return note(hipErrorInvalidDevice); }
SAME_AS(hipDeviceDisablePeerAccess, hipDeviceEnablePeerAccess);
SAME_AS(hipDeviceDisablePeerAccess, hipDeviceGetP2PAttribute);
EXPORT hipError_t hipExtGetLinkTypeAndHopCount(void) { return note(hipErrorInvalidValue); }

/* Contexts. As in AMD's runtime, the only context is the device, so a thread's stack of them is only a depth. */

static char the_context;
static _Thread_local unsigned context_depth;

static hipError_t check_context(const void *context)
{
    return require(context == &the_context, hipErrorInvalidContext);
}

EXPORT hipError_t hipCtxGetCurrent(void **context)
{
    if (context)
        *context = &the_context;
    return check_value(context);
}

EXPORT hipError_t hipCtxPushCurrent(void *context)
{
    context_depth += context == &the_context;
    return check_context(context);
}

EXPORT hipError_t hipCtxPopCurrent(void **context)
{
    if (context_depth == 0)
        return note(hipErrorInvalidContext);
    context_depth--;
    return context ? hipCtxGetCurrent(context) : hipSuccess;
}

EXPORT hipError_t hipCtxSetCurrent(void *context)
{
    if (context && context != &the_context)
        return note(hipErrorInvalidContext);
    context_depth -= context_depth > 0;
    return context ? hipCtxPushCurrent(context) : hipSuccess;
}

EXPORT hipError_t hipCtxCreate(void **context, unsigned flags, int device)
{
    return check_value(device == 0) ?: hipSetDeviceFlags(flags) ?: hipCtxGetCurrent(context) ?: hipCtxPushCurrent(*context);
}

EXPORT hipError_t hipCtxDestroy(void *context)
{
    return check_value(context) ?: check_context(context) ?: hipCtxSetCurrent(NULL);
}

EXPORT hipError_t hipDevicePrimaryCtxRetain(void **context, int device)
{
    return check_device(device) ?: hipCtxGetCurrent(context);
}

EXPORT hipError_t hipDevicePrimaryCtxGetState(int device, unsigned *flags, int *active)
{
    if (flags)
        *flags = 0;
    if (active)
        *active = 1;
    return check_device(device);
}

EXPORT hipError_t hipDevicePrimaryCtxSetFlags(int device)
{
    return check_device(device) ?: note(hipErrorContextAlreadyInUse);
}

SAME_AS(hipSetDevice, hipDevicePrimaryCtxRelease);
SAME_AS(hipSetDevice, hipDevicePrimaryCtxReset);
SAME_AS(hipGetDevice, hipCtxGetDevice);
SAME_AS(hipDeviceSynchronize, hipCtxEnablePeerAccess);
SAME_AS(hipDeviceSynchronize, hipCtxDisablePeerAccess);
SAME_AS(hipDeviceSynchronize, hipCtxSynchronize);
SAME_AS(hipDeviceGetSharedMemConfig, hipCtxGetSharedMemConfig);
