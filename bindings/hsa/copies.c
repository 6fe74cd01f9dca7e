/* The copy engines. A copy that need not wait is made at once by its caller. */
#include "bindings/hsa/device_lock.h"
#include "bindings/hsa/memory.h"
#include "bindings/hsa/watcher.h"
#include "emu/support/error.h"

#include <stdlib.h>
#include <string.h>

struct copy {
    hsa_pitched_ptr_t to, from;
    size_t width, height, depth;
    amd_signal_t *completion;
    uint32_t dependency_count; /* of those that have yet to reach zero */
    amd_signal_t *dependencies[];
};

/* The program's own handlers may wait for a copy, so copies have a thread of their own. */
static struct watcher engine = {PTHREAD_MUTEX_INITIALIZER};

static void *reach(const char *address, size_t size)
{
    if (!hexwave_address_is_emulated((uintptr_t)address))
        return (void *)address;
    void *memory = hexwave_device_memory(runtime.device, (uintptr_t)address, size);
    if (!memory) {
        hexwave_error error;
        fail(&error, HEXWAVE_BAD_ACCESS, "out-of-bounds copy of %zu bytes at address %p", size, address);
        exit_with(&error);
    }
    return memory;
}

static char *row_of(hsa_pitched_ptr_t box, size_t y, size_t z) { return box.base + y * box.pitch + z * box.slice; }

static void carry_out(const struct copy *copy)
{
    const uint64_t start = ticks_now();
    lock_device(USER_CALL);
    for (size_t z = 0; z < copy->depth && copy->width > 0; z++)
        for (size_t y = 0; y < copy->height; y++)
            memmove(reach(row_of(copy->to, y, z), copy->width), reach(row_of(copy->from, y, z), copy->width),
                    copy->width);
    unlock_device();
    complete(copy->completion, start);
}

static bool resume(int64_t value, void *copy);

static void advance(struct copy *copy)
{
    while (copy->dependency_count > 0) {
        amd_signal_t *signal = copy->dependencies[--copy->dependency_count];
        if (signal->value == 0)
            continue;
        if (add_handler(&engine, is_zero(signal), resume, copy) != HSA_STATUS_SUCCESS)
            exit_with(&(hexwave_error){HEXWAVE_BAD_INPUT, "there is no memory to keep a copy waiting"});
        return;
    }
    carry_out(copy);
    free(copy);
}

static bool resume(int64_t value, void *copy)
{
    (void)value;
    advance(copy);
    return false;
}

static hsa_status_t submit(struct copy wanted, amd_signal_t *const *dependencies)
{
    if (!wanted.to.base || !wanted.from.base || (wanted.dependency_count > 0 && !dependencies))
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    bool has_signals = is_signal(wanted.completion);
    for (uint32_t i = 0; i < wanted.dependency_count; i++)
        has_signals &= is_signal(dependencies[i]);
    if (!has_signals)
        return HSA_STATUS_ERROR_INVALID_SIGNAL;
    struct copy *copy = malloc(sizeof *copy + wanted.dependency_count * sizeof *copy->dependencies);
    if (!copy)
        return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
    *copy = wanted;
    for (uint32_t i = 0; i < wanted.dependency_count; i++)
        copy->dependencies[i] = dependencies[i];
    advance(copy);
    return HSA_STATUS_SUCCESS;
}

EXPORT hsa_status_t hsa_amd_memory_async_copy(void *to, const struct agent *to_agent, void *from,
                                              const struct agent *from_agent, size_t size, uint32_t dependency_count,
                                              amd_signal_t *const *dependencies, amd_signal_t *completion)
{
    (void)to_agent, (void)from_agent;
    return submit((struct copy){{to}, {from}, size, 1, 1, completion, dependency_count}, dependencies);
}
SAME_AS(hsa_amd_memory_async_copy, hsa_amd_memory_async_copy_on_engine);

static hsa_pitched_ptr_t moved(hsa_pitched_ptr_t box, hsa_dim3_t offset)
{
    box.base = row_of(box, offset.y, offset.z) + offset.x;
    return box;
}

EXPORT hsa_status_t hsa_amd_memory_async_copy_rect(const hsa_pitched_ptr_t *to, const hsa_dim3_t *to_offset,
                                                   const hsa_pitched_ptr_t *from, const hsa_dim3_t *from_offset,
                                                   const hsa_dim3_t *size, const struct agent *agent, int direction,
                                                   uint32_t dependency_count, amd_signal_t *const *dependencies,
                                                   amd_signal_t *completion)
{
    (void)agent, (void)direction;
    if (!to || !to_offset || !from || !from_offset || !size)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    return submit((struct copy){moved(*to, *to_offset), moved(*from, *from_offset), size->x, size->y, size->z,
                                completion, dependency_count},
                  dependencies);
}

EXPORT hsa_status_t hsa_memory_copy(void *to, void *from, size_t size)
{
    if (!to || !from)
        return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    carry_out(&(struct copy){{to}, {from}, size, 1, 1});
    return HSA_STATUS_SUCCESS;
}

/* Every engine is always free. */
EXPORT hsa_status_t hsa_amd_memory_copy_engine_status(const struct agent *to, const struct agent *from, uint32_t *mask)
{
    (void)to, (void)from;
    return ANSWER(mask, uint32_t, (1U << COPY_ENGINES) - 1);
}
