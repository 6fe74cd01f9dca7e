#include "bindings/hip/memory.h"

#include "bindings/hip/handles.h"
#include "bindings/hip/pools.h"
#include "bindings/hip/properties.h"
#include "semantics/bits.h"

#include <stdio.h>
#include <stdlib.h>

enum { hipMallocSignalMemory = 2, hipDeviceMallocContiguous = 4, SIGNAL_BYTES = 8 };
/* Coherence and caching change nothing here. */
#define HOST_COHERENCE_FLAGS 0xc0000000U
#define HOST_REGISTER_FLAGS 0x8000000fU

hipError_t allocate(struct runtime *runtime, struct allocation wanted, void **address)
{
    static const char *const kinds[] = {NULL, "host", "device", "managed"};
    static unsigned count;
    if (!address)
        return hipErrorInvalidValue;
    *address = NULL;
    if (wanted.size == 0)
        return hipSuccess;
    char name[64];
    wanted.number = ++count;
    snprintf(name, sizeof name, "allocation %u (%s memory)", wanted.number, kinds[wanted.type]);
    hexwave_error error;
    hexwave_buffer_options options = {wanted.size, wanted.address, name,
                                      .host_address = wanted.type != hipMemoryTypeDevice};
    wanted.buffer = hexwave_buffer_create(runtime->device, &options, &error);
    if (!wanted.buffer && wanted.is_registered)
        return refuse(hipErrorInvalidValue, "hipHostRegister: %s\n  register ranges that do not overlap",
                      error.message);
    if (!wanted.buffer)
        return explain(hipErrorOutOfMemory, "%s", error.message);
    wanted.address = (void *)hexwave_buffer_address(wanted.buffer);
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation)
        *allocation = wanted;
    if (!allocation || !tree_add(&runtime->allocations, allocation)) {
        free(allocation);
        hexwave_buffer_destroy(wanted.buffer);
        return hipErrorOutOfMemory;
    }
    if (wanted.type == hipMemoryTypeDevice)
        runtime->device_bytes += wanted.size;
    *address = wanted.address;
    return hipSuccess;
}

const struct allocation *allocation_at(const struct runtime *runtime, const void *address)
{
    return tree_find(&runtime->allocations, (void *)hexwave_device_base(runtime->device, (uintptr_t)address));
}

static hipError_t allocate_as(int type, size_t size, unsigned flags, void **address)
{
    return runtime_leave(allocate(runtime_enter(), (struct allocation){NULL, size, type, flags}, address));
}

EXPORT hipError_t hipMalloc(void **address, size_t size) { return allocate_as(hipMemoryTypeDevice, size, 0, address); }

EXPORT hipError_t hipExtMallocWithFlags(void **address, size_t size, unsigned flags)
{
    bool is_signal = flags == hipMallocSignalMemory;
    return check_value(flags <= hipDeviceMallocContiguous && (!is_signal || size == SIGNAL_BYTES))
               ?: allocate_as(is_signal ? hipMemoryTypeHost : hipMemoryTypeDevice, size, flags, address);
}

EXPORT hipError_t hipHostMalloc(void **address, size_t size, unsigned flags)
{
    return check_value(~flags & HOST_COHERENCE_FLAGS) ?: allocate_as(hipMemoryTypeHost, size, flags, address);
}
SAME_AS(hipHostMalloc, hipHostAlloc);
SAME_AS(hipHostMalloc, hipExtHostAlloc);

EXPORT hipError_t hipMallocHost(void **address, size_t size) { return hipHostMalloc(address, size, 0); }
SAME_AS(hipMallocHost, hipMemAllocHost);

EXPORT hipError_t hipMallocManaged(void **address, size_t size, unsigned flags)
{
    return check_value(flags == hipMemAttachGlobal || flags == hipMemAttachHost)
               ?: allocate_as(hipMemoryTypeManaged, size, 0, address);
}

EXPORT hipError_t hipHostRegister(void *memory, size_t size, unsigned flags)
{
    if (!memory || size == 0 || flags & ~HOST_REGISTER_FLAGS || hexwave_address_is_emulated((uintptr_t)memory))
        return note(hipErrorInvalidValue);
    struct runtime *runtime = runtime_enter();
    if (allocation_at(runtime, memory))
        return runtime_leave(hipErrorHostMemoryAlreadyRegistered);
    return runtime_leave(
        allocate(runtime, (struct allocation){memory, size, hipMemoryTypeHost, flags, .is_registered = true}, &memory));
}

EXPORT hipError_t hipMallocPitch(void **address, size_t *pitch, size_t width, size_t height)
{
    size_t size;
    if (!pitch || width > SIZE_MAX - PITCH_ALIGNMENT)
        return note(hipErrorInvalidValue);
    *pitch = align_up(width, PITCH_ALIGNMENT);
    return require(!__builtin_mul_overflow(*pitch, height, &size), hipErrorOutOfMemory) ?: hipMalloc(address, size);
}

EXPORT hipError_t hipMemAllocPitch(void **address, size_t *pitch, size_t width, size_t height, unsigned element)
{
    return check_value(width && height && (element == 4 || element == 8 || element == 16))
               ?: hipMallocPitch(address, pitch, width, height);
}

EXPORT hipError_t hipMalloc3D(hipPitchedPtr *memory, hipExtent extent)
{
    size_t rows;
    if (!memory)
        return note(hipErrorInvalidValue);
    *memory = (hipPitchedPtr){.xsize = extent.width, .ysize = extent.height};
    return require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), hipErrorOutOfMemory)
               ?: hipMallocPitch((void **)&memory->ptr, &memory->pitch, extent.width, rows);
}

/* Freeing */

static void release(struct runtime *runtime, const struct allocation *allocation)
{
    if (allocation->type == hipMemoryTypeDevice)
        runtime->device_bytes -= allocation->size;
    pool_take_back(runtime, allocation->pool, allocation->size);
    hexwave_buffer_destroy(allocation->buffer);
}

static hipError_t give_back(void *address, bool is_registered, hipError_t otherwise)
{
    struct runtime *runtime = runtime_enter();
    const struct allocation *allocation = tree_find(&runtime->allocations, address);
    if (!allocation || allocation->is_registered != is_registered || allocation->is_variable)
        return runtime_leave(otherwise);
    release(runtime, allocation);
    free(tree_remove(&runtime->allocations, address));
    return runtime_leave(hipSuccess);
}

hipError_t hipFree(void *address) { return give_back(address, false, address ? hipErrorInvalidValue : hipSuccess); }
SAME_AS(hipFree, hipHostFree);
SAME_AS(hipFree, hipFreeHost);

EXPORT hipError_t hipHostUnregister(void *address)
{
    return give_back(address, true, address ? hipErrorHostMemoryNotRegistered : hipErrorInvalidValue);
}

/* What the host can reach stays, as programs go on to read their results there. */
static bool release_at_reset(struct runtime *runtime, void *entry)
{
    const struct allocation *allocation = entry;
    bool goes = allocation->type == hipMemoryTypeDevice || allocation->is_registered;
    if (goes)
        release(runtime, allocation);
    return goes;
}

void free_device_memory(struct runtime *runtime) { tree_prune(runtime, &runtime->allocations, release_at_reset); }
