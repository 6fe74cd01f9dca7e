/* Allocations, and the program's own memory that is locked for the GPU. All state here is under the device's lock. */
#include "bindings/hsa/memory.h"

#include "bindings/hsa/device_lock.h"
#include "bindings/rocm/tree.h"
#include "emu/support/error.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct allocation {
    void *address; /* for the GPU */
    hexwave_buffer *buffer;
    const struct pool *pool;
    bool is_locked;
    bool is_held;            /* the lock has yet to be undone */
    struct allocation *next; /* among the locked */
};

static void *allocations;
static struct allocation *locked;
static atomic_size_t device_bytes;

size_t free_device_bytes(void)
{
    const size_t all = total_memory(), used = device_bytes;
    return used < all ? all - used : 0;
}

static size_t size_of(const struct allocation *allocation) { return hexwave_buffer_size(allocation->buffer); }

static struct allocation *add(const struct pool *pool, hexwave_buffer_options options, const char *kind,
                              hexwave_error *error)
{
    static unsigned count;
    char name[64];
    snprintf(name, sizeof name, "allocation %u (%s memory)", ++count, kind);
    options.name = name;
    hexwave_buffer *buffer = hexwave_buffer_create(runtime.device, &options, error);
    if (!buffer)
        return NULL;
    struct allocation *allocation = malloc(sizeof *allocation);
    if (allocation)
        *allocation = (struct allocation){(void *)hexwave_buffer_address(buffer), buffer, pool, options.data != NULL};
    if (allocation && tree_add(&allocations, allocation))
        return allocation;
    free(allocation);
    hexwave_buffer_destroy(buffer);
    fail_no_memory(error);
    return NULL;
}

static void release(struct allocation *allocation)
{
    tree_remove(&allocations, allocation->address);
    hexwave_buffer_destroy(allocation->buffer);
    free(allocation);
}

EXPORT hsa_status_t hsa_amd_memory_pool_allocate(const struct pool *pool, size_t size, uint32_t flags, void **address)
{
    (void)flags;
    if (!is_pool(pool) || size == 0 || !address)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    if (pool->segment != HSA_AMD_SEGMENT_GLOBAL || size > total_memory())
        return HSA_STATUS_ERROR_INVALID_ALLOCATION;
    const bool is_device = pool->owner->is_gpu;
    hexwave_error error;
    lock_device(USER_CALL);
    const struct allocation *allocation =
        add(pool, (hexwave_buffer_options){size, .host_address = !is_device}, is_device ? "device" : "host", &error);
    *address = allocation ? allocation->address : NULL;
    device_bytes += allocation && is_device ? size : 0;
    unlock_device();
    return allocation ? HSA_STATUS_SUCCESS : explain(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", error.message);
}

EXPORT hsa_status_t hsa_amd_memory_pool_free(void *address)
{
    lock_device(USER_CALL);
    struct allocation *allocation = tree_find(&allocations, address);
    const bool is_known = allocation && !allocation->is_locked;
    if (is_known) {
        device_bytes -= allocation->pool->owner->is_gpu ? size_of(allocation) : 0;
        release(allocation);
    }
    unlock_device();
    return is_known || !address ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ALLOCATION;
}

/* Locking */

static char *host_start(const struct allocation *allocation) { return hexwave_buffer_data(allocation->buffer); }

/* Programs give kernels the host's pointer to what they have registered, so that keeps its address unless it overlaps
 * something. HIP locks the coarse-grained for a copy, in whole pages that kernels have no business with. */
static struct allocation *add_lock(void *memory, size_t size, const struct pool *pool, hexwave_error *error)
{
    hexwave_buffer_options options = {size, memory, .host_address = true};
    struct allocation *allocation = NULL;
    if (!(pool->flags & HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED))
        allocation = add(pool, options, "registered", error);
    options.host_address = false;
    return allocation ?: add(pool, options, "registered", error);
}

EXPORT hsa_status_t hsa_amd_memory_lock_to_pool(void *memory, size_t size, const void *agents, int agent_count,
                                                const struct pool *pool, uint32_t flags, void **address)
{
    (void)agents, (void)agent_count, (void)flags;
    if (!memory || hexwave_address_is_emulated((uintptr_t)memory) || size == 0 || !is_pool(pool) || !address)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    hexwave_error error;
    lock_device(USER_CALL);
    struct allocation *allocation = add_lock(memory, size, pool, &error);
    if (allocation) {
        allocation->is_held = true;
        allocation->next = locked;
        locked = allocation;
        *address = allocation->address;
    }
    unlock_device();
    return allocation ? HSA_STATUS_SUCCESS : explain(HSA_STATUS_ERROR_OUT_OF_RESOURCES, "%s", error.message);
}

/* The call cannot say which of the locks at one address it undoes, so they all stay until the last is undone. */
EXPORT hsa_status_t hsa_amd_memory_unlock(void *memory)
{
    unsigned count = 0;
    lock_device(USER_CALL);
    for (struct allocation *each = locked; each; each = each->next)
        if (host_start(each) == memory && each->is_held && count++ == 0)
            each->is_held = false;
    for (struct allocation **link = &locked; count == 1 && *link;) {
        struct allocation *each = *link;
        if (host_start(each) == memory) {
            *link = each->next;
            release(each);
        } else {
            link = &each->next;
        }
    }
    unlock_device();
    return count > 0 ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_INVALID_ARGUMENT;
}

/* Queries */

static const struct allocation *allocation_at(const void *address)
{
    const struct allocation *found =
        tree_find(&allocations, (void *)hexwave_device_base(runtime.device, (uintptr_t)address));
    for (const struct allocation *each = locked; each && !found; each = each->next)
        if ((uintptr_t)address - (uintptr_t)host_start(each) < size_of(each))
            found = each;
    return found;
}

static hsa_amd_pointer_info_t describe(const struct allocation *allocation)
{
    const struct pool *pool = allocation->pool;
    return (hsa_amd_pointer_info_t){
        .type = allocation->is_locked ? HSA_EXT_POINTER_TYPE_LOCKED : HSA_EXT_POINTER_TYPE_HSA,
        .agentBaseAddress = allocation->address,
        .hostBaseAddress = pool->owner->is_gpu ? NULL : host_start(allocation),
        .sizeInBytes = size_of(allocation),
        .agentOwner = pool->owner,
        .global_flags = pool->flags,
    };
}

EXPORT hsa_status_t hsa_amd_pointer_info(const void *address, hsa_amd_pointer_info_t *info, void *(*allocate)(size_t),
                                         uint32_t *agent_count, const struct agent ***agents)
{
    if (!address || !info || info->size < offsetof(hsa_amd_pointer_info_t, agentBaseAddress))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    lock_device(USER_CALL);
    const struct allocation *allocation = allocation_at(address);
    hsa_amd_pointer_info_t whole = allocation ? describe(allocation) : (hsa_amd_pointer_info_t){0};
    unlock_device();
    whole.size = info->size < sizeof whole ? info->size : sizeof whole;
    memcpy(info, &whole, whole.size);
    if (!allocation || !allocate || !agent_count || !agents)
        return HSA_STATUS_SUCCESS;
    *agent_count = 1;
    *agents = (const struct agent **)allocate(sizeof **agents);
    return *agents ? ANSWER((void *)*agents, const struct agent *, &gpu_agent) : HSA_STATUS_ERROR_OUT_OF_RESOURCES;
}
