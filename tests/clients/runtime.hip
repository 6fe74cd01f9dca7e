/* Holds the runtime's calls, through AMD's headers, to what AMD's runtime answers. Prints each check that fails. */
#include <hip/hip_runtime.h>

#include <hip/hip_deprecated.h>

#include <cstdio>
#include <cstring>

#define HOLDS(condition) (void)((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define GIVES(error, call) HOLDS((call) == hipError##error)
#define OK(call) HOLDS((call) == hipSuccess)

/* Built with ON_HIP_6_3, it runs on AMD's runtime of that version, which must pass all but these. */
#if defined(ON_HIP_6_3)
#define UNLIKE_6_3(...) (void)0      /* that version gives another answer, or lacks the call */
#define FOR_THIS_DEVICE(...) (void)0 /* it depends on what the device can do */
#define FOR_MISUSE(...) (void)0      /* that version does not check, and may crash */
#else
#define UNLIKE_6_3(...) __VA_ARGS__
#define FOR_THIS_DEVICE(...) __VA_ARGS__
#define FOR_MISUSE(...) __VA_ARGS__
#endif

extern "C" hipError_t hipGetDevicePropertiesR0000(hipDeviceProp_tR0000 *, int);
/* The C++ form, from a header that Triton's wheel lacks. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, size_t,
                                    hipStream_t, void **, void **, hipEvent_t, hipEvent_t, uint32_t);

__device__ int variable = 5;

__global__ void add(int *to, char first, long second) { atomicAdd(to, first + second); }

__global__ __launch_bounds__(64) void bounded(int *to)
{
    __shared__ int staged[256];
    staged[threadIdx.x] = *to;
    __syncthreads();
    *to = staged[0];
}

static int fetch(const int *address)
{
    int value = -1;
    OK(hipMemcpy(&value, address, sizeof value, hipMemcpyDeviceToHost));
    return value;
}

static int attribute(hipDeviceAttribute_t which)
{
    int value = -1;
    OK(hipDeviceGetAttribute(&value, which, 0));
    return value;
}

#define AGREES(member, name) HOLDS(now.member > 0 && (size_t)attribute(hipDeviceAttribute##name) == (size_t)now.member)
#define ALL_AGREE(member, name) AGREES(member, name), HOLDS(old.member == now.member)

static void properties()
{
    hipDeviceProp_t now;
    hipDeviceProp_tR0000 old;
    OK(hipGetDeviceProperties(&now, 0));
    OK(hipGetDevicePropertiesR0000(&old, 0));
    ALL_AGREE(canMapHostMemory, CanMapHostMemory), ALL_AGREE(clockRate, ClockRate);
    ALL_AGREE(concurrentKernels, ConcurrentKernels),
        FOR_THIS_DEVICE(ALL_AGREE(concurrentManagedAccess, ConcurrentManagedAccess));
    ALL_AGREE(l2CacheSize, L2CacheSize), ALL_AGREE(major, ComputeCapabilityMajor);
    FOR_THIS_DEVICE(ALL_AGREE(managedMemory, ManagedMemory)), ALL_AGREE(maxThreadsDim[0], MaxBlockDimX);
    ALL_AGREE(maxThreadsDim[1], MaxBlockDimY), ALL_AGREE(maxThreadsDim[2], MaxBlockDimZ);
    ALL_AGREE(maxGridSize[0], MaxGridDimX), ALL_AGREE(maxGridSize[1], MaxGridDimY);
    ALL_AGREE(maxGridSize[2], MaxGridDimZ), ALL_AGREE(maxThreadsPerBlock, MaxThreadsPerBlock);
    ALL_AGREE(maxThreadsPerMultiProcessor, MaxThreadsPerMultiProcessor), ALL_AGREE(memPitch, MaxPitch);
    ALL_AGREE(memoryBusWidth, MemoryBusWidth), ALL_AGREE(memoryClockRate, MemoryClockRate);
    ALL_AGREE(multiProcessorCount, MultiprocessorCount), ALL_AGREE(pciBusID, PciBusId);
    ALL_AGREE(regsPerBlock, MaxRegistersPerBlock), ALL_AGREE(sharedMemPerBlock, MaxSharedMemoryPerBlock);
    ALL_AGREE(textureAlignment, TextureAlignment), ALL_AGREE(texturePitchAlignment, TexturePitchAlignment);
    ALL_AGREE(totalConstMem, TotalConstantMemory), ALL_AGREE(warpSize, WarpSize);
    UNLIKE_6_3(ALL_AGREE(clockInstructionRate, ClockInstructionRate));
    ALL_AGREE(maxSharedMemoryPerMultiProcessor, MaxSharedMemoryPerMultiprocessor);
    AGREES(asyncEngineCount, AsyncEngineCount), AGREES(deviceOverlap, DeviceOverlap);
    FOR_THIS_DEVICE(AGREES(canUseHostPointerForRegisteredMem, CanUseHostPointerForRegisteredMem));
    AGREES(globalL1CacheSupported, GlobalL1CacheSupported), AGREES(localL1CacheSupported, LocalL1CacheSupported);
    AGREES(hostNativeAtomicSupported, HostNativeAtomicSupported),
        FOR_THIS_DEVICE(AGREES(unifiedAddressing, UnifiedAddressing));
    AGREES(maxBlocksPerMultiProcessor, MaxBlocksPerMultiProcessor), AGREES(surfaceAlignment, SurfaceAlignment);
    AGREES(persistingL2CacheMaxSize, PersistingL2CacheMaxSize), AGREES(memoryPoolsSupported, MemoryPoolsSupported);
    AGREES(regsPerMultiprocessor, MaxRegistersPerMultiprocessor), AGREES(hostRegisterSupported, HostRegisterSupported);
    AGREES(sharedMemPerBlockOptin, SharedMemPerBlockOptin);
    AGREES(sharedMemPerMultiprocessor, SharedMemPerMultiprocessor);
    AGREES(streamPrioritiesSupported, StreamPrioritiesSupported);
    AGREES(multiProcessorCount, PhysicalMultiProcessorCount);
    HOLDS(attribute(hipDeviceAttributeTotalGlobalMem) == (now.totalGlobalMem < INT_MAX ? now.totalGlobalMem : INT_MAX));
    HOLDS(attribute(hipDeviceAttributeWallClockRate) > 0);
    FOR_THIS_DEVICE(HOLDS(attribute(hipDeviceAttributeCooperativeLaunch) == 0));
    HOLDS(now.arch.hasDoubles && now.arch.hasWarpShuffle && now.arch.has3dGrid && now.arch.hasThreadFenceSystem);
    HOLDS(!now.arch.hasFunnelShift && !now.arch.hasDynamicParallelism && !memcmp(&old.arch, &now.arch, 4));
    HOLDS(!strcmp(old.gcnArchName, now.gcnArchName) && old.totalGlobalMem == now.totalGlobalMem);
    HOLDS(now.clusterLaunch == !strcmp(now.gcnArchName, "gfx1250"));

    int number, minor;
    char address[13];
    hipUUID uuid;
    GIVES(InvalidValue, hipDeviceGetAttribute(&number, hipDeviceAttributeVendorSpecificBegin, 0));
    GIVES(InvalidDevice, hipDeviceGetAttribute(&number, hipDeviceAttributeWarpSize, 1));
    OK(hipDeviceComputeCapability(&number, &minor, 0)), HOLDS(number == now.major && minor == now.minor);
    OK(hipDeviceGetUuid(&uuid, 0)), HOLDS(!memcmp(&uuid, &now.uuid, sizeof uuid));
    GIVES(InvalidValue, hipDeviceGetPCIBusId(address, 12, 0));
    OK(hipDeviceGetPCIBusId(address, 13, 0)), OK(hipDeviceGetByPCIBusId(&number, address)), HOLDS(number == 0);
    GIVES(InvalidValue, hipDeviceGetByPCIBusId(&number, "0000:7f:00.0"));
}

static void settings()
{
    size_t size;
    unsigned flags;
    int number, status;
    void *address;
    hipCtx_t context, current;
    OK(hipDeviceSetLimit(hipLimitStackSize, 2001)), OK(hipDeviceGetLimit(&size, hipLimitStackSize)),
        UNLIKE_6_3(HOLDS(size == 2016));
    GIVES(UnsupportedLimit, hipDeviceGetLimit(&size, hipLimitPrintfFifoSize));
    OK(hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceMapHost)), OK(hipGetDeviceFlags(&flags));
    HOLDS(flags == hipDeviceScheduleYield);
    GIVES(InvalidValue, hipSetDeviceFlags(hipDeviceScheduleYield | hipDeviceScheduleSpin));
    GIVES(InvalidValue, hipInit(1));
    OK(hipDeviceCanAccessPeer(&number, 0, 0)), HOLDS(number == 0),
        GIVES(InvalidDevice, hipDeviceEnablePeerAccess(1, 0));
    OK(hipCtxCreate(&context, 0, 0)), OK(hipCtxPopCurrent(&current)), HOLDS(current == context);
    GIVES(InvalidContext, hipCtxPopCurrent(&current)),
        FOR_MISUSE(GIVES(InvalidContext, hipCtxPushCurrent((hipCtx_t)&size)));
    OK(hipGetProcAddress("hipGetDeviceProperties", &address, 600, 0, (hipDriverProcAddressQueryResult *)&status));
    HOLDS(address == (void *)hipGetDevicePropertiesR0600 && status == HIP_GET_PROC_ADDRESS_SUCCESS);
    GIVES(InvalidValue, hipGetProcAddress("hipAbsent", &address, 600, 0, nullptr));
    HOLDS(!strcmp(hipGetErrorName(hipErrorNotReady), "hipErrorNotReady") && hipCreateChannelDesc<float2>().y == 32);
}

static void count(void *calls) { ++*(int *)calls; }

static void bad_streams(hipStream_t destroyed, hipEvent_t event, int *memory, int *calls)
{
    for (hipStream_t bad : {destroyed, (hipStream_t)event, (hipStream_t)calls}) {
        GIVES(ContextIsDestroyed, hipStreamSynchronize(bad)), GIVES(ContextIsDestroyed, hipStreamDestroy(bad));
        GIVES(ContextIsDestroyed, hipEventRecord(event, bad));
        GIVES(ContextIsDestroyed, hipLaunchHostFunc(bad, count, calls));
        GIVES(ContextIsDestroyed, hipMemsetAsync(memory, 1, sizeof(int), bad));
        GIVES(ContextIsDestroyed, hipMemcpyAsync(memory, calls, sizeof(int), hipMemcpyHostToDevice, bad));
        (void)hipGetLastError();
        add<<<1, 1, 0, bad>>>(memory, 1, 1);
        HOLDS(hipGetLastError() != hipSuccess);
    }
}

static void streams_and_events(int *memory)
{
    hipStream_t stream, next;
    hipEvent_t event, untimed;
    hipStreamCaptureStatus capture;
    unsigned flags;
    int priority, calls = 0;
    float time;
    OK(hipStreamCreateWithPriority(&stream, hipStreamNonBlocking, -9)),
        GIVES(InvalidValue, hipStreamCreateWithFlags(&next, 2));
    OK(hipStreamGetFlags(stream, &flags)), OK(hipStreamGetPriority(stream, &priority));
    HOLDS(flags == hipStreamNonBlocking && priority == -1);
    OK(hipStreamIsCapturing(stream, &capture)), HOLDS(capture == hipStreamCaptureStatusNone);
    uint32_t mask[32];
    OK(hipExtStreamGetCUMask(stream, 32, mask)), HOLDS(mask[0] & 1);
    OK(hipEventCreate(&event)), OK(hipEventCreateWithFlags(&untimed, hipEventDisableTiming));
    GIVES(InvalidHandle, hipEventElapsedTime(&time, event, event));
    OK(hipEventRecord(event, stream)), OK(hipEventRecord(untimed, hipStreamPerThread));
    OK(hipEventSynchronize(event));
    OK(hipEventElapsedTime(&time, event, event)), GIVES(InvalidHandle, hipEventElapsedTime(&time, event, untimed));
    GIVES(InvalidValue, hipEventCreateWithFlags(&untimed, hipEventInterprocess));
    GIVES(InvalidValue, hipStreamAddCallback(stream, [](hipStream_t, hipError_t, void *) {}, nullptr, 1));
    OK(hipLaunchHostFunc(stream, count, &calls)), OK(hipStreamWaitEvent(stream, event, 0));

    OK(hipMemset(memory, 0, sizeof(int))), OK(hipStreamDestroy(stream)), OK(hipStreamCreate(&next));
    FOR_MISUSE(bad_streams(stream, event, memory, &calls));
    OK(hipDeviceSynchronize());
    HOLDS(calls == 1 && fetch(memory) == 0);
    GIVES(InvalidHandle, hipStreamDestroy(hipStreamPerThread)), GIVES(InvalidHandle, hipStreamDestroy(nullptr));
    OK(hipEventDestroy(event)), FOR_MISUSE(GIVES(ContextIsDestroyed, hipEventDestroy(event)));
    FOR_MISUSE(GIVES(InvalidHandle, hipEventRecord(event)), GIVES(InvalidHandle, hipEventSynchronize(event)));
    FOR_MISUSE(GIVES(InvalidHandle, hipStreamWaitEvent(next, event, 0)));
}

static void pointers(int *memory)
{
    int own[4], *pinned, *address;
    size_t size, before, after;
    unsigned flags;
    hipPointerAttribute_t found;
    OK(hipMemGetAddressRange((void **)&address, &size, memory + 3)), HOLDS(address == memory && size == 64);
    OK(hipPointerGetAttribute(&address, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, memory + 1)), HOLDS(address == memory);
    OK(hipPointerGetAttribute(&flags, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, memory)), HOLDS(flags == hipMemoryTypeDevice);
    GIVES(InvalidValue, hipPointerGetAttribute(&address, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, own));
    OK(hipPointerGetAttributes(&found, own)), HOLDS(found.type == hipMemoryTypeUnregistered && !found.hostPointer);
    OK(hipGetSymbolAddress((void **)&address, HIP_SYMBOL(variable))), OK(hipPointerGetAttributes(&found, address));
    HOLDS(found.type == hipMemoryTypeDevice && !found.hostPointer);

    OK(hipHostMalloc(&pinned, 16, hipHostMallocMapped)), OK(hipHostGetFlags(&flags, pinned));
    HOLDS(flags == hipHostMallocMapped), FOR_MISUSE(GIVES(HostMemoryNotRegistered, hipHostUnregister(memory)));
    GIVES(InvalidValue, hipHostMalloc(&address, 16, hipHostMallocCoherent | hipHostMallocNonCoherent));
    OK(hipHostRegister(own, sizeof own, 0)),
        FOR_MISUSE(GIVES(HostMemoryAlreadyRegistered, hipHostRegister(own, sizeof own, 0)));
    FOR_MISUSE(GIVES(InvalidValue, hipFree(own))), OK(hipHostUnregister(own)),
        FOR_MISUSE(GIVES(InvalidValue, hipFree(memory + 1)));
    OK(hipMemPrefetchAsync(pinned, 16, hipCpuDeviceId)), GIVES(InvalidValue, hipMemPrefetchAsync(pinned, 17, 0));
    GIVES(InvalidDevice, hipMemAdvise(pinned, 16, hipMemAdviseSetAccessedBy, 1));
    OK(hipHostFree(pinned)), GIVES(InvalidValue, hipHostFree(pinned));

    hipMemPool_t pool;
    hipMemPoolProps wanted = {hipMemAllocationTypePinned, hipMemHandleTypeNone, {hipMemLocationTypeDevice, 0}};
    wanted.maxSize = 4096;
    OK(hipMemGetInfo(&before, &size)), OK(hipMemPoolCreate(&pool, &wanted)), OK(hipDeviceSetMemPool(0, pool));
    OK(hipMallocAsync((void **)&address, 4000, nullptr)), OK(hipMemGetInfo(&after, &size)),
        FOR_THIS_DEVICE(HOLDS(after == before - 4000));
    GIVES(OutOfMemory, hipMallocFromPoolAsync((void **)&pinned, 100, pool, nullptr)),
        OK(hipFreeAsync(address, nullptr));
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemCurrent, &size)), HOLDS(size == 0);
    OK(hipMemPoolGetAttribute(pool, hipMemPoolAttrUsedMemHigh, &size)), HOLDS(size == 4000);
    OK(hipMemPoolDestroy(pool)), FOR_MISUSE(GIVES(InvalidValue, hipMemPoolTrimTo(pool, 0)));
}

static void copies(int *memory)
{
    int one = 1, other = 2, rows[20] = {};
    const void *symbol = &variable;
    GIVES(InvalidMemcpyDirection, hipMemcpy(memory, &one, sizeof one, (hipMemcpyKind)7));
    GIVES(InvalidValue, hipMemcpy(&other, &one, sizeof one, hipMemcpyHostToDevice)), HOLDS(other == 2);
    GIVES(InvalidMemcpyDirection, hipMemcpyToSymbol(symbol, &one, sizeof one, 0, hipMemcpyDeviceToHost));
    GIVES(InvalidValue, hipMemcpyToSymbol(symbol, &one, sizeof one, 1));
    OK(hipMemcpyFromSymbol(&other, symbol, sizeof other)), HOLDS(other == 5);
    OK(hipStreamWriteValue64(nullptr, memory, 0x700000008, 0)), HOLDS(fetch(memory) == 8 && fetch(memory + 1) == 7);
    OK(hipMemsetD16(memory, 0x1234, 32));
    GIVES(InvalidValue, hipMemcpy2D(memory, 16, rows, 16, 16, 5, hipMemcpyHostToDevice));
    GIVES(InvalidValue, hipMemset2D(memory, 16, 0, 16, 5)), HOLDS(fetch(memory) == 0x12341234);

    char small[2][2][2] = {{{1, 2}, {3, 4}}, {{5, 6}, {7, 8}}}, whole[3][4][5];
    hipPitchedPtr box;
    OK(hipMalloc3D(&box, make_hipExtent(5, 4, 3))), OK(hipMemset3D(box, 9, make_hipExtent(5, 4, 3)));
    hipMemcpy3DParms in = {nullptr, {}, {small, 2, 2, 2}, nullptr, {3, 2, 1}, box, {2, 2, 2}, hipMemcpyHostToDevice};
    hipMemcpy3DParms out = {nullptr, {}, box, nullptr, {}, {whole, 5, 5, 4}, {5, 4, 3}, hipMemcpyDeviceToHost};
    OK(hipMemcpy3D(&in)), OK(hipMemcpy3D(&out));
    for (int z = 0; z < 3; z++)
        for (int y = 0; y < 4; y++)
            for (int x = 0; x < 5; x++)
                HOLDS(whole[z][y][x] == (z >= 1 && y >= 2 && x >= 3 ? small[z - 1][y - 2][x - 3] : 9));
}

static void functions(int *memory)
{
    hipFunction_t function;
    hipFuncAttributes attributes;
    int lds = attribute(hipDeviceAttributeMaxSharedMemoryPerBlock), number, block;
    OK(hipFuncGetAttributes(&attributes, (void *)bounded)), OK(hipGetFuncBySymbol(&function, (void *)bounded));
    HOLDS(attributes.sharedSizeBytes == 1024 && attributes.maxDynamicSharedSizeBytes == lds - 1024);
    OK(hipFuncGetAttribute(&number, HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function)), HOLDS(number == 64);
    HOLDS(!strcmp(hipKernelNameRef(function), "_Z7boundedPi"));
    UNLIKE_6_3(
        GIVES(InvalidValue, hipFuncSetAttribute((void *)bounded, hipFuncAttributeMaxDynamicSharedMemorySize, lds)));
    FOR_MISUSE(GIVES(InvalidDeviceFunction, hipFuncSetCacheConfig((void *)fetch, hipFuncCachePreferL1)));
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&number, bounded, 64, lds - 1024)), HOLDS(number == 1);
    OK(hipOccupancyMaxActiveBlocksPerMultiprocessor(&number, bounded, 64, lds - 1023)), HOLDS(number == 0);
    OK(hipOccupancyMaxPotentialBlockSize(&number, &block, bounded)), HOLDS(number >= 1), UNLIKE_6_3(HOLDS(block == 64));
    GIVES(LaunchFailure, hipLaunchKernel((void *)bounded, 1, 65, (void **)&memory, 0, nullptr));
    GIVES(InvalidValue, hipLaunchKernel((void *)bounded, 1, 64, (void **)&memory, lds + 1, nullptr));
    GIVES(InvalidConfiguration, hipLaunchKernel((void *)bounded, 0, 64, (void **)&memory, 0, nullptr));
}

static void launches(int *memory)
{
    struct {
        int *to;
        char first;
        long second;
    } packed = {memory, 1, 2};
    size_t size = sizeof packed;
    void *values[] = {&packed.to, &packed.first, &packed.second};
    void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &packed, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
                     HIP_LAUNCH_PARAM_END};
    hipFunction_t function;
    hipEvent_t start, stop;
    float time;
    OK(hipMemset(memory, 0, sizeof(int))), OK(hipGetFuncBySymbol(&function, (void *)add));
    OK(hipEventCreate(&start)), OK(hipEventCreate(&stop));
    add<<<2, 5>>>(memory, 1, 2);
    HOLDS(fetch(memory) == 3 * 10);
    OK(hipExtModuleLaunchKernel(function, 20, 1, 1, 5, 1, 1, 0, nullptr, nullptr, extra, start, stop, 0));
    OK(hipEventSynchronize(stop));
    OK(hipEventElapsedTime(&time, start, stop)), HOLDS(fetch(memory) == 3 * 30);
    OK(hipExtLaunchKernel((void *)add, 1, 10, values, 0, nullptr, start, stop, 0)), HOLDS(fetch(memory) == 3 * 40);
    hipLaunchAttribute hints[2] = {{hipLaunchAttributePriority}, {hipLaunchAttributeCooperative}};
    hipLaunchConfig_t configuration = {2, 10, 0, nullptr, hints, 2};
    HIP_LAUNCH_CONFIG driver = {1, 2, 2, 5, 2, 1, 0, nullptr, hints, 2};
    UNLIKE_6_3(OK(hipLaunchKernelExC(&configuration, (void *)add, values)),
               OK(hipDrvLaunchKernelEx(&driver, function, values, 0)));
    GIVES(InvalidValue, hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, values, extra));
    GIVES(InvalidValue, hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, extra + 2));
    UNLIKE_6_3(HOLDS(fetch(memory) == 3 * 100));
}

static void modules(const char *path)
{
    hipModule_t module;
    hipFunction_t function;
    unsigned count;
    size_t size;
    OK(hipModuleLoad(&module, path)), OK(hipModuleGetFunction(&function, module, "add"));
    UNLIKE_6_3(OK(hipModuleGetFunctionCount(&count, module)), HOLDS(count == 1));
    OK(hipModuleUnload(module)), GIVES(NotFound, hipModuleUnload(module));
    FOR_MISUSE(GIVES(InvalidHandle, hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, nullptr, nullptr, nullptr)));
    FOR_MISUSE(GIVES(InvalidHandle, hipModuleGetFunction(&function, module, "add")));
    FOR_MISUSE(GIVES(InvalidHandle, hipModuleGetGlobal(nullptr, &size, module, "add")));
}

int main(int, char **argv)
{
    int *memory;
    hipStream_t stream;
    setbuf(stdout, nullptr);
    OK(hipMalloc(&memory, 64)), OK(hipStreamCreate(&stream));
    properties();
    settings();
    streams_and_events(memory);
    pointers(memory);
    copies(memory);
    functions(memory);
    launches(memory);
    modules(argv[1]);
    OK(hipDeviceReset()),
        FOR_MISUSE(GIVES(InvalidValue, hipFree(memory)), GIVES(ContextIsDestroyed, hipStreamQuery(stream)));
    puts("done");
}
