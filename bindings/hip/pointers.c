/* Questions about an address, and hints about where its memory should lie. */
#include "bindings/hip/memory.h"
#include "bindings/hip/streams.h"

#include <string.h>

typedef struct {
    int type, device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
} hipPointerAttribute_t;

/* hipPointer_attribute */
enum {
    MEMORY_TYPE = 2,
    DEVICE_POINTER,
    HOST_POINTER,
    BUFFER_ID = 7,
    IS_MANAGED,
    DEVICE_ORDINAL,
    RANGE_START = 11,
    RANGE_SIZE,
    MAPPED,
    ACCESS_FLAGS = 16,
    POOL_HANDLE,
};

enum { hipMemAdviseSetReadMostly = 1, hipMemAdviseUnsetReadMostly, hipMemAdviseUnsetAccessedBy = 6 };
enum { hipMemAdviseSetCoarseGrain = 100, hipMemAdviseUnsetCoarseGrain };

/* A module's variables are device memory that has no allocation, and so no size. */
static struct allocation describe(const void *address)
{
    const struct runtime *runtime = runtime_enter();
    const struct allocation *allocation = allocation_at(runtime, address);
    struct allocation description = allocation ? *allocation : (struct allocation){0};
    if (!allocation && hexwave_device_base(runtime->device, (uintptr_t)address))
        description.type = hipMemoryTypeDevice;
    runtime_leave(hipSuccess);
    return description;
}

static bool is_on_host(int type) { return type == hipMemoryTypeHost || type == hipMemoryTypeManaged; }

EXPORT hipError_t hipPointerGetAttributes(hipPointerAttribute_t *attributes, void *address)
{
    if (!attributes || !address)
        return note(hipErrorInvalidValue);
    struct allocation memory = describe(address);
    *attributes = memory.type == hipMemoryTypeUnregistered
                      ? (hipPointerAttribute_t){.device = hipInvalidDeviceId}
                      : (hipPointerAttribute_t){memory.type,
                                                0,
                                                address,
                                                is_on_host(memory.type) ? address : NULL,
                                                memory.type == hipMemoryTypeManaged,
                                                memory.flags};
    return hipSuccess;
}

static hipError_t check_range_is_known(const struct allocation *memory)
{
    return memory->size ? hipSuccess
                        : note(refuse(hipErrorNotSupported,
                                      "the range of a device variable cannot be found from its address; use "
                                      "hipGetSymbolSize or hipModuleGetGlobal"));
}

static hipError_t give(void *place, uint64_t value, size_t size)
{
    memcpy(place, &value, size);
    return hipSuccess;
}

/* The widths are those that AMD's runtime writes, which has no type for managed memory here. */
static hipError_t get_attribute(void *place, unsigned attribute, void *address)
{
    struct allocation memory = describe(address);
    bool is_known = memory.type != hipMemoryTypeUnregistered, on_host = is_on_host(memory.type);
    hipError_t known = is_known ? hipSuccess : hipErrorInvalidValue;
    switch (attribute) {
    case MEMORY_TYPE: return give(place, on_host ? hipMemoryTypeHost : memory.type, sizeof(int)) ?: known;
    case DEVICE_POINTER: return give(place, is_known ? (uintptr_t)address : 0, sizeof address) ?: known;
    case HOST_POINTER:
        return give(place, on_host ? (uintptr_t)address : 0, sizeof address)
                   ?: (on_host ? hipSuccess : hipErrorInvalidValue);
    case BUFFER_ID: return give(place, memory.number, sizeof(int)) ?: known;
    case IS_MANAGED: return give(place, memory.type == hipMemoryTypeManaged, sizeof(bool)) ?: known;
    case DEVICE_ORDINAL: return give(place, is_known ? 0 : hipInvalidDeviceId, sizeof(int)) ?: known;
    case RANGE_START:
        return give(place, (uintptr_t)memory.address, sizeof address) ?: known ?: check_range_is_known(&memory);
    case RANGE_SIZE: return give(place, memory.size, sizeof(int)) ?: known ?: check_range_is_known(&memory);
    case MAPPED: return give(place, is_known, sizeof(bool)) ?: known;
    case ACCESS_FLAGS: return give(place, memory.flags, sizeof(int));
    case POOL_HANDLE: return give(place, (uintptr_t)memory.pool, sizeof memory.pool) ?: known;
    default: return attribute > 0 && attribute < POOL_HANDLE ? hipErrorNotSupported : hipErrorInvalidValue;
    }
}

