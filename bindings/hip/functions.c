/* A kernel's name, attributes and occupancy. Each call takes its stub or its handle. */
#include "bindings/hip/modules.h"
#include "bindings/hip/properties.h"
#include "semantics/bits.h"

typedef struct {
    int binaryVersion, cacheModeCA;
    size_t constSizeBytes, localSizeBytes;
    int maxDynamicSharedSizeBytes, maxThreadsPerBlock, numRegs, preferredShmemCarveout, ptxVersion;
    size_t sharedSizeBytes;
} hipFuncAttributes;

enum { hipFuncAttributeMaxDynamicSharedMemorySize = 8, hipFuncAttributePreferredSharedMemoryCarveout };
enum { hipOccupancyDisableCachingOverride = 1 };

EXPORT const char *hipKernelNameRef(const void *key)
{
    const struct function *function = find_function(runtime_enter(), key);
    const char *name = function ? function->name : NULL;
    runtime_leave(hipSuccess);
    return name;
}
SAME_AS(hipKernelNameRef, hipKernelNameRefByPtr);

EXPORT hipError_t hipGetFuncBySymbol(hipFunction_t *handle, const void *stub)
{
    struct runtime *runtime = runtime_enter();
    struct function *function = find_function(runtime, stub);
    hipError_t result = check_value(handle) ?: resolve_function(runtime, function);
    if (result == hipSuccess)
        *handle = function->handle.value;
    return runtime_leave(result);
}

static hipError_t check_function(const void *key) { return hipGetFuncBySymbol(&(hipFunction_t){NULL}, key); }

EXPORT hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, const void *key)
{
    struct runtime *runtime = runtime_enter();
    struct function *function = find_function(runtime, key);
    hipError_t result = check_value(attributes) ?: resolve_function(runtime, function);
    if (result != hipSuccess)
        return runtime_leave(result);
    struct gpu gpu = gpu_of(runtime);
    *attributes = (hipFuncAttributes){
        .binaryVersion = (int)(10 * gpu.major + gpu.minor),
        .localSizeBytes = function->kernel->scratch_bytes,
        .maxDynamicSharedSizeBytes = function->max_dynamic_lds,
        .maxThreadsPerBlock = (int)function->kernel->max_block,
        .numRegs = (int)function->kernel->vgprs,
        .preferredShmemCarveout = function->lds_carveout,
        .ptxVersion = (int)(10 * gpu.major + gpu.minor),
        .sharedSizeBytes = function->kernel->lds_bytes,
    };
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipFuncGetAttribute(int *value, unsigned attribute, hipFunction_t function)
{
    hipFuncAttributes all;
    if (hipFuncGetAttributes(&all, function) != hipSuccess)
        return note(hipErrorInvalidHandle);
    const int by_number[] = {all.maxThreadsPerBlock,
                             (int)all.sharedSizeBytes,
                             (int)all.constSizeBytes,
                             (int)all.localSizeBytes,
                             all.numRegs,
                             all.ptxVersion,
                             all.binaryVersion,
                             all.cacheModeCA,
                             all.maxDynamicSharedSizeBytes,
                             all.preferredShmemCarveout};
    return check_value(attribute < ARRAY_LEN(by_number)) ?: answer(value, by_number[attribute]);
}

EXPORT hipError_t hipFuncSetAttribute(const void *key, int attribute, int value)
{
    struct runtime *runtime = runtime_enter();
    struct function *function = find_function(runtime, key);
    hipError_t result = resolve_function(runtime, function);
    if (result != hipSuccess)
        return runtime_leave(result);
    if (attribute == hipFuncAttributeMaxDynamicSharedMemorySize && value >= 0 &&
        (uint64_t)value + function->kernel->lds_bytes <= gpu_of(runtime).lds_bytes)
        function->max_dynamic_lds = value;
    else if (attribute == hipFuncAttributePreferredSharedMemoryCarveout && value >= -1 && value <= 100)
        function->lds_carveout = value;
    else
        result = hipErrorInvalidValue;
    return runtime_leave(result);
}

EXPORT hipError_t hipFuncSetCacheConfig(const void *key, unsigned choice)
{
    return check_function(key) ?: check_value(choice <= hipFuncCachePreferEqual);
}

EXPORT hipError_t hipFuncSetSharedMemConfig(const void *key, unsigned choice)
{
    return check_function(key) ?: check_value(choice <= hipSharedMemBankSizeEightByte);
}

/* Occupancy. Programs size grids whose workgroups wait for each other by it, so it is the one workgroup that a
 * multiprocessor is sure to hold, if that fits. */

struct occupancy {
    int blocks, processors, largest_block;
};

static hipError_t find_occupancy(const void *key, size_t dynamic_lds, unsigned flags, struct occupancy *occupancy)
{
    struct runtime *runtime = runtime_enter();
    struct function *function = find_function(runtime, key);
    hipError_t result = check_value(flags <= hipOccupancyDisableCachingOverride) ?: resolve_function(runtime, function);
    if (result != hipSuccess)
        return runtime_leave(result);
    uint32_t lds = gpu_of(runtime).lds_bytes;
    *occupancy = (struct occupancy){dynamic_lds <= lds && function->kernel->lds_bytes <= lds - dynamic_lds,
                                    (int)hexwave_device_threads(runtime->device), (int)function->kernel->max_block};
    return runtime_leave(hipSuccess);
}

EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *key, int block,
                                                                        size_t dynamic_lds, unsigned flags)
{
    struct occupancy occupancy = {0};
    return check_value(block > 0) ?: find_occupancy(key, dynamic_lds, flags, &occupancy)
               ?: answer(blocks, block <= MAX_BLOCK ? occupancy.blocks : 0);
}
SAME_AS(hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
        hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags);

EXPORT hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *key, int block,
                                                               size_t dynamic_lds)
{
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, key, block, dynamic_lds, 0);
}
SAME_AS(hipOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor);

EXPORT hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, const void *key,
                                                                   size_t dynamic_lds, int limit, unsigned flags)
{
    struct occupancy occupancy = {0};
    return find_occupancy(key, dynamic_lds, flags, &occupancy)
               ?: answer(grid, occupancy.blocks * occupancy.processors)
               ?: answer(block, limit > 0 && limit < occupancy.largest_block ? limit : occupancy.largest_block);
}

EXPORT hipError_t hipOccupancyMaxPotentialBlockSize(int *grid, int *block, const void *key, size_t dynamic_lds,
                                                    int limit)
{
    return hipModuleOccupancyMaxPotentialBlockSizeWithFlags(grid, block, key, dynamic_lds, limit, 0);
}
SAME_AS(hipOccupancyMaxPotentialBlockSize, hipModuleOccupancyMaxPotentialBlockSize);
