/* HIP's many ways to ask for a launch. */
#include "bindings/hip/launch.h"
#include "bindings/hip/streams.h"
#include "emu/support/array.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NESTED_LAUNCHES = 16, hipExtAnyOrderLaunch = 1 };

/* hipLaunchAttributeID */
enum {
    IGNORE,
    ACCESS_POLICY_WINDOW,
    COOPERATIVE,
    SYNCHRONIZATION_POLICY,
    CLUSTER_DIMENSION,
    CLUSTER_SCHEDULING_PREFERENCE,
    PRIORITY = 8,
    SYNC_DOMAIN_MAP,
    SYNC_DOMAIN,
    DATA_PREFETCH = 1024,
};

typedef struct {
    int id;
    union {
        int cooperative;
        dim3 cluster;
        uint64_t padding[8];
    };
} hipLaunchAttribute;

typedef struct {
    dim3 grid, block;
    size_t lds_bytes;
    hipStream_t stream;
    const hipLaunchAttribute *attributes;
    unsigned attribute_count;
} hipLaunchConfig_t;

typedef struct {
    dim3 grid, block;
    unsigned lds_bytes;
    hipStream_t stream;
    const hipLaunchAttribute *attributes;
    unsigned attribute_count;
} HIP_LAUNCH_CONFIG;

EXPORT hipError_t hipLaunchKernel(const void *stub, dim3 grid, dim3 block, void **values, size_t lds_bytes,
                                  hipStream_t stream)
{
    return launch(stub, hipErrorInvalidDeviceFunction, (struct configuration){grid, block, lds_bytes, stream},
                  (struct arguments){values});
}
SAME_AS(hipLaunchKernel, hipLaunchKernel_spt);

EXPORT hipError_t hipModuleLaunchKernel(hipFunction_t function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned lds_bytes,
                                        hipStream_t stream, void **values, void **extra)
{
    struct configuration configuration = {{grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, lds_bytes, stream};
    hipError_t result = launch(function, hipErrorInvalidHandle, configuration, (struct arguments){values, extra});
    return result == hipErrorInvalidConfiguration ? note(hipErrorInvalidValue) : result;
}

/* Between two events, each of which may be NULL. The one flag frees the order, so it is enough to keep it. */

static hipError_t record(hipEvent_t event, hipStream_t stream)
{
    return event ? hipEventRecord(event, stream) : hipSuccess;
}

static hipError_t start_timed_launch(hipEvent_t start, hipEvent_t stop, hipStream_t stream, unsigned flags)
{
    return check_value(flags <= hipExtAnyOrderLaunch) ?: (stop ? check_event(stop) : hipSuccess) ?: record(start, stream);
}

EXPORT hipError_t hipExtLaunchKernel(const void *stub, dim3 grid, dim3 block, void **values, size_t lds_bytes,
                                     hipStream_t stream, hipEvent_t start, hipEvent_t stop, unsigned flags)
{
    return start_timed_launch(start, stop, stream, flags)
               ?: hipLaunchKernel(stub, grid, block, values, lds_bytes, stream) ?: record(stop, stream);
}

EXPORT hipError_t hipExtModuleLaunchKernel(hipFunction_t function, unsigned items_x, unsigned items_y, unsigned items_z,
                                           unsigned block_x, unsigned block_y, unsigned block_z, size_t lds_bytes,
                                           hipStream_t stream, void **values, void **extra, hipEvent_t start,
                                           hipEvent_t stop, unsigned flags)
{
    struct configuration configuration = {
        {items_x, items_y, items_z}, {block_x, block_y, block_z}, lds_bytes, stream, .grid_counts_items = true};
    return start_timed_launch(start, stop, stream, flags)
               ?: launch(function, hipErrorInvalidHandle, configuration, (struct arguments){values, extra})
               ?: record(stop, stream);
}
SAME_AS(hipExtModuleLaunchKernel,
        _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j);

EXPORT hipError_t hipHccModuleLaunchKernel(hipFunction_t function, unsigned items_x, unsigned items_y, unsigned items_z,
                                           unsigned block_x, unsigned block_y, unsigned block_z, size_t lds_bytes,
                                           hipStream_t stream, void **values, void **extra, hipEvent_t start,
                                           hipEvent_t stop)
{
    return hipExtModuleLaunchKernel(function, items_x, items_y, items_z, block_x, block_y, block_z, lds_bytes, stream,
                                    values, extra, start, stop, 0);
}
SAME_AS(hipHccModuleLaunchKernel,
        _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_);

/* With attributes */

static hipError_t apply(const hipLaunchAttribute *attribute, struct configuration *configuration)
{
    switch (attribute->id) {
    case IGNORE:
    case ACCESS_POLICY_WINDOW:
    case SYNCHRONIZATION_POLICY:
    case CLUSTER_SCHEDULING_PREFERENCE:
    case PRIORITY:
    case SYNC_DOMAIN_MAP:
    case SYNC_DOMAIN:
    case DATA_PREFETCH: return hipSuccess; /* these change only a launch's speed */
    case CLUSTER_DIMENSION:
        configuration->cluster = attribute->cluster;
        return require(attribute->cluster.x && attribute->cluster.y && attribute->cluster.z,
                       hipErrorInvalidConfiguration);
    case COOPERATIVE:
        if (!attribute->cooperative)
            return hipSuccess;
        return note(refuse(hipErrorNotSupported,
                           "a cooperative launch is not supported by hexwave's own HIP runtime\n  " TRY_HSA));
    default:
        return note(
            refuse(hipErrorNotSupported, "launch attribute %d is not supported; launch without it", attribute->id));
    }
}

static hipError_t launch_with_attributes(const void *key, hipError_t unknown, hipLaunchConfig_t given,
                                         struct arguments arguments)
{
    struct configuration configuration = {given.grid, given.block, given.lds_bytes, given.stream};
    hipError_t result = check_value(given.attributes || given.attribute_count == 0);
    for (unsigned i = 0; i < given.attribute_count && result == hipSuccess; i++)
        result = apply(&given.attributes[i], &configuration);
    return result ?: launch(key, unknown, configuration, arguments);
}

EXPORT hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *given, const void *stub, void **values)
{
    return require(given, hipErrorInvalidConfiguration)
               ?: launch_with_attributes(stub, hipErrorInvalidDeviceFunction, *given, (struct arguments){values});
}