EXPORT hipError_t hipPointerGetAttribute(void *place, unsigned attribute, void *address)
{
    return check_value(place && address) ?: note(get_attribute(place, attribute, address));
}

/* This form gives zeros for an unknown address, and no error. */
EXPORT hipError_t hipDrvPointerGetAttributes(unsigned count, const unsigned *attributes, void **places, void *address)
{
    if (count == 0 || !attributes || !places || !address)
        return note(hipErrorInvalidValue);
    for (unsigned i = 0; i < count; i++)
        get_attribute(places[i], attributes[i], address);
    return hipSuccess;
}

EXPORT hipError_t hipMemGetAddressRange(void **start, size_t *size, void *address)
{
    struct allocation memory = describe(address);
    if (start)
        *start = memory.address;
    if (size)
        *size = memory.size;
    return require(memory.type != hipMemoryTypeUnregistered, hipErrorNotFound) ?: check_range_is_known(&memory);
}

EXPORT hipError_t hipMemPtrGetInfo(void *address, size_t *size)
{
    return check_value(size && describe(address).type != hipMemoryTypeUnregistered)
               ?: hipMemGetAddressRange(NULL, size, address);
}

EXPORT hipError_t hipHostGetDevicePointer(void **on_device, void *on_host, unsigned flags)
{
    return check_value(on_device && flags == 0 && describe(on_host).type != hipMemoryTypeUnregistered)
               ?: give(on_device, (uintptr_t)on_host, sizeof on_host);
}

EXPORT hipError_t hipHostGetFlags(int *flags, void *address)
{
    struct allocation memory = describe(address);
    return check_value(is_on_host(memory.type) && !memory.is_registered) ?: answer(flags, (int)memory.flags);
}

/* Hints */

static hipError_t check_hint(const char *address, size_t size, int device)
{
    struct allocation memory = describe(address);
    bool overruns = memory.size && size > memory.size - (size_t)(address - (const char *)memory.address);
    return check_value(address && size > 0 && !overruns) ?: check_device(device == hipCpuDeviceId ? 0 : device);
}

static int device_of(hipMemLocation location)
{
    if (location.type == hipMemLocationTypeDevice)
        return location.id;
    return location.type > 0 && location.type <= hipMemLocationTypeHostNumaCurrent ? hipCpuDeviceId
                                                                                   : hipInvalidDeviceId;
}

EXPORT hipError_t hipMemAdvise(const void *address, size_t size, unsigned advice, int device)
{
    bool exists = (advice > 0 && advice <= hipMemAdviseUnsetAccessedBy) || advice == hipMemAdviseSetCoarseGrain ||
                  advice == hipMemAdviseUnsetCoarseGrain;
    return check_value(exists) ?: check_hint(address, size, advice <= hipMemAdviseUnsetReadMostly ? 0 : device);
}

EXPORT hipError_t hipMemAdvise_v2(const void *address, size_t size, unsigned advice, hipMemLocation location)
{
    return hipMemAdvise(address, size, advice, device_of(location));
}

EXPORT hipError_t hipMemPrefetchAsync(const void *address, size_t size, int device, hipStream_t stream)
{
    return check_stream(stream) ?: check_hint(address, size, device);
}

EXPORT hipError_t hipMemPrefetchAsync_v2(const void *address, size_t size, hipMemLocation location, unsigned flags,
                                         hipStream_t stream)
{
    return check_value(flags == 0) ?: hipMemPrefetchAsync(address, size, device_of(location), stream);
}

EXPORT hipError_t hipStreamAttachMemAsync(hipStream_t stream, void *address, size_t size, unsigned flags)
{
    struct allocation memory = describe(address);
    bool exists = flags == hipMemAttachGlobal || flags == hipMemAttachHost || (flags == hipMemAttachSingle && stream);
    return check_stream(stream)
               ?: check_value(exists && memory.type != hipMemoryTypeUnregistered && (size == 0 || size == memory.size));
}
