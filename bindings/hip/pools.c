#include "bindings/hip/pools.h"

#include "bindings/hip/handles.h"
#include "bindings/hip/memory.h"
#include "bindings/hip/streams.h"

#include <string.h>

/* hipMemPoolAttr. The three before the threshold are ints that allow kinds of reuse. */
enum { RELEASE_THRESHOLD = 4, RESERVED, RESERVED_PEAK, USED, USED_PEAK };
enum { hipMemAllocationTypePinned = 1 };

typedef struct {
    int allocType, handleTypes;
    hipMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
} hipMemPoolProps;

struct memory_pool {
    struct handle handle;
    size_t capacity; /* 0 for no limit */
    uint64_t attributes[USED_PEAK + 1];
};

static hipMemPool_t default_pool, chosen_pool;

static hipError_t create_pool(struct runtime *runtime, hipMemPool_t *handle, size_t capacity)
{
    struct memory_pool *pool = handle_create(runtime, HANDLE_POOL, sizeof *pool);
    if (!pool)
        return hipErrorOutOfMemory;
    *pool = (struct memory_pool){pool->handle, capacity, {[1] = true, true, true}};
    *handle = pool->handle.value;
    return hipSuccess;
}

static void set_used(struct memory_pool *pool, uint64_t bytes)
{
    uint64_t *attributes = pool->attributes;
    attributes[USED] = attributes[RESERVED] = bytes;
    if (bytes > attributes[USED_PEAK])
        attributes[USED_PEAK] = bytes;
    if (bytes > attributes[RESERVED_PEAK])
        attributes[RESERVED_PEAK] = bytes;
}

void pool_take_back(const struct runtime *runtime, hipMemPool_t handle, size_t size)
{
    struct memory_pool *pool = handle_find(runtime, HANDLE_POOL, handle);
    if (pool)
        set_used(pool, pool->attributes[USED] - size);
}

EXPORT hipError_t hipMemPoolCreate(hipMemPool_t *pool, const hipMemPoolProps *wanted)
{
    if (!pool || !wanted || wanted->allocType != hipMemAllocationTypePinned || wanted->location.id != 0)
        return note(hipErrorInvalidValue);
    struct runtime *runtime = runtime_enter();
    return runtime_leave(
        wanted->location.type == hipMemLocationTypeDevice
            ? create_pool(runtime, pool, wanted->maxSize)
            : refuse(hipErrorNotSupported, "hipMemPoolCreate supports only device memory; use hipHostMalloc"));
}

EXPORT hipError_t hipMemPoolDestroy(hipMemPool_t pool)
{
    struct runtime *runtime = runtime_enter();
    if (pool == default_pool || !handle_destroy(runtime, HANDLE_POOL, pool))
        return runtime_leave(hipErrorInvalidValue);
    if (pool == chosen_pool)
        chosen_pool = NULL;
    return runtime_leave(hipSuccess);
}

static hipError_t get_pool(hipMemPool_t *pool, int device, bool wants_default)
{
    hipError_t result = check_value(pool) ?: check_device(device);
    if (result != hipSuccess)
        return result;
    struct runtime *runtime = runtime_enter();
    result = default_pool ? hipSuccess : create_pool(runtime, &default_pool, 0);
    *pool = wants_default || !chosen_pool ? default_pool : chosen_pool;
    return runtime_leave(result);
}

EXPORT hipError_t hipDeviceGetDefaultMemPool(hipMemPool_t *pool, int device) { return get_pool(pool, device, true); }
EXPORT hipError_t hipDeviceGetMemPool(hipMemPool_t *pool, int device) { return get_pool(pool, device, false); }

EXPORT hipError_t hipDeviceSetMemPool(int device, hipMemPool_t pool)
{
    if (!handle_find(runtime_enter(), HANDLE_POOL, pool) || device != 0)
        return runtime_leave(hipErrorInvalidValue);
    chosen_pool = pool;
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipMemPoolTrimTo(hipMemPool_t pool)
{
    return runtime_leave(check_value(handle_find(runtime_enter(), HANDLE_POOL, pool)));
}

static size_t attribute_size(unsigned attribute)
{
    return attribute < RELEASE_THRESHOLD ? sizeof(int) : sizeof(uint64_t);
}

EXPORT hipError_t hipMemPoolGetAttribute(hipMemPool_t handle, unsigned attribute, void *value)
{
    const struct memory_pool *pool = handle_find(runtime_enter(), HANDLE_POOL, handle);
    if (!pool || !value || attribute == 0 || attribute > USED_PEAK)
        return runtime_leave(hipErrorInvalidValue);
    memcpy(value, &pool->attributes[attribute], attribute_size(attribute));
    return runtime_leave(hipSuccess);
}

/* A peak can only be reset. */
EXPORT hipError_t hipMemPoolSetAttribute(hipMemPool_t handle, unsigned attribute, const void *value)
{
    struct memory_pool *pool = handle_find(runtime_enter(), HANDLE_POOL, handle);
    uint64_t number = 0;
    if (!pool || !value || attribute == 0 || attribute > USED_PEAK || attribute == RESERVED || attribute == USED)
        return runtime_leave(hipErrorInvalidValue);
    memcpy(&number, value, attribute_size(attribute));
    if (attribute > RELEASE_THRESHOLD && number != 0)
        return runtime_leave(hipErrorInvalidValue);
    pool->attributes[attribute] = number;
    return runtime_leave(hipSuccess);
}

static hipError_t allocate_from(struct runtime *runtime, hipMemPool_t handle, size_t size, void **address)
{
    struct memory_pool *pool = handle_find(runtime, HANDLE_POOL, handle);
    if (!pool)
        return hipErrorInvalidValue;
    if (pool->capacity && size > pool->capacity - pool->attributes[USED])
        return hipErrorOutOfMemory;
    hipError_t result =
        allocate(runtime, (struct allocation){.size = size, hipMemoryTypeDevice, .pool = handle}, address);
    if (result == hipSuccess)
        set_used(pool, pool->attributes[USED] + size);
    return result;
}

EXPORT hipError_t hipMallocFromPoolAsync(void **address, size_t size, hipMemPool_t pool, hipStream_t stream)
{
    return check_stream(stream) ?: runtime_leave(allocate_from(runtime_enter(), pool, size, address));
}

EXPORT hipError_t hipMallocAsync(void **address, size_t size, hipStream_t stream)
{
    hipMemPool_t pool = NULL;
    return hipDeviceGetMemPool(&pool, 0) ?: hipMallocFromPoolAsync(address, size, pool, stream);
}

EXPORT hipError_t hipFreeAsync(void *address, hipStream_t stream) { return check_stream(stream) ?: hipFree(address); }