EXPORT hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *given, hipFunction_t function, void **values,
                                       void **extra)
{
    if (!given)
        return note(hipErrorInvalidValue);
    hipLaunchConfig_t widened = {given->grid,   given->block,      given->lds_bytes,
                                 given->stream, given->attributes, given->attribute_count};
    return launch_with_attributes(function, hipErrorInvalidHandle, widened, (struct arguments){values, extra});
}

/* `<<<...>>>` leaves these for the kernel's stub to collect. An argument may itself launch a kernel. */

static _Thread_local struct pending_launch {
    struct configuration configuration;
    char *packed; /* the arguments of clang's older launch interface */
    size_t packed_size, packed_capacity;
} pending[MAX_NESTED_LAUNCHES];
static _Thread_local unsigned pending_count;

EXPORT hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t lds_bytes, hipStream_t stream)
{
    if (pending_count == MAX_NESTED_LAUNCHES)
        return note(refuse(hipErrorInvalidConfiguration,
                           "launches nest in each other's arguments more than %d deep; evaluate them first",
                           MAX_NESTED_LAUNCHES));
    pending[pending_count++] = (struct pending_launch){{grid, block, lds_bytes, stream}};
    return hipSuccess;
}
SAME_AS(__hipPushCallConfiguration, hipConfigureCall);

static struct pending_launch pop(void)
{
    return pending_count > 0 ? pending[--pending_count] : (struct pending_launch){0};
}

EXPORT hipError_t __hipPopCallConfiguration(dim3 *grid, dim3 *block, size_t *lds_bytes, hipStream_t *stream)
{
    struct configuration last = pop().configuration;
    *grid = last.grid;
    *block = last.block;
    *lds_bytes = last.lds_bytes;
    *stream = last.stream;
    return hipSuccess;
}

EXPORT hipError_t hipSetupArgument(const void *value, size_t size, size_t offset)
{
    if (pending_count == 0)
        return note(hipErrorMissingConfiguration);
    struct pending_launch *last = &pending[pending_count - 1];
    if (!ARRAY_RESERVE(last->packed, last->packed_capacity, offset + size))
        return note(refuse(hipErrorOutOfMemory, "no memory for a kernel's arguments"));
    if (offset + size > last->packed_size)
        last->packed_size = offset + size;
    memcpy(last->packed + offset, value, size);
    return hipSuccess;
}

EXPORT hipError_t hipLaunchByPtr(const void *stub)
{
    struct pending_launch last = pop();
    void *extra[] = {(void *)LAUNCH_PARAM_BUFFER_POINTER, last.packed, (void *)LAUNCH_PARAM_BUFFER_SIZE,
                     &last.packed_size, (void *)LAUNCH_PARAM_END};
    hipError_t result =
        launch(stub, hipErrorInvalidDeviceFunction, last.configuration, (struct arguments){NULL, extra});
    free(last.packed);
    return result;
}
